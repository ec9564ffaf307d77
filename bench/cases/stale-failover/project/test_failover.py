import unittest

from kv.cluster import Cluster


class FailoverTest(unittest.TestCase):
    def read_after_failover(self, writes_to_all, writes_to_some):
        cluster = Cluster()
        self.addCleanup(cluster.close)
        for value in range(writes_to_all + writes_to_some):
            if value == writes_to_all:
                cluster.link(cluster.followers()[1:])
            self.assertTrue(cluster.put("stock", value))
        cluster.stop(cluster.leader)
        cluster.elect()
        return cluster.get("stock")

    def test_a_short_partition(self):
        self.assertEqual(self.read_after_failover(3, 2), 4)

    def test_a_long_partition(self):
        self.assertEqual(self.read_after_failover(6, 7), 12)
