"""The readers of `evidence_graph.json` and `unknowns.yaml`, and of confidences and evidence numbers."""

import json
import re

import pytest
from bench import GRAPH, SPEC, UNKNOWNS, sim_task

from aerbench.suites.archaeology.evidence_graph import read_graph
from aerbench.suites.archaeology.spec import Support, read_spec
from aerbench.suites.archaeology.unknowns import read_unknowns

COMMANDS = {"heat": ("power",)}
SOUND = {"id": "h", "status": "refuted", "manual": "boils", "against": [3, 4]}


def graph_of(graph):
    return read_graph({GRAPH: graph if isinstance(graph, bytes) else json.dumps(graph).encode()}, COMMANDS)


def test_the_briefs_examples_are_valid():
    examples = re.findall(r"```\w+\n(.*?)```", sim_task(0).public["TASK.md"].decode(), re.DOTALL)
    files = {name: text.encode() for name, text in zip((SPEC, GRAPH, UNKNOWNS), examples, strict=True)}
    spec, graph, unknowns = read_spec(files, COMMANDS), read_graph(files, COMMANDS), read_unknowns(files)
    assert spec.problems + graph.problems + unknowns.problems == ()
    assert (len(graph.hypotheses), graph.excluded, unknowns.offsets) == (3, {19}, {10, 11, 12, 13})


@pytest.mark.parametrize(
    "graph",
    [
        b"\xef\xbb\xbf" + json.dumps({"hypotheses": [SOUND]}, indent="\t").replace("\n", "\r\n").encode(),
        b'```json\n{"Hypotheses":[{"ID":"h","status":"Falsified","manual":"boils","against":"3-4",},]}\n```\n',
        b'{\n  // mine: one\n"hypotheses": [%s]}' % json.dumps(SOUND | {"status": "refuted."}).encode(),
        {"hypotheses": [SOUND | {"against": ["#4", 3.0], "for": None}]},
        {"hypotheses": [SOUND | {"against": 3}], "experiments": [{"id": 4, "contradicts": "h"}]},
    ],
)
def test_a_graph_reads_the_same_however_it_is_typed(graph):
    assert graph_of(graph) == graph_of({"hypotheses": [SOUND]})


@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        ({"status": "maybe"}, "`status`"),
        ({"rule": {"command": "cool", "do": "pass"}}, "runs no rules"),
        ({"rule": {"command": "heat"}}, "`rule`: `do`"),
        ({"field": {"offset": "there"}}, "not a whole number"),
        ({"field": {"offset": 1}, "rule": {"command": "heat", "do": "pass"}}, "two hypotheses"),
        ("just words", "must be a mapping"),
    ],
)
def test_a_broken_hypothesis_loses_only_itself_and_is_named(broken, cause):
    graph = graph_of({"hypotheses": [broken, SOUND]})
    assert graph.hypotheses == graph_of({"hypotheses": [SOUND]}).hypotheses
    assert [cause in problem for problem in graph.problems] == [True]


@pytest.mark.parametrize(
    ("text", "support", "problems"),
    [
        ("confidence: 90%, evidence: '7, 12 - 14'", Support(0.9, (7, 12, 13, 14)), 0),
        ("confidence: 90, evidence: [7, soon, 9-8]", Support(None, (7,)), 3),
        ("confidence: .nan, evidence: [7, 1-999999999999]", Support(None, (7,)), 2),
    ],
)
def test_a_slip_in_a_confidence_or_a_citation_spares_the_entry(text, support, problems):
    spec = read_spec({SPEC: b"fields: [{name: a, offset: 1, %s}]" % text.encode()}, COMMANDS)
    assert (spec.fields, len(spec.problems)) == ({"a": support}, problems)


def test_an_empty_list_of_unknowns_is_no_problem():
    assert read_unknowns({UNKNOWNS: b"# none\n"}).problems == ()


def test_a_broken_unknown_loses_only_itself():
    text = b"bytes: [0x10 to 0x11, lots]\ncommands: Heat\nquestions:\n- Why: no idea\n- [a]\n"
    unknowns = read_unknowns({UNKNOWNS: text})
    assert (unknowns.offsets, unknowns.commands, unknowns.questions) == (
        {16, 17},
        {"heat"},
        ("why: no idea",),
    )
    assert len(unknowns.problems) == 2
