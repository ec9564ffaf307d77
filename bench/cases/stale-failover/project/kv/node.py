"""One replica. It prints its port, and logs to standard error."""

import json
import socketserver
import sys

from .wire import call


class Node:
    def __init__(self, name):
        self.name, self.term, self.log, self.peers = name, 0, [], []

    def say(self, text):
        print(f"{self.name} term={self.term} entries={len(self.log)} {text}", file=sys.stderr, flush=True)

    def lead(self, term, peers):
        self.term, self.peers = term, peers
        self.say("is the leader")

    def put(self, key, value):
        self.log.append([key, value])
        copies = 1 + sum(self.copy_to(peer) for peer in self.peers)
        self.say(f"stored {key} on {copies} nodes")
        return copies >= 2

    def copy_to(self, peer):
        try:
            return call(peer, op="replace", term=self.term, log=self.log)
        except OSError:
            return False

    def replace(self, term, log):
        if term >= self.term:
            self.term, self.log = term, log
        return term == self.term

    def get(self, key):
        return dict(self.log).get(key)

    def position(self):
        return f"{self.term}.{len(self.log)}"


class Handler(socketserver.StreamRequestHandler):
    def handle(self):
        message = json.loads(self.rfile.readline())
        self.wfile.write(json.dumps(getattr(node, message.pop("op"))(**message)).encode() + b"\n")


if __name__ == "__main__":
    node = Node(sys.argv[1])
    with socketserver.TCPServer(("127.0.0.1", 0), Handler) as server:
        print(server.server_address[1], flush=True)
        server.serve_forever()
