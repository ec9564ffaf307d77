import unittest

from durations import parse


class ParseTest(unittest.TestCase):
    def test_several_units(self):
        self.assertEqual(parse("1h30m"), 5400)

    def test_milliseconds(self):
        self.assertEqual(parse("250ms"), 0.25)

    def test_no_duration(self):
        with self.assertRaises(ValueError):
            parse("soon")
