import unittest

from billing.invoice import Invoice


def total(region, *lines):
    invoice = Invoice(region)
    for line in lines:
        invoice.add(*line)
    return str(invoice.total())


class InvoiceTest(unittest.TestCase):
    def test_one_line(self):
        self.assertEqual(total("south", ("tools", "10.00")), "11.90")

    def test_half_a_cent_rounds_up(self):
        self.assertEqual(total("north", ("books", "1.00")), "1.06")

    def test_hotel_bill(self):
        self.assertEqual(total("lakes", ("lodging", "87.50", 3), ("books", "12.00"), ("bar", "6.20", 2)), "298.19")
