"""Describes values and frames briefly, whatever their own code does."""

import itertools
import reprlib
import types

MOST_FRAMES = 8
PLUMBING = ("subprocess", "socket", "threading", "_io", "_thread")
NOT_DATA = (type, types.ModuleType, types.FunctionType, types.BuiltinFunctionType)


class Brief(reprlib.Repr):
    def __init__(self):
        super().__init__()
        self.maxlevel = 3
        self.maxlist = self.maxtuple = self.maxset = self.maxdict = self.maxdeque = 8
        self.maxstring = self.maxother = 120

    def repr_instance(self, value, level):
        if isinstance(value, dict) and type(value).__module__ == "collections":
            return self.repr_dict(value, level)
        if level < self.maxlevel - 1 and type(value).__module__ in PLUMBING:
            return "<%s>" % type(value).__name__
        fields = getattr(value, "__dict__", None)
        if type(value).__repr__ is not object.__repr__ or not fields:
            return super().repr_instance(value, level)
        shown = itertools.islice(fields.items(), 8 if level > 1 else 0)
        inner = ", ".join("%s=%s" % (name, self.repr1(field, level - 1)) for name, field in shown)
        return "%s(%s)" % (type(value).__name__, inner or "...")


def describe(value):
    try:
        return Brief().repr(value)[:400]
    except Exception:
        return "<%s>" % type(value).__name__


def is_data(name, value):
    # pytest keeps the parts of a rewritten assertion under names that begin with @.
    if name.startswith(("__", "@", ".")) or issubclass(type(value), NOT_DATA):
        return False
    return not any(kind.__name__ == "TestCase" for kind in type(value).__mro__)


def describe_frames(frames, file_of):
    """The project's own frames among these, innermost first."""
    own = (frame for frame in frames if file_of(frame.f_code.co_filename))
    return [
        {
            "file": file_of(frame.f_code.co_filename),
            "line": frame.f_lineno or frame.f_code.co_firstlineno,
            "name": frame.f_code.co_name,
            "locals": [[name, describe(value)] for name, value in list(frame.f_locals.items()) if is_data(name, value)],
        }
        for frame in itertools.islice(own, MOST_FRAMES)
    ]


def stack_of(frame):
    while frame is not None:
        yield frame
        frame = frame.f_back
