"""Loaded into every Python process beneath a probed command."""

import os
import sys

HERE = os.path.dirname(__file__)

if os.environ.get("AGENT_FIX_PROBE") and sys.version_info >= (3, 6):
    import agent_fix_probe

    agent_fix_probe.start()

# The sitecustomize that this one hides still has to run.
sys.path[:] = [folder for folder in sys.path if folder != HERE]
ours = sys.modules.pop("sitecustomize")
try:
    __import__("sitecustomize")
except ImportError:
    sys.modules["sitecustomize"] = ours
