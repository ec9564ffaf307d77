import json
from pathlib import Path

from .files import locked, write_atomically


class Store:
    def __init__(self, path):
        self.path = Path(path)

    def read(self):
        return json.loads(self.path.read_text() or "{}") if self.path.exists() else {}

    def add(self, name):
        with locked(self.path):
            counts = self.read()
            counts[name] = counts.get(name, 0) + 1
            write_atomically(self.path, json.dumps(counts))
        return counts[name]
