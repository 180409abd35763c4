"""What goes wrong when a blueprint is built, and when it runs."""

from aerbench.core.errors import AerError


class BlueprintError(AerError):
    """The blueprint can't be built. The message names each entry at fault, the line, cause and remedy."""


class Fault(Exception):
    """A rule or a field's codec went wrong in a `Machine`. The message names it."""


class Flaw(Exception):
    """Why one entry can't be built. Code that knows the line or the entry adds it on the way up."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.line = line
        self.part: str | None = None
        self.root: str | None = None
        """The whole message of the entry where the trouble began, when that is another entry."""

    def at(self, entry: str) -> str:
        line = f"line {self.line}" if self.line else None
        place = ", ".join(filter(None, (entry, self.part, line)))
        return f"{place}: {self.cause}" + (f" ({self.root})" if self.root else "")

    def passed_on(self, entry: str) -> "Flaw":
        """The flaw of whatever uses `entry`, when this one is the flaw of `entry` itself."""
        flaw = Flaw(f"it needs {entry}, which can't be used. Mend that first.")
        flaw.root = self.root or self.at(entry)
        return flaw


def quoted(name: str) -> str:
    """A name from untrusted text, fit for one line of a message."""
    return repr(name if len(name) <= 64 else name[:61] + "...")
