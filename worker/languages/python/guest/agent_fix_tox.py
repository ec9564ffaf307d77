"""tox and nox give their commands an environment of their own making. This puts our hooks back into it."""

import os
import subprocess

HERE = os.path.dirname(__file__)


def attach(_module):
    start = subprocess.Popen.__init__

    def start_observed(self, *args, **kwargs):
        env = kwargs.get("env")
        if env is not None and "AGENT_FIX_GUEST" in os.environ:
            ours = {name: value for name, value in os.environ.items() if name.startswith("AGENT_FIX_")}
            ours["PYTHONPATH"] = ":".join(filter(None, [HERE, env.get("PYTHONPATH")]))
            kwargs["env"] = dict(env, **ours)
        start(self, *args, **kwargs)

    subprocess.Popen.__init__ = start_observed
