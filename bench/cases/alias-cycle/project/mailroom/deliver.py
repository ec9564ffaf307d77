from .aliases import canonical


def mailboxes(table, recipient):
    """Every mailbox that a message to `recipient` reaches, once each."""
    found, expanded, waiting = set(), set(), [recipient]
    while waiting:
        name = waiting.pop()
        key = canonical(name)
        if key not in table:
            found.add(key)
        elif name not in expanded:
            expanded.add(key)
            waiting.extend(table[key])
    return sorted(found)
