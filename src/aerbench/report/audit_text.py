"""An audit in the terminal, and as the benchmark's card."""

import platform
import re
from collections.abc import Sequence
from importlib.metadata import version
from importlib.resources import files

import jinja2

from aerbench.core.text import printable
from aerbench.lab.audit.checks import CHECKS, Audit, Check
from aerbench.report.terminal import say, show_table
from aerbench.sandbox import chosen_sandbox

_RESULTS = {True: "pass", False: "FAIL", None: "not measured"}


def show_audit(checks: Sequence[Check]) -> None:
    rows = [(c.suite, c.name, _RESULTS[c.passed], _figure(c.figure), c.detail) for c in checks]
    show_table(("suite", "check", "result", "figure", ""), rows)
    for check in (check for check in checks if check.passed is False):
        say(f"{check.suite} fails `{check.name}`, that {CHECKS[check.name][0]}: {check.detail}.", "bold red")
    counts = {word: sum(check.passed is result for check in checks) for result, word in _RESULTS.items()}
    say(f"{counts['pass']} passed, {counts['FAIL']} failed, {counts['not measured']} not measured.", "bold")


def render_card(audit: Audit) -> bytes:
    environment = jinja2.Environment(
        undefined=jinja2.StrictUndefined, trim_blocks=True, keep_trailing_newline=True
    )
    environment.filters |= {
        "figure": _figure,
        "cell": lambda text: re.sub(r"[|<>\[\]\\*]", r"\\\g<0>", printable(text)),
    }
    template = environment.from_string(files(__package__).joinpath("card.md.j2").read_text("utf-8"))
    machine = f"{platform.machine()} Linux"
    return template.render(
        audit=audit, checks=CHECKS, version=version("aerbench"), machine=machine, sandbox=chosen_sandbox()
    ).encode()


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:,}" if isinstance(value, int) else f"{value:.3f}"
