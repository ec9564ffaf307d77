import fcntl
import os
from contextlib import contextmanager


@contextmanager
def locked(path):
    """Keeps other processes out until the block ends."""
    with open(path, "a") as handle:
        fcntl.flock(handle, fcntl.LOCK_EX)
        yield


def write_atomically(path, text):
    """Readers see the old text or the new, never a part."""
    draft = f"{path}.{os.getpid()}"
    with open(draft, "w") as handle:
        handle.write(text)
        handle.flush()
        os.fsync(handle.fileno())
    os.replace(draft, path)
