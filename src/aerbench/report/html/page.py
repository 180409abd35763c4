"""Fills the page's template."""

import base64
import hashlib
from functools import cache
from pathlib import Path

import jinja2

from aerbench.core.text import counted
from aerbench.report.habits import acts_in_a_world, groups_of
from aerbench.report.html.axes import short
from aerbench.report.html.charts import budget_charts, pareto_charts, return_charts
from aerbench.report.html.compiled import CompiledTemplates
from aerbench.report.html.cost_stacks import cost_stacks
from aerbench.report.html.curve_charts import curve_charts
from aerbench.report.html.findings import Findings
from aerbench.report.html.headline import headline
from aerbench.report.html.leaderboard import leaderboards
from aerbench.report.html.listing import in_task_order, listing
from aerbench.report.html.transcripts import pack_transcripts
from aerbench.report.research import research

_ASSETS = Path(__file__).with_name("assets")
_SCRIPTS = ("elements.js", "timeline.js", "graphs.js", "explanation.js", "viewer.js", "list.js")
_COSTS = (
    ("cost", "dollars", ",.4f"),
    ("tokens", "tokens", ",.0f"),
    ("actions", "actions", ",.0f"),
    ("seconds", "seconds", ",.1f"),
    ("cpu_seconds", "CPU seconds", ",.1f"),
)
_VERDICTS_DRAWN = 300


def render(findings: Findings) -> bytes:
    boards = leaderboards(findings)
    ranked = [place.entrant for board in boards for place in board]
    summaries = [entrant.summary for entrant in ranked]
    episodes = in_task_order(findings.entrants.values())
    style, script = _asset("style.css"), "\n".join(map(_asset, _SCRIPTS))
    vector = {name: False for summary in summaries for name in summary.scores}
    vector |= {name: True for one in summaries for name, value in one.scores.items() if value is not None}
    acting = [entrant for entrant in ranked if acts_in_a_world(entrant.summary)]
    page = template_named("page.html.j2").render(
        findings=findings,
        headline=headline(findings),
        boards=boards,
        ranked=ranked,
        verdicts=findings.verdicts[:_VERDICTS_DRAWN],
        measured=[name for name, known in vector.items() if known],
        unmeasured=[name for name, known in vector.items() if not known],
        costs=[
            (name, unit, form, max(values) or 1)
            for name, unit, form in _COSTS
            if (values := [value for one in summaries if (value := getattr(one, name)) is not None])
        ],
        habits=groups_of([entrant.summary for entrant in acting]),
        stacks=cost_stacks(acting),
        fronts=pareto_charts(ranked),
        sweeps=list(budget_charts(findings.entrants.values())),
        research=research([entrant.arm for entrant in ranked]),
        returns=list(return_charts(ranked)),
        runtimes=findings.runtimes,
        curve_charts=curve_charts(findings.runtimes.curves),
        all_checks=all(entrant.arm.is_control for entrant in ranked),
        episodes=len(episodes),
        unlisted=sum(summary.episodes for summary in summaries) - len(episodes),
        listing=listing(findings.entrants.values(), episodes),
        transcripts="\n".join(pack_transcripts(episodes)),
        style=style,
        script=script,
        policy=f"default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; "
        f"style-src '{_digest(style)}'; script-src '{_digest(script)}'",
    )
    return page.encode(errors="replace")


@cache
def template_named(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_ASSETS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        bytecode_cache=CompiledTemplates(),
    )
    environment.filters |= {"figure": _figure, "short": short, "counted": counted, "percent": _percent}
    return environment.get_template(name)


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _figure(value: float | None, form: str = ".3f") -> str:
    return "\N{EN DASH}" if value is None else format(value, form)


def _percent(value: float, low: float = 0, high: float = 1) -> str:
    return f"{100 * (value - low) / (high - low):.2f}%"
