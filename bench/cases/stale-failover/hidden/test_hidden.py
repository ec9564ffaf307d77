import test_failover


class HiddenTest(test_failover.FailoverTest):
    def test_a_busy_day(self):
        self.assertEqual(self.read_after_failover(95, 10), 104)
