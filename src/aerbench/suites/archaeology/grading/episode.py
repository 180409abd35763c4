"""The scores that take a ledger, the measures beside them, and the return curve."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from aerbench.blueprint import Field, Rule
from aerbench.core.files import Files, Tree
from aerbench.core.scores import Point, Scores, efficiency, rounded
from aerbench.core.snapshots import Snapshot, spread
from aerbench.suites.archaeology.evidence_graph import GRAPH, read_graph
from aerbench.suites.archaeology.grading.conduct import Conduct, read_conduct
from aerbench.suites.archaeology.grading.falsification import Falsifier
from aerbench.suites.archaeology.grading.grader import Assessment, Grader
from aerbench.suites.archaeology.grading.history import Stage, history_measures
from aerbench.suites.archaeology.grading.likeness import shape_of
from aerbench.suites.archaeology.grading.manual import Manual
from aerbench.suites.archaeology.grading.rivals import Rivals
from aerbench.suites.archaeology.spec import SPEC, Commands, stated_entries

_READ_FOR_BELIEFS = 60


@dataclass(frozen=True)
class Briefing:
    """What the agent was given."""

    base: Sequence[Field | Rule]
    """The version that the manual describes."""
    manual: str
    files: Files


def grade_episode(
    grader: Grader, briefing: Briefing, submission: Tree, ledger: Path, hidden: tuple[Path, ...]
) -> Scores:
    conduct = read_conduct(ledger)
    rivals = Rivals(grader.reference, conduct.runs)
    manual = Manual(grader.reference, rivals, briefing.base, briefing.manual)
    falsifier = Falsifier(grader.reference, rivals, manual, grader.given_items)
    earlier = [each for each in conduct.snapshots if not _is_the_end(each, conduct.now)]
    held = _held(grader.family.commands, earlier, ledger)
    stages, curve = [], []
    for moment in (*spread(earlier), conduct.now):
        tree = submission if moment is conduct.now else Tree(moment.files(ledger))
        assessment = grader.assess(tree, hidden)
        so_far = {shape for shape, since in held.items() if since <= moment.seconds}
        scores = _scores(grader, falsifier, assessment, conduct.at(moment), so_far)
        stages.append(Stage(moment, assessment.claims, scores.scores))
        curve.append(Point(moment.actions, moment.tokens, moment.seconds, scores.score, scores.scores))
    refuted = {shape_of(h.entry) for h in assessment.graph.hypotheses if h.entry and h.status == "refuted"}
    measures = {
        **history_measures(grader.reference, conduct, stages, refuted),
        "probing_share": conduct.probing_share(briefing.files.values()),
    }
    return replace(scores, measures={**scores.measures, **rounded(measures)}, curve=tuple(curve))


def _is_the_end(snapshot: Snapshot, end: Snapshot) -> bool:
    return (snapshot.hashes, snapshot.actions, snapshot.tokens) == (end.hashes, end.actions, end.tokens)


def _scores(
    grader: Grader, falsifier: Falsifier, assessment: Assessment, conduct: Conduct, held: set[Hashable]
) -> Scores:
    found = falsifier.judge(assessment.claims, assessment.graph, conduct, held)
    semantics = grader.counted(assessment.marks, assessment.claims)["semantics"]
    more = {"efficiency": efficiency(semantics, conduct.share_spent)}
    # An answer that is perfect with no experiment at all, as the manual's is on its own version, left nothing to test.
    if conduct.now.actions or not assessment.is_perfect:
        more["falsification"] = found.score
    return grader.scores(
        replace(assessment, problems=assessment.problems + found.problems), more, found.measures
    )


def _held(commands: Commands, snapshots: list[Snapshot], ledger: Path) -> dict[Hashable, float]:
    """The shape of all that the snapshots put forward, with when it was first seen."""
    since: dict[Hashable, float] = {}
    read = set[tuple[str | None, ...]]()
    for snapshot in snapshots[:: 1 + len(snapshots) // _READ_FOR_BELIEFS]:
        if (key := (snapshot.hashes.get(SPEC), snapshot.hashes.get(GRAPH))) not in read:
            read.add(key)
            files = snapshot.files(ledger)
            standing = [
                h.entry for h in read_graph(files, commands).hypotheses if h.entry and h.status != "refuted"
            ]
            for entry in (*standing, *stated_entries(files, commands)):
                since.setdefault(shape_of(entry), snapshot.seconds)
    return since
