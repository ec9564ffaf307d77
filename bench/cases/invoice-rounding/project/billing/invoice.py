from collections import defaultdict
from decimal import Decimal

from .money import percent_of, to_cents
from .rates import tax_rate


class Invoice:
    def __init__(self, region):
        self.region = region
        self.net_by_category = defaultdict(Decimal)

    def add(self, category, price, quantity=1):
        self.net_by_category[category] += to_cents(price) * quantity

    def tax(self):
        return sum(percent_of(net, tax_rate(self.region, category)) for category, net in self.net_by_category.items())

    def total(self):
        return sum(self.net_by_category.values()) + self.tax()
