"""Loaded into every Python process beneath a check. It attaches a reporter when a runner is imported."""

import os
import sys

HERE = os.path.dirname(__file__)
ATTACHERS = {
    "_pytest.config": "agent_fix_pytest",
    "unittest.runner": "agent_fix_unittest",
    "tox": "agent_fix_tox",
    "nox": "agent_fix_tox",
}


def load_beside(name):
    """Imports one of our modules, which are no longer on sys.path."""
    sys.path.insert(0, HERE)
    try:
        return __import__(name)
    finally:
        sys.path.remove(HERE)


class AttachOnImport:
    def find_spec(self, name, path=None, target=None):
        if name not in ATTACHERS:
            return None
        from importlib.machinery import PathFinder

        spec = PathFinder.find_spec(name, path)
        if spec is None or not hasattr(spec.loader, "exec_module"):
            return None
        execute = spec.loader.exec_module

        def execute_and_attach(module):
            execute(module)
            load_beside(ATTACHERS[name]).attach(module)

        spec.loader.exec_module = execute_and_attach
        return spec


def load_shadowed():
    """Runs the sitecustomize that this one hides, if there is one."""
    ours = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError:
        sys.modules["sitecustomize"] = ours


sys.path[:] = [folder for folder in sys.path if folder != HERE]
if os.environ.get("AGENT_FIX_REPORTS") and sys.version_info[0] > 2:
    sys.meta_path.insert(0, AttachOnImport())
load_shadowed()
