import json
from functools import cache
from pathlib import Path


@cache
def _table():
    return json.loads(Path(__file__).with_name("rates.json").read_text())


def tax_rate(region, category):
    rates = _table()[region]
    return rates.get(category, rates["standard"])
