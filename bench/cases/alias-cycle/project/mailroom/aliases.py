def parse(text):
    """Reads `name: member, member` lines. Names ignore case, and a tag after + is not part of one."""
    table = {}
    for line in text.splitlines():
        name, _, members = line.partition("#")[0].partition(":")
        if members:
            table.setdefault(canonical(name), []).extend(member.strip() for member in members.split(","))
    return table


def canonical(name):
    return name.strip().lower().partition("+")[0]
