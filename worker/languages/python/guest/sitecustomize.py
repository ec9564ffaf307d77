"""Loaded into every Python process beneath a hooked step. It has to parse on every Python, 2 included."""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any  # noqa: F401

HERE = os.path.dirname(__file__)
# The module of ours to attach when one of these is imported.
ATTACHERS = {"tox": "agent_fix_tox", "nox": "agent_fix_tox"}
if os.environ.get("AGENT_FIX_REPORTS"):
    ATTACHERS.update({"_pytest.config": "agent_fix_pytest", "unittest.runner": "agent_fix_unittest"})


def load_beside(name):
    # type: (str) -> Any
    """Imports one of our modules, which are no longer on sys.path."""
    sys.path.insert(0, HERE)
    try:
        return __import__(name)
    finally:
        sys.path.remove(HERE)


class AttachOnImport:
    def find_spec(self, name, path=None, target=None):
        # type: (str, Any, Any) -> Any
        if name not in ATTACHERS:
            return None
        from importlib.machinery import PathFinder

        spec = PathFinder.find_spec(name, path)  # type: Any
        if spec is None or not hasattr(spec.loader, "exec_module"):
            return None
        execute = spec.loader.exec_module

        def execute_and_attach(module):
            # type: (Any) -> None
            execute(module)
            load_beside(ATTACHERS[name]).attach(module)

        spec.loader.exec_module = execute_and_attach
        return spec


def load_shadowed():
    # type: () -> None
    """Runs the sitecustomize that this one hides, if there is one."""
    try:
        __import__("sitecustomize")
    except ImportError:
        sys.modules["sitecustomize"] = OURS


def start():
    # type: () -> None
    environ = os.environ
    sys.meta_path.insert(0, AttachOnImport())
    # The check itself runs what it installed, as in CI.
    if not environ.get("AGENT_FIX_REPORTS"):
        load_beside("agent_fix_sources").start()
    if environ.get("AGENT_FIX_PROBE"):
        load_beside("agent_fix_probe").start()
    if environ.get("AGENT_FIX_DEBUGGER") == "python":
        load_beside("agent_fix_debug").start()


# Kept, because Python 2 empties a module that nothing refers to.
OURS = sys.modules.pop("sitecustomize")
sys.path[:] = [folder for folder in sys.path if folder != HERE]
load_shadowed()
if sys.version_info >= (3, 6):
    start()
