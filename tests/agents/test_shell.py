import json
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import count, pairwise
from types import SimpleNamespace

import pytest
from providers import SIGNATURE, WIRES, Says, bash, error, in_turn, isolate, serve

from aerbench.agents.shell import ShellAgent
from aerbench.core.budget import Budget, Meter
from aerbench.core.errors import BudgetSpent, ContentRefused, ContextOverflow, ProviderError
from aerbench.core.evidence import Evidence
from aerbench.core.ledger import Ledger, read_ledger, to_json
from aerbench.core.model import BilledRefusal
from aerbench.core.sandbox import View
from aerbench.core.session import Session
from aerbench.models import open_model
from aerbench.sandbox import open_sandbox

BRIEF = "Count the {sheep}."
BUDGET = Budget(seconds=60, tokens=10**6, cpu_seconds=60, actions=5)
DONE = Says("Done.")
TOO_LONG = error(400, "maximum context length exceeded", "context_length_exceeded")
every_wire = pytest.mark.parametrize("wire", WIRES)


@dataclass
class Played:
    ending: object
    """The outcome, or the kind of error."""
    requests: list
    events: list
    checkpoints: list
    tokens: int

    def results(self, request=-1):
        return [m["content"] for m in self.requests[request].body["messages"] if m["role"] == "tool"]

    def commands(self):
        return [event["command"] for event in self.events if event["kind"] == "shell"]


@pytest.fixture
def play(tmp_path, monkeypatch):
    isolate(monkeypatch)
    paths = (tmp_path / f"{number}.jsonl" for number in count())

    def play(script, wire="chat", agent=None, budget=BUDGET, restored=None, **options):
        path, checkpoints = next(paths), []
        with (
            serve(script) as server,
            closing(Ledger(path)) as ledger,
            closing(open_sandbox(View())) as sandbox,
        ):
            session = Session(
                brief=BRIEF,
                environment=SimpleNamespace(tools=()),
                workspace=sandbox,
                meter=Meter(budget),
                evidence=Evidence(ledger),
                ledger=ledger,
                model=open_model(server.spec(wire, **options)),
                keep=lambda state: checkpoints.append(json.loads(to_json(state()))),
                restored=restored,
            )
            try:
                ending = (agent or ShellAgent()).run(session)
            except (BudgetSpent, ContentRefused, ContextOverflow, ProviderError) as failure:
                ending = type(failure)
        return Played(ending, server.requests, list(read_ledger(path)), checkpoints, session.meter.tokens)

    return play


@every_wire
def test_commands_run_in_order_until_a_reply_has_no_call(play, wire):
    played = play(in_turn(bash("echo $((6 * 707)) > n", "cat n"), DONE), wire)
    assert (played.ending, played.tokens, len(played.checkpoints)) == ("submitted", 220, 1)
    assert all(words in played.requests[1].text for words in (BRIEF, "4242", "999,890 tokens"))


def test_each_request_begins_with_the_last_one_so_that_it_is_cached(play):
    played = play(in_turn(bash("date +%N"), bash("date +%N"), DONE))
    transcripts = [request.body["messages"] for request in played.requests]
    assert transcripts[0][1] == {"role": "user", "content": BRIEF}
    assert all(later[: len(earlier)] == earlier for earlier, later in pairwise(transcripts))


def test_a_result_has_its_status_and_escaped_bounded_output(play):
    calls = bash(r"printf 'a\xff\0\033b'; echo no >&2; exit 3", "seq 1000000")
    odd, long = play(in_turn(calls, DONE)).results()
    assert odd.splitlines()[:4] == ["[exit status 3]", r"a\xff\x00\x1bb", "[stderr]", "no"]
    assert len(long) < 21_000
    assert all(words in long for words in ("\n1\n2\n", "the middle is cut", "\n1000000\n[budget left"))


def test_a_command_past_its_limit_is_stopped_and_the_episode_goes_on(play):
    played = play(in_turn(bash("echo begun; sleep 999"), DONE), agent=ShellAgent(command_seconds=0.5))
    assert played.ending == "submitted"
    assert all(words in played.results()[0] for words in ("stopped at the time limit", "begun"))


