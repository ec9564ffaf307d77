"""Prints those of the named tools that this Python cannot import."""

import sys
from importlib.util import find_spec

print(*(name for name in sys.argv[1:] if find_spec(name) is None))
