"""Keeps untrusted text from acting on a terminal."""


def printable(text: str) -> str:
    """Shows each control character, line breaks included, as its escape."""
    return "".join(each if each.isprintable() else each.encode("unicode_escape").decode() for each in text)
