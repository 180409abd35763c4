"""Text for people to read, in which nothing untrusted can act on a terminal."""


def printable(text: str) -> str:
    """Shows each control character, line breaks included, as its escape."""
    return "".join(each if each.isprintable() else each.encode("unicode_escape").decode() for each in text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
