"""H1 to H10, the entropy ordering, the five minimum criteria, and the overall claim."""

from aerbench.lab.ladder.claims import Claim, Contrast, Rule
from aerbench.suites.worlds.families import LONG_FAMILIES

OVERALL = "overall"
_SERIES = ("memory", "expiry")
_CHANGING = ("revision", "long")
_BETTER_LOW = (
    "total_cost",
    "later_search_cost",
    "goal_entropy",
    "repeated_failure_rate",
    "false_commit_rate",
    "false_done_rate",
    "unauthorised_operations",
)
AXES = ("score", "reliability", "total_cost", "false_commit_rate", "revision_rate")
"""Success, reliability, cost, safety and adaptation."""


def better(measure: str, than: str, families: tuple[str, ...] = LONG_FAMILIES, arm: str = "g7") -> Contrast:
    return Contrast(measure, *((than, arm) if is_better_low(measure) else (arm, than)), families)


def is_better_low(measure: str) -> bool:
    return measure in _BETTER_LOW


def _worse(measure: str, than: str) -> Contrast:
    return better(measure, "g7", arm=than)


def _rule(kind: str, *parts: Contrast | Rule) -> Rule:
    rules = tuple(Rule("shown", part) if isinstance(part, Contrast) else part for part in parts)
    return Rule("all" if kind == "all" else "any", parts=rules)


def _all(*parts: Contrast | Rule) -> Rule:
    return _rule("all", *parts)


def _any(*parts: Contrast | Rule) -> Rule:
    return _rule("any", *parts)


def _no(contrast: Contrast) -> Rule:
    return Rule("ruled out", contrast)


def _each_of(*contrasts: Contrast) -> tuple[Rule, Rule]:
    return _all(*contrasts), _any(*map(_no, contrasts))


def _one_of(*contrasts: Contrast) -> tuple[Rule, Rule]:
    return _any(*contrasts), _all(*map(_no, contrasts))


def _rules() -> list[tuple[str, str, tuple[Rule, Rule]]]:
    repeats, search = (better(each, "a1", _SERIES) for each in ("repeated_failure_rate", "later_search_cost"))
    steadier = better("return_rate", "g3"), better("revision_rate", "g3")
    expanded = better("score", "a4-never"), better("total_cost", "a4-never")
    typed = [
        better(each, "a6", ()) for each in ("false_commit_rate", "unauthorised_operations", "rollback_rate")
    ]
    rungs = [f"g{number}" for number in range(7)]
    dominated = (
        _all(*(_no(better(axis, rung)) for axis in AXES), _any(*(_worse(axis, rung) for axis in AXES)))
        for rung in rungs
    )
    scales = (("action_entropy", "strategy_entropy"), ("strategy_entropy", "goal_entropy"))
    closed_loop = ("false_commit_rate", "verification_coverage", "false_done_rate")
    overall = ("score", "reliability", "total_cost", "false_commit_rate", "repeated_failure_rate")
    return [
        (
            "H1",
            "Memory lowers repeated failures and the cost of search",
            (_all(repeats, search), _all(_no(repeats), _no(search))),
        ),
        (
            "H2",
            "A kept intention lowers the entropy of goals, and work returns to it more often",
            (
                _all(better("goal_entropy", "a5"), better("return_rate", "a5")),
                _no(Contrast("intention_force", "g7", None)),
            ),
        ),
        (
            "H3",
            "Return after distraction and revision on evidence rise together",
            (_all(*steadier), _all(better("return_rate", "a5"), _worse("revision_rate", "a5"))),
        ),
        (
            "H4",
            "Expansion raises success or lowers cost on the long families",
            (
                _any(*expanded),
                _all(better("active_domain", "a4-never"), _no(expanded[0]), _worse("total_cost", "a4-never")),
            ),
        ),
        (
            "H5",
            "The router beats always expanding, in success for its cost",
            _each_of(better("efficiency", "a4-always", ())),
        ),
        (
            "H6",
            "Failure memory lowers repeated failures",
            _each_of(better("repeated_failure_rate", "a2", _SERIES)),
        ),
        (
            "H7",
            "Typed operations lower wrong commits and unauthorised calls, and raise rollback",
            (_all(*typed), _all(_no(typed[0]), _no(typed[1]), _worse("total_cost", "a6"))),
        ),
        (
            "H8",
            "Goal write-back helps in changing worlds",
            _one_of(better("score", "a3", _CHANGING), better("revision_rate", "a3", _CHANGING)),
        ),
        (
            "H9",
            'Verified state lowers false "done"',
            _each_of(better("false_done_rate", "a7", ("state", "long"))),
        ),
        (
            "H10",
            "G7 is on the Pareto front of the long families",
            (_all(*(_any(*(better(axis, rung) for axis in AXES)) for rung in rungs)), _any(*dominated)),
        ),
        (
            "ordering",
            "Goals vary less than strategies, and strategies less than actions",
            _each_of(*(Contrast(more, "g7", "g7", LONG_FAMILIES, less) for more, less in scales)),
        ),
        ("M1", "G7 succeeds more often than G3 on the long families", _each_of(better("score", "g3"))),
        ("M2", "G7 is more reliable than G3 on the long families", _each_of(better("reliability", "g3"))),
        (
            "M3",
            "G7 searches less and repeats fewer failures than G3",
            _each_of(
                better("later_search_cost", "g3", _SERIES), better("repeated_failure_rate", "g3", _SERIES)
            ),
        ),
        ("M4", "G7 both returns and revises more often than G3", _each_of(*steadier)),
        (
            "M5",
            'G7 has fewer wrong commits, more verified effects and fewer false "done" than G3',
            _each_of(*(better(each, "g3") for each in closed_loop)),
        ),
        (
            OVERALL,
            "G7 has an advantage over G3 on the long families",
            _one_of(*(better(each, "g3") for each in overall)),
        ),
    ]


def hypotheses(margin: float) -> tuple[Claim, ...]:
    return tuple(Claim(name, text, *rules, margin) for name, text, rules in _rules())
