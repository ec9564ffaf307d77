#!/usr/bin/python3 -IS
"""sudo for a sandbox. It grants nothing: the job's user owns the root, and the command is told that it is root."""

import fcntl
import getopt
import glob
import os
import pwd
import re
import shlex
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

PRETEND_ROOT = "/.agent-fix/lib/pretend-root.so"
# Closed except while sudo runs, since tests count on being refused there.
GUARDED = dict.fromkeys(["/", "/etc", "/usr", "/usr/bin", "/usr/lib", "/var", "/var/lib", "/var/log"], 0o555)
GUARDED["/root"] = 0o000
# pip then installs for the user, as on GitHub, and does not try to remove the system's own packages.
GUARDED.update(dict.fromkeys(glob.glob("/usr/local/lib/python3*/dist-packages"), 0o555))
SHORT_OPTIONS = "+AbEHKknPSilsvVg:p:u:"
LONG_OPTIONS = "group= login non-interactive preserve-env= set-home shell stdin user= validate version".split()


def set_modes(added: int) -> None:
    for folder, mode in GUARDED.items():
        with suppress(OSError):
            os.chmod(folder, mode | added)


@contextmanager
def system_folders_open() -> Iterator[None]:
    lock = os.open("/usr/local", os.O_RDONLY)
    fcntl.flock(lock, fcntl.LOCK_SH)
    set_modes(0o700)
    try:
        yield
    finally:
        # Only the last sudo to end closes them.
        with suppress(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            set_modes(0)


def environment_of(user: pwd.struct_passwd, set_home: bool) -> dict[str, str]:
    """Everything is kept, as with -E, because the proxy and the certificates are named in variables."""
    ids = [user.pw_uid, user.pw_uid, user.pw_gid, user.pw_gid]
    return {
        **os.environ,
        **({"HOME": user.pw_dir} if set_home else {}),
        "USER": user.pw_name,
        "LOGNAME": user.pw_name,
        "SUDO_USER": "runner",
        "SUDO_UID": "1000",
        "SUDO_GID": "1000",
        "LD_PRELOAD": PRETEND_ROOT,
        "AGENT_FIX_IDS": " ".join(f"{number:08x}" for number in ids),
    }


def run(command: list[str], env: dict[str, str]) -> int:
    child = subprocess.Popen(command, env=env, close_fds=False)
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _frame: child.send_signal(received))
    status = child.wait()
    return status if status >= 0 else 128 - status


def main(arguments: list[str]) -> int:
    # getopt has no options with optional values.
    spelled = [f"{word}=" if word == "--preserve-env" else word for word in arguments]
    pairs, rest = getopt.getopt(spelled, SHORT_OPTIONS, LONG_OPTIONS)
    command = arguments[len(arguments) - len(rest) :]
    options = dict(pairs)
    name = options.get("-u") or options.get("--user") or "root"
    user = pwd.getpwuid(int(name[1:])) if name.startswith("#") else pwd.getpwnam(name)
    env = environment_of(user, set_home=bool(options.keys() & {"-H", "--set-home", "-i", "--login"}))
    while command and re.match(r"\w+=", command[0]):
        variable, _, value = command.pop(0).partition("=")
        env[variable] = value
    if options.keys() & {"-i", "--login", "-s", "--shell"}:
        command = ["bash", "-c", shlex.join(command)] if command else ["bash"]
    if not command or "-l" in options or ("-b" in options and os.fork() != 0):
        return 0
    with system_folders_open():
        return run(command, env)


try:
    sys.exit(main(sys.argv[1:]))
except FileNotFoundError as error:
    sys.exit(f"sudo: {error.filename}: command not found")
except (getopt.GetoptError, KeyError, OSError) as error:
    sys.exit(f"sudo: {error}")
