"""Counts one name a number of times, beginning when its input closes."""

import os
import sys

from .store import Store

if __name__ == "__main__":
    path, name, times = sys.argv[1:]
    print("ready", flush=True)
    sys.stdin.read()
    for _ in range(int(times)):
        count = Store(path).add(name)
    print(f"worker {os.getpid()} ended at {name}={count}", file=sys.stderr)
