import unittest

from test_tally import count_in_parallel


class HiddenTest(unittest.TestCase):
    def test_different_names(self):
        self.assertEqual(count_in_parallel("abc", 60), {"a": 60, "b": 60, "c": 60})
