"""Imports a project from the checkout where tox, nox or `pip install .` has installed a copy of it.

An edit then counts at once, and breakpoints and stacks name the checkout's files. What only the copy has, such as a
compiled or generated module, still comes from there.
"""

import glob
import json
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from typing import Dict, Iterator, List, Optional, Sequence, Tuple
from urllib.parse import unquote

CHECKOUT = "/workspace"
SOURCE_FOLDERS = ("src", "", "lib", "python", "*/src", "*", "*/*/src", "*/*")


def origin_of(info: str) -> Optional[str]:
    """The folder or archive in the checkout from which a distribution was copied, if it was."""
    with open(os.path.join(info, "direct_url.json"), encoding="utf8") as file:
        origin = json.load(file)
    place = unquote(origin.get("url", ""))[len("file://") :]
    is_copy = not origin.get("dir_info", {}).get("editable") and (place + "/").startswith(CHECKOUT + "/")
    return place if is_copy else None


def modules_of(info: str) -> Dict[str, List[str]]:
    """The installed Python files, by their top-level name."""
    modules: Dict[str, List[str]] = {}
    with open(os.path.join(info, "RECORD"), encoding="utf8") as file:
        for path in (line.partition(",")[0] for line in file):
            if path.endswith(".py") and not path.startswith(".."):
                modules.setdefault(os.path.splitext(path.partition("/")[0])[0], []).append(path)
    return modules


def source_roots(origin: str) -> Iterator[str]:
    project = origin if os.path.isdir(origin) else CHECKOUT
    for pattern in SOURCE_FOLDERS:
        for root in sorted(glob.glob(os.path.join(glob.escape(project), pattern))):
            if "/build/" not in root + "/":
                yield root


def find_copies() -> Dict[str, Tuple[str, str]]:
    """For each top-level name of a copy: the folder in the checkout that holds it, and the one that the copy is in."""
    copies = {}
    for site in (folder for folder in sys.path if folder.endswith("-packages")):
        for record in glob.glob(os.path.join(glob.escape(site), "*.dist-info", "direct_url.json")):
            info = os.path.dirname(record)
            origin = origin_of(info)
            for name, files in modules_of(info).items() if origin else ():
                for root in source_roots(origin or CHECKOUT):
                    if any(os.path.isfile(os.path.join(root, file)) for file in files):
                        copies[name] = (root, site)
                        break
    return copies


class CheckoutFirst:
    def __init__(self, copies: Dict[str, Tuple[str, str]]) -> None:
        self.copies = copies

    def find_spec(self, name: str, path: Optional[Sequence[str]] = None, target: object = None) -> Optional[ModuleSpec]:
        parts = name.split(".")
        if parts[0] not in self.copies:
            return None
        root, site = self.copies[parts[0]]
        spec = PathFinder.find_spec(name, [os.path.join(root, *parts[:-1]), *(path or [site])])
        # A namespace package has no file of its own, and may be shared with other distributions.
        if spec is None or not spec.has_location:
            return None
        if spec.submodule_search_locations is not None:
            spec.submodule_search_locations.append(os.path.join(site, *parts))
        return spec


def start() -> None:
    try:
        copies = find_copies()
    except (OSError, ValueError):
        # An install is under way, or was cut short.
        return
    if copies:
        sys.meta_path.insert(0, CheckoutFirst(copies))
