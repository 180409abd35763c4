"""Generators and collections of tasks. Each kind is imported when it is first named, so no command pays for all."""

from collections.abc import Callable
from pkgutil import resolve_name

from aerbench.core.errors import InputError
from aerbench.core.plugins import Registry
from aerbench.core.protocols import Suite
from aerbench.suites.plain import PlainSuite


def _archaeology(name: str) -> Callable[[], Suite]:
    return lambda: resolve_name("aerbench.suites.archaeology.shipped:SHIPPED")[name]


def _plain(kind: str) -> Callable[[], Suite]:
    return lambda: resolve_name(f"aerbench.suites.{kind}")()


_OWN = {
    **{name: _archaeology(name) for name in ("sim", "vm", "archive", "events", "menu")},
    **{name: _archaeology(name) for name in ("versions", "clone", "mini-001")},
    "worlds": _plain("worlds.suite:Worlds"),
    "programs": _plain("programs.suite:Programs"),
    "syn-ledger": _plain("questions.ledger:SynLedger"),
    "documents": _plain("questions.documents:Documents"),
}


def _adopted(name: str, kind: object) -> Suite:
    from aerbench.suites.archaeology.keyed.simple import SimpleFamily
    from aerbench.suites.archaeology.suite import Archaeology

    if isinstance(kind, type) and issubclass(kind, SimpleFamily):
        _require_attributes(kind, "summary", "title", "words", "about", "changes")
        return Archaeology(kind(name))
    if isinstance(kind, type) and issubclass(kind, PlainSuite):
        _require_attributes(kind, "summary")
        suite = kind()
        suite.name = name
        return suite
    raise TypeError("it must be a subclass of aerbench.plugin.Family or aerbench.plugin.Suite")


def _require_attributes(kind: type, *names: str) -> None:
    if missing := [name for name in names if not hasattr(kind, name)]:
        raise TypeError(f"give it `{missing[0]}`")


SUITES = Registry("suite", _OWN, _adopted)


def suite_named(name: str) -> Suite:
    if name not in SUITES:
        raise InputError(f"unknown suite {name!r}. Choose from {', '.join(SUITES)}.")
    return SUITES[name]
