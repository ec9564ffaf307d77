import unittest

from billing.invoice import Invoice


class HiddenTest(unittest.TestCase):
    def test_other_rate(self):
        invoice = Invoice("lakes")
        invoice.add("bar", "5.00")
        self.assertEqual(str(invoice.tax()), "0.41")