@every_wire
def test_broken_calls_are_told_and_charged_and_the_episode_goes_on(play, wire):
    broken = (
        ("teleport", {}),
        ("bash", '{"command": '),
        ("bash", {"command": ["ls"]}),
        ("bash", {"command": "echo \0"}),
        ("bash", {"command": "rm \ud800"}),
    )
    played = play(in_turn(Says("odd \udc00", broken), bash("true"), DONE), wire)
    assert (played.ending, played.tokens, played.commands()) == ("submitted", 330, ["true"])
    told = played.requests[1]
    assert told.text.count("Not run: ") == len(broken)
    assert "The only tool is bash" in told.text
    json.dumps(told.body, ensure_ascii=False).encode()


@every_wire
def test_a_reply_that_is_cut_short_is_told_to_go_on_and_its_last_call_isnt_run(play, wire):
    cuts = (Says(reasoning="Hm, so", finish="length"), bash("true", "rm -r half", finish="length"))
    played = play(in_turn(*cuts, DONE), wire)
    assert (played.ending, played.commands()) == ("submitted", ["true"])
    assert "cut short" in played.requests[1].text


def test_the_token_budget_ends_a_model_that_never_stops(play):
    played = play(in_turn(bash("true")), budget=replace(BUDGET, tokens=300))
    assert (played.ending, len(played.requests)) == (BudgetSpent, 3)


def test_a_refusal_is_charged_and_a_failing_provider_isnt_the_agents_end(play):
    refused = play(in_turn(Says(finish="filter")))
    assert (refused.ending, refused.tokens) == (BilledRefusal, 110)
    assert play(in_turn(error(500, "down"))).ending is ProviderError


@every_wire
def test_a_full_context_is_replaced_by_the_models_summary(play, wire):
    turns = (bash("echo zebra"), bash("true", input_tokens=9000), Says("Seven so far."), DONE)
    played = play(in_turn(*turns), wire, ShellAgent(context_tokens=10_000))
    asked, after = (request.text for request in played.requests[2:])
    assert all(words in asked for words in ("zebra", "about to be cleared"))
    assert ("zebra" in after, BRIEF in after, "Seven so far." in after) == (False, True, True)


def test_a_model_that_calls_a_tool_in_place_of_a_summary_is_asked_without_tools(play):
    turns = (bash("true"), bash("true", input_tokens=9000), bash("false"), Says("Seven so far."), DONE)
    played = play(in_turn(*turns), agent=ShellAgent(context_tokens=10_000))
    assert ("tools" in played.requests[3].body, "false" in played.commands()) == (False, False)
    assert "Seven so far." in played.requests[4].text


@pytest.mark.parametrize("acting", ["tools", "schema"])
def test_a_long_episode_learns_an_unknown_context_size_from_one_overflow(play, acting):
    turns, overflows = count(), []

    def script(request):
        tokens = len(request.raw) // 3
        if tokens > 8000:
            overflows.append(request.number)
            return TOO_LONG
        working = "about to be cleared" not in request.text and next(turns) < 60
        if acting == "tools" or "response_format" not in request.body:
            return replace(bash("seq 300") if working else DONE, input_tokens=tokens)
        call = {"name": "bash", "arguments": {"command": "seq 300"}} if working else None
        return Says(json.dumps({"text": "So far, so good.", "call": call}), input_tokens=tokens)

    played = play(script, acting=acting)
    assert (played.ending, len(played.commands()), len(overflows)) == ("submitted", 60, 1)


def test_an_overflow_is_met_with_ever_smaller_requests_and_then_stands(play):
    played = play(in_turn(bash("seq 4000"), TOO_LONG))
    sizes = [len(request.raw) for request in played.requests[1:]]
    assert (played.ending, len(sizes)) == (ContextOverflow, 3)
    assert sizes[0] > sizes[1] > sizes[2]


def test_a_brief_that_overflows_isnt_sent_again(play):
    played = play(in_turn(TOO_LONG))
    assert (played.ending, len(played.requests)) == (ContextOverflow, 1)


@every_wire
def test_a_resumed_episode_keeps_its_transcript_and_reasoning_and_is_told(play, wire):
    killed = play(in_turn(bash("echo $((6 * 707))", reasoning="Hm."), DONE), wire)
    resumed = play(in_turn(DONE), wire, restored=killed.checkpoints[0])
    assert (resumed.ending, resumed.commands()) == ("submitted", [])
    assert all(words in resumed.requests[0].text for words in (SIGNATURE, "4242", "has been resumed", "/tmp"))
