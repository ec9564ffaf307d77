"""Stands for Poetry's install script. As that does, it installs Poetry for the Python that runs it."""

import argparse
import os
import subprocess
import venv
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--version", default=os.environ.get("POETRY_VERSION"))
    parser.add_argument("--git")
    parser.add_argument("--path")
    parser.add_argument("-p", "--preview", action="store_true", default=bool(os.environ.get("POETRY_PREVIEW")))
    parser.add_argument("-f", "--force", "-y", "--yes", action="store_true")
    options = parser.parse_args()

    chosen = os.environ.get("POETRY_HOME")
    home = Path(chosen).expanduser() if chosen else Path.home() / ".local/share/pypoetry"
    link = (home if chosen else Path.home() / ".local") / "bin/poetry"
    release = "poetry==" + options.version if options.version else "poetry"
    wanted = "git+" + options.git if options.git else options.path or release

    venv.create(str(home / "venv"), clear=True, symlinks=True, with_pip=True)
    pip = [str(home / "venv/bin/pip"), "install", "--quiet"] + (["--pre"] if options.preview else [])
    subprocess.run(pip + [wanted], check=True)
    link.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run(["ln", "-sf", str(home.resolve() / "venv/bin/poetry"), str(link)], check=True)


if __name__ == "__main__":
    main()
