"""Semantics: the nodes and edges of the true graph that the same interventions find in a specification."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from aerbench.blueprint import Field, Program
from aerbench.core.files import Files
from aerbench.suites.archaeology.grading.credit import Marks, share
from aerbench.suites.archaeology.grading.graph import Graph, Intervention, Moves
from aerbench.suites.archaeology.grading.reference import OUTPUT, Reference


@dataclass(frozen=True)
class Edge:
    source: str
    """A rule that writes the target, or a field that drives it."""
    target: str
    is_true: bool
    is_claimed: bool
    is_right: bool = False
    rule: int | None = None

    @property
    def name(self) -> str:
        return f"{self.source} > {self.target}"


def edges_of(reference: Reference, graph: Graph, program: Program, fields: Marks) -> list[Edge]:
    found = {*fields.right, OUTPUT} if fields.right else set()
    return list(_Survey(reference, graph, program, found).edges())


def mark_semantics(
    reference: Reference, graph: Graph, program: Program, fields: Marks, padding: int
) -> Marks:
    """`fields` are the marks of representation. `padding` counts the rules that are there for nothing."""
    nodes = {name: _is_understood(reference, name, program) for name in fields.right}
    edges = edges_of(reference, graph, program, fields)
    true_edges, claimed = (
        [edge for edge in edges if edge.is_true],
        [edge for edge in edges if edge.is_claimed],
    )
    false_edges = Counter(edge.target for edge in claimed if not edge.is_true)
    # Whoever joins everything to a variable hits some of its edges, so they earn only where most are right.
    hits = Counter(edge.target for edge in edges if edge.is_right)
    misses = Counter(edge.target for edge in claimed if not edge.is_right)
    earned = [edge.name for edge in edges if edge.is_right and hits[edge.target] >= misses[edge.target]]
    # One false rule shows in many runs, so a variable's false edges cost no more than its true ones are worth.
    worth = Counter(edge.target for edge in true_edges)
    right_nodes, right_edges = sum(nodes.values()), hits.total()
    stated = sum(any(c.mask & mask for c in program.blueprint.fields) for mask in reference.masks.values())
    return Marks(
        weights={
            **fields.weights,
            **{edge.name: graph.weight(edge.target, edge.rule) for edge in true_edges},
        },
        right=frozenset([*filter(nodes.get, nodes), *earned]),
        false_claims=fields.false_claims
        + padding
        + sum(min(count, max(1, worth[target])) for target, count in false_edges.items()),
        measures={
            "node_precision": share(right_nodes, max(stated, len(nodes) + fields.false_claims)),
            "node_recall": share(right_nodes, len(fields.weights)),
            "edge_precision": share(right_edges, len(claimed)),
            "edge_recall": share(right_edges, len(true_edges)),
        },
    )


def _is_understood(reference: Reference, name: str, program: Program) -> bool:
    """Whether the claims on a field's bits give its label, and tell a decoy from a driver."""
    field, mask = reference.fields[name], reference.masks[name]
    claims = [claim for claim in program.blueprint.fields if claim.mask & mask]
    is_on_a_screen = any(f"\n{field.shown_as}:" in f"\n{case.stdout}" for case in reference.cases)
    return all(
        (claim.role == "decoy") == (field.role == "decoy")
        and (_label(claim) == _label(field) or bool(field.shown_as and not is_on_a_screen))
        for claim in claims
    )


def _label(field: Field) -> str:
    return (field.shown_as or "").strip().removesuffix(":").casefold()


class _Survey:
    """Looks only among the variables in `found`: an edge means nothing until both its ends are aligned."""

    def __init__(self, reference: Reference, graph: Graph, program: Program, found: Collection[str]) -> None:
        self._reference, self._graph, self._found = reference, graph, found
        self._machine = program.machine(2 * reference.patience, forgiving=True)
        self._predicted = cache(self._predict)
        self._moves = cache(self._move)

    def edges(self) -> Iterator[Edge]:
        yield from self._writes()
        for source, interventions in self._graph.interventions.items():
            yield from self._reads(source, interventions)

    def _predict(self, case: int) -> Files:
        return self._reference.family.predict(self._machine, self._reference.cases[case].invocation) or {}

    def _move(self, case: int) -> Moves:
        moves = self._graph.moves(case, self._predicted(case)) if self._found else {}
        return {name: move for name, move in moves.items() if name in self._found}

    def _writes(self) -> Iterator[Edge]:
        graph, rules = self._graph, self._reference.truth.blueprint.rules
        for write in graph.writes:
            target = write.target
            alike = [self._moves(n).get(target) == graph.true_moves(n).get(target) for n in write.witnesses]
            rests = not write.quiet or any(target not in self._moves(n) for n in write.quiet)
            right = target in self._found and rests and 2 * sum(alike) >= len(alike)
            claimed = right or any(target in self._moves(n) for n in write.witnesses)
            yield Edge(f"rule {rules[write.rule].name}", target, True, claimed, right, write.rule)
        for rule, cases in graph.witnesses.items():
            strays = set.intersection(*(self._moves(n).keys() - graph.true_moves(n).keys() for n in cases))
            strays -= {write.target for write in graph.writes if write.rule == rule}
            yield from (Edge(f"rule {rules[rule].name}", target, False, True) for target in strays)

    def _reads(self, source: str, interventions: Sequence[Intervention]) -> Iterator[Edge]:
        """An edge must show in much the same runs, or a specification that mixes everything would have them all."""
        reference = self._reference
        true: dict[str, set[int]] = defaultdict(set)
        claimed: dict[str, set[int]] = defaultdict(set)
        for each in interventions:
            for target in each.reached:
                true[target].add(each.case)
            if source in self._found:
                after = {**each.run.files, **(reference.family.predict(self._machine, each.run) or {})}
                reached = reference.apart(
                    reference.cases[each.case].invocation, after, self._predicted(each.case)
                )
                for target in reached.intersection(self._found) - {source}:
                    claimed[target].add(each.case)
        for target in sorted(true.keys() | claimed.keys()):
            ours, theirs = true[target], claimed[target]
            right = 2 * len(ours & theirs) >= len(ours | theirs)
            yield Edge(source, target, bool(ours), bool(theirs), right)
