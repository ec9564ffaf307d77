import subprocess
import sys
import tempfile
import unittest

from tally.store import Store


def count_in_parallel(names, times):
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "tally.worker", f"{folder}/counts.json"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        workers = [subprocess.Popen([*command, name, str(times)], **pipes) for name in names]
        for worker in workers:
            worker.stdout.readline()
        for worker in workers:
            worker.stdin.close()
        for worker in workers:
            worker.wait()
            worker.stdout.close()
        return Store(f"{folder}/counts.json").read()


class TallyTest(unittest.TestCase):
    def test_one_worker(self):
        self.assertEqual(count_in_parallel(["hits"], 10), {"hits": 10})

    def test_four_workers(self):
        self.assertEqual(count_in_parallel(["hits"] * 4, 50), {"hits": 200})
