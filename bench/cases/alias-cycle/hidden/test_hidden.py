import unittest

from mailroom.aliases import parse
from mailroom.deliver import mailboxes


class HiddenTest(unittest.TestCase):
    def test_other_loop(self):
        self.assertEqual(mailboxes(parse("a: B, x\nb: A+tag, y"), "A"), ["x", "y"])
