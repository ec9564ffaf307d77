"""Writes the report that parts/report.ts reads. Each line is written at once, so a crash loses nothing."""

import os
import re
import sys
from json import dumps
from os import getpid, write
from time import time

ROOT = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
# Each of our additions to a variable is one word or list entry that holds a guest path.
ADDITION = re.compile(r"[^\s:]*%s/[^\s:]*[\s:]?" % re.escape(ROOT))
FOLDER = os.environ.get("AGENT_FIX_REPORTS")
DISGUISE = bool(os.environ.get("AGENT_FIX_DISGUISE"))


def restore_environment():
    """Takes our additions out, so that tests and whatever they start never meet them."""
    for name, value in list(os.environ.items()):
        own = ADDITION.sub("", value)
        if name.startswith("AGENT_FIX_") or (value and not own):
            del os.environ[name]
        elif own != value:
            os.environ[name] = own


def program(module):
    """The words that started this process, as a script or as `-m module`, less any coverage wrapper."""
    script = sys.argv[0]
    if os.path.basename(script) in ("__main__.py", "-c", "-m") or not os.path.isfile(script):
        return [sys.executable, "-m", module]
    return [sys.executable, script]


class Report:
    current = None

    @classmethod
    def claim(cls, runner, words, args):
        """Starts a report, or returns None inside another: a runner that a test starts is left alone."""
        if cls.current is not None or not FOLDER:
            return None
        cls.current = cls(runner, words, args)
        return cls.current

    def __init__(self, runner, words, args):
        restore_environment()
        started = time() * 1000
        self.pid = getpid()
        self.descriptor = os.open("%s/%d-%d.jsonl" % (FOLDER, started, self.pid), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        env = {name: value for name, value in os.environ.items() if name != "PYTEST_VERSION"}
        self.write(type="start", runner=runner, program=words, args=args, cwd=os.getcwd(), env=env, time=started)

    def write(self, **line):
        # A test that forks must not report twice.
        if getpid() == self.pid:
            given = {name: value for name, value in line.items() if value is not None}
            write(self.descriptor, (dumps(given) + "\n").encode())

    def test(self, slot, **entry):
        self.write(type="test", slot=slot, **entry)

    def end(self):
        self.write(type="end")
        Report.current = None
