"""Takes the arguments of `pip install`, installs one requirement at a time, and prints those that fail.

The project itself and its requirements.txt cannot be done without: their failure is this script's.
"""

import re
import subprocess
import sys
from pathlib import Path


def requirements(words, folder, essential):
    """Yields each requirement's arguments, and whether it is essential."""
    words = iter(words)
    for word in words:
        if word in ("-r", "--requirement"):
            file = folder / next(words)
            for line in file.read_text().replace("\\\n", " ").splitlines():
                line = re.sub(r"(^|\s)#.*|\s--hash[= ]\S+", "", line).strip()
                parts = line.split(None, 1) if line.startswith("-") else filter(None, [line])
                yield from requirements(parts, file.parent, essential or file == Path("requirements.txt"))
        elif word in ("-e", "--editable"):
            target = next(words)
            yield [word, target], essential or target.startswith(".")
        elif word in ("-c", "--constraint", "-i", "--index-url", "--extra-index-url", "-f", "--find-links", "--group"):
            next(words)
        elif not word.startswith("-"):
            yield [word], essential or word.startswith(".")


for arguments, essential in requirements(sys.argv[1:], Path(), False):
    if subprocess.run([sys.executable, "-m", "pip", "install", "--retries", "0", *arguments], stdout=sys.stderr).returncode:
        if essential:
            sys.exit(1)
        print(arguments[-1])
