"""Reinstalls as editable every copy of a project in the checkout, so that tests import the patched sources."""

import json
import re
import subprocess
import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import unquote, urlparse

checkout = Path(sys.argv[1])


def normalized(name):
    return re.sub(r"[-_.]+", "_", name).lower()


def own_name():
    for manifest in ("pyproject.toml", "setup.cfg", "setup.py"):
        text = (checkout / manifest).read_text(errors="replace") if (checkout / manifest).is_file() else ""
        found = re.search(r"""(?:^\[(?:project|metadata|tool\.poetry)\]|setup\().*?^\s*name\s*=\s*["']?([\w.-]+)""", text, re.M | re.S)
        if found:
            return normalized(found.group(1))
    return None


def source_of(info):
    """The folder that a distribution is a copy of, if any."""
    record = info / "direct_url.json"
    origin = json.loads(record.read_text()) if record.exists() else {}
    if origin.get("dir_info", {}).get("editable"):
        return None
    folder = Path(unquote(urlparse(origin.get("url", "")).path))
    if "dir_info" in origin and (folder == checkout or checkout in folder.parents):
        return folder
    # A wheel that a step built, or a release that some development tool depends on.
    return checkout if normalized(info.name.split("-")[0]) == own_name() else None


for folder in filter(None, map(source_of, list(Path(sysconfig.get_path("purelib")).glob("*.dist-info")))):
    if find_spec("pip") is None:
        subprocess.run([sys.executable, "-m", "ensurepip"], stdout=subprocess.DEVNULL)
    subprocess.run([sys.executable, "-m", "pip", "install", "--no-deps", "--editable", str(folder)], check=True)
