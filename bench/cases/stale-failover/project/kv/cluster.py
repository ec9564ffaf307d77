import subprocess
import sys

from .wire import call


class Cluster:
    """Starts three replicas, and chooses a new leader when the old one is gone."""

    def __init__(self):
        self.processes, self.term = {}, 0
        for name in "abc":
            process = subprocess.Popen([sys.executable, "-m", "kv.node", name], stdout=subprocess.PIPE)
            self.processes[int(process.stdout.readline())] = process
        self.elect()

    def elect(self):
        self.leader = max(self.processes, key=lambda port: call(port, op="position"))
        self.term += 1
        self.link(self.followers())

    def followers(self):
        return [port for port in self.processes if port != self.leader]

    def link(self, peers):
        call(self.leader, op="lead", term=self.term, peers=peers)

    def put(self, key, value):
        return call(self.leader, op="put", key=key, value=value)

    def get(self, key):
        return call(self.leader, op="get", key=key)

    def stop(self, port):
        with self.processes.pop(port) as process:
            process.kill()

    def close(self):
        for port in list(self.processes):
            self.stop(port)
