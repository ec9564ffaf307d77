"""Writes the records that ../../probe.ts reads. Each is written at once, so a kill loses nothing."""

import _thread
import collections
import faulthandler
import functools
import gc
import json
import os
import sys
import threading
import types
from time import sleep, time

from agent_fix_frames import describe, describe_frames, stack_of

MOST_PER_RAISE = 6
MOST_PER_FUNCTION = 200
MOST_WRITES = 5000
# Describing a frame takes stack of its own, so deep recursion is recorded before it reaches the limit.
RECURSION_MARGIN = 80
CO_OPTIMIZED = 1
CONTROL_FLOW = (StopIteration, StopAsyncIteration, GeneratorExit, SystemExit)


def is_function(code):
    """Modules, class bodies and comprehensions are code objects too."""
    return code.co_flags & CO_OPTIMIZED and not code.co_name.startswith("<")


class Probe:
    def __init__(self, request_file):
        with open(request_file) as file:
            self.request = json.load(file)
        self.base = os.path.join(os.path.dirname(request_file), str(os.getpid()))
        self.records = os.open(self.base + ".jsonl", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        self.files = set(self.request["files"])
        self.file_of = functools.lru_cache(maxsize=None)(self.project_file)
        self.counts = collections.Counter()
        self.last_error = None

    def project_file(self, path):
        relative = os.path.relpath(os.path.abspath(path), self.request["root"])
        return relative if relative in self.files else None

    def write(self, **record):
        name = " ".join([os.path.basename(sys.argv[0]), *sys.argv[1:]]) if getattr(sys, "argv", None) else "python"
        record.update(time=time() * 1000, pid=os.getpid(), process=name[:80])
        try:
            os.write(self.records, (json.dumps(record) + "\n").encode())
        except OSError:
            pass  # The program closed every descriptor, as daemons do.

    def snapshot(self, event, title, frames):
        described = describe_frames(frames, self.file_of)
        if described:
            self.write(type="snapshot", event=event, title=title[:400], frames=described)

    def within(self, key, most):
        self.counts[key] += 1
        return self.counts[key] <= most

    def cover(self, frame, event, _):
        file = self.file_of(frame.f_code.co_filename)
        if not file:
            return None
        if event == "line" and self.within((file, frame.f_lineno), 1):
            self.write(type="coverage", file=file, lines=[frame.f_lineno])
        return self.cover

    def watch(self, frame, event, argument):
        code = frame.f_code
        file = self.file_of(code.co_filename)
        if not file:
            return None
        if event == "call":
            self.check_depth(frame)
        elif event == "exception":
            self.raised(frame, argument[1])
        elif event == "return" and self.last_error is None and is_function(code):
            watched = any(
                each["file"] == file and each["start"] <= frame.f_lineno <= each["end"] for each in self.request["watch"]
            )
            if watched and self.within(code, MOST_PER_FUNCTION):
                self.snapshot("return", describe(argument), [frame])
        elif event == "line" and self.last_error is not None and sys.exc_info()[1] is None:
            self.last_error = None
        return self.watch

    def check_depth(self, frame):
        try:
            sys._getframe(sys.getrecursionlimit() - RECURSION_MARGIN)
        except ValueError:
            return
        if self.within("recursion", 1):
            self.snapshot("exception", "RecursionError", stack_of(frame))

    def raised(self, frame, error):
        """Python tells of an exception again in each frame that it passes through."""
        if error is self.last_error or isinstance(error, CONTROL_FLOW):
            return
        self.last_error = error
        if self.within((frame.f_code, frame.f_lineno), MOST_PER_RAISE):
            detail = error.args[0] if len(error.args) == 1 and isinstance(error.args[0], str) else describe(error.args)
            self.snapshot("exception", "%s: %s" % (type(error).__name__, detail), stack_of(frame))

    def report_waiting(self):
        sleep(max(0, self.request["at"] / 1000 - time()))
        names = {thread.ident: thread.name for thread in threading.enumerate()}
        for ident, frame in sys._current_frames().items():
            title = "thread %s, in %s" % (names.get(ident, ident), frame.f_code.co_name)
            self.snapshot("waiting", title, stack_of(frame))
        for each in gc.get_objects():
            if type(each) is types.CoroutineType and each.cr_await is not None:
                self.snapshot("waiting", "suspended coroutine", [each.cr_frame])
        faulthandler.cancel_dump_traceback_later()

    def await_hang(self):
        _thread.start_new_thread(self.report_waiting, ())


class Tee:
    def __init__(self, stream, probe):
        self._stream, self._probe = stream, probe

    def write(self, text):
        if self._probe.within("writes", MOST_WRITES):
            self._probe.write(type="output", text=str(text)[:2000])
        return self._stream.write(text)

    def __getattr__(self, name):
        return getattr(self._stream, name)


def start():
    probe = Probe(os.environ["AGENT_FIX_PROBE"])
    mode = probe.request["mode"]
    if mode == "stacks":
        # No thread can report while native code holds the interpreter's lock, but this can.
        delay = max(0, probe.request["at"] / 1000 - time()) + 0.5
        faulthandler.dump_traceback_later(delay, file=os.open(probe.base + ".txt", os.O_WRONLY | os.O_CREAT))
        probe.await_hang()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(before=faulthandler.cancel_dump_traceback_later, after_in_child=probe.await_hang)
        return
    if mode == "values":
        sys.stdout, sys.stderr = Tee(sys.stdout, probe), Tee(sys.stderr, probe)
    tracer = probe.cover if mode == "coverage" else probe.watch
    threading.settrace(tracer)
    sys.settrace(tracer)
