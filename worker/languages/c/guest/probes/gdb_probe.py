"""Runs inside gdb, and writes the records that ../../probe.ts reads for C, C++, Rust and Go."""

import json
import os
import re
import time

import gdb

MOST_FRAMES = 8
DEEPEST_SEARCH = 200
MOST_LOCALS = 16
MOST_HITS = 40
MOST_STOPS = 6
# Where a failure begins in a program that does not die of a signal.
FAILURES = {
    "rust_panic": "panic",
    "__rustc::rust_panic": "panic",
    "runtime.gopanic": "panic",
    "testing.(*common).Fail": "test failed",
}
SETTINGS = (
    "breakpoint pending on",
    "disable-randomization off",
    "print elements 60",
    "print max-depth 3",
    "print null-stop on",
    "print repeats 6",
)
PLUMBING = re.compile(r"testing\.|_IO_FILE|^FILE|AssertKind")
# The address of a string, a Rust or C++ path, a Go function's signature and a Go slice's type.
NOISE = re.compile(r"\b0x[0-9a-f]{6,}(?: <[^>]*>)? (?=\")|\b(?:\w+::)+|\{void \([^{}]*\)\} | ?\[\][\w./*]+ =")

with open(os.environ["AGENT_FIX_PROBE"]) as request_file:
    REQUEST = json.load(request_file)
FILES = set(REQUEST["files"])
RECORDS = os.path.join(os.path.dirname(os.environ["AGENT_FIX_PROBE"]), "%d-gdb.jsonl" % os.getpid())


def describe(symbol, frame):
    try:
        value = symbol.value(frame)
        kind = value.type.strip_typedefs()
        is_pointer = kind.code == gdb.TYPE_CODE_PTR and (
            kind.target().strip_typedefs().code == gdb.TYPE_CODE_STRUCT or frame.language() == "rust"
        )
        text = "&%s" % value.dereference() if is_pointer and int(value) else str(value)
        return NOISE.sub("", text)[:400]
    except Exception:
        return "<unreadable>"


def locals_of(frame, line):
    found = {}
    block = frame.block()
    while block:
        for symbol in block:
            # A variable that is declared further down holds only rubbish so far.
            declared = symbol.is_argument or (symbol.is_variable and symbol.line <= line)
            is_machinery = symbol.name.startswith(("__", "~", ".")) or PLUMBING.search(str(symbol.type))
            if declared and not is_machinery and len(found) < MOST_LOCALS:
                found.setdefault(symbol.name, describe(symbol, frame))
        block = None if block.function else block.superblock
    return list(found.items())


def own_frames(most):
    frames = []
    frame = gdb.newest_frame()
    for _ in range(DEEPEST_SEARCH):
        if frame is None or len(frames) == most:
            break
        place = frame.find_sal()
        file = place.symtab and os.path.relpath(place.symtab.fullname(), REQUEST["root"])
        if file in FILES:
            name = (frame.name() or "").split("/")[-1]
            frames.append({"file": file, "line": place.line, "name": name, "locals": locals_of(frame, place.line)})
        try:
            frame = frame.older()
        except gdb.error:
            break
    return frames


def snapshot(event, title, most=MOST_FRAMES):
    frames = own_frames(most)
    if not frames:
        return
    origin = {"time": time.time() * 1000, "pid": gdb.selected_inferior().pid}
    program = os.path.basename(gdb.current_progspace().filename)
    record = dict(origin, process=program, type="snapshot", event=event, title=title, frames=frames)
    with open(RECORDS, "a") as records:
        records.write(json.dumps(record) + "\n")


class Watch(gdb.Breakpoint):
    def __init__(self, location, event, title):
        super().__init__(location, internal=True)
        self.event, self.title = event, title
        self.left = MOST_HITS if event == "return" else MOST_STOPS

    def stop(self):
        self.left -= 1
        snapshot(self.event, self.title, 1 if self.event == "return" else MOST_FRAMES)
        # A breakpoint may be disabled only once the program has stopped.
        return self.left <= 0


def exits_of(span):
    """The lines at which a function is about to return. Rust's last expression comes before its closing brace."""
    with open(os.path.join(REQUEST["root"], span["file"]), errors="replace") as source:
        lines = source.read().split("\n")
    last = span["end"] - 1 if span["file"].endswith(".rs") else span["end"]
    returns = [line for line in range(span["start"], span["end"] + 1) if re.search(r"\breturn\b", lines[line - 1])]
    return returns if returns and returns[-1] >= span["end"] - 1 else returns + [last]


def stopped(event):
    if isinstance(event, gdb.SignalEvent):
        snapshot("exception", event.stop_signal)
    for breakpoint in getattr(event, "breakpoints", []):
        breakpoint.enabled = False


def record_values():
    gdb.execute("handle all nostop noprint pass")
    gdb.execute("handle SIGSEGV SIGABRT SIGBUS SIGFPE SIGILL stop print pass")
    for name, title in FAILURES.items():
        Watch("'%s'" % name, "exception", title)
    for span in REQUEST["watch"]:
        for line in exits_of(span):
            Watch("-source '%s' -line %d" % (os.path.join(REQUEST["root"], span["file"]), line), "return", "")
    gdb.events.stop.connect(stopped)
    gdb.execute("run")
    while gdb.selected_inferior().pid:
        gdb.execute("continue")


def record_stacks():
    for thread in sorted(gdb.selected_inferior().threads(), key=lambda thread: thread.num):
        thread.switch()
        snapshot("waiting", "thread, in %s" % (gdb.newest_frame().name() or "native code"))


for setting in SETTINGS:
    gdb.execute("set " + setting)
if REQUEST["mode"] == "values":
    record_values()
else:
    record_stacks()
