import unittest
from pathlib import Path

from mailroom.aliases import parse
from mailroom.deliver import mailboxes

SITE = parse(Path(__file__).with_name("aliases.txt").read_text())


class DeliverTest(unittest.TestCase):
    def test_a_loop_is_followed_once(self):
        self.assertEqual(mailboxes(parse("a: b, x\nb: a, y"), "a"), ["x", "y"])

    def test_a_team(self):
        self.assertEqual(mailboxes(SITE, "platform"), ["box1", "box2", "box3"])

    def test_everybody(self):
        self.assertEqual(len(mailboxes(SITE, "all")), 9)
