import json
from contextlib import closing
from dataclasses import replace

import pytest
from bench import aer, rows, sim_task
from farm import BRIEF, BUDGET, Farm, does, harness, play, says
from played_worlds import Folder

from aerbench.agents.runtimes.module import Module
from aerbench.agents.runtimes.modules import MODULES
from aerbench.agents.runtimes.plans import read_plan
from aerbench.core.errors import BudgetSpent, ContentRefused, ContextOverflow, InputError, ProviderError
from aerbench.core.model import Message, Usage
from aerbench.core.sandbox import View
from aerbench.sandbox import open_sandbox


def test_g0_sees_the_brief_and_descriptions_and_its_plan_is_carried_out_blind():
    steps = [("shear", {"name": "ram"}), ("teleport", {}), ("shear", {"name": "ewe-77"}), ("leave", {})]
    plan = [{"tool": tool, "arguments": arguments} for tool, arguments in (*steps, ("shear", {}))]
    played = play("g0", says(json.dumps(plan)))
    (request,) = played.requests
    assert all(words in request for words in (BRIEF, "Shears one sheep."))
    assert ("w77w" in request, played.offered) == (False, [[]])
    assert played.farm.calls == [steps[0], *steps[2:]]


def test_g1_sees_every_page_and_pays_for_them():
    played = play("g1", says("[]"))
    assert all(f"w{n}w" in played.requests[0] for n in range(90))
    assert ({name for name, _ in played.farm.calls}, played.spent.actions) == ({"flock"}, 3)


def test_g1_leaves_half_of_the_actions_for_its_plan():
    assert play("g1", says("[]"), budget=replace(BUDGET, actions=4)).spent.actions == 2


def test_g2_sees_only_the_records_nearest_to_the_brief():
    (request,) = play("g2", says("[]")).requests
    assert ("w77w" in request, request.count('"wool"')) == (True, 40)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ('I think [so].\n```json\n[{"tool": "a"}, {"name": "b", "args": {"x": [{"tool": "z"}]}}]\n```', "ab"),
        ('A draft: [{"tool": "a"}]. Better: {"plan": [{"tool": "b"}, 7]}', "b"),
        ('[{"tool": "a", "arguments": {}}, {"tool": "b"},]', "ab"),
        ('[{"tool": "a"}, {"tool": "b", "argu', "a"),
        ("I would rather not.", ""),
        pytest.param('[{"a":' * 600, "", id="deep"),
    ],
)
def test_a_plan_is_found_despite_prose_and_slips_of_form(text, names):
    assert [call.name for call in read_plan(Message("assistant", text))] == list(names)


def test_g3_sees_results_and_its_budget_and_stops_at_the_finishing_call():
    played = play(
        "g3", does("flock"), does("shear", '{"name": "ram"}'), says("", ("leave", ""), ("shear", "{}"))
    )
    assert played.offered[0] == ["flock", "pedigree", "shear", "leave"]
    assert "w7w" not in played.requests[0]
    assert all(
        words in played.requests[2] for words in ("w7w", "status 1]\nthe ram kicks \\xff", "18 actions")
    )
    assert [name for name, _ in played.farm.calls] == ["flock", "shear", "leave"]


@pytest.mark.parametrize(
    ("reply", "told"),
    [
        (does("teleport"), "there is no tool 'teleport'. Choose from flock"),
        (does("tele\ud800port"), "there is no tool"),
        (does("shear", '{"name": '), "not JSON"),
        (does("shear", "[" * 100_000), "not JSON"),
        (does("shear", "[1]"), "must be a JSON object"),
        (says("", ("shear", "{}"), cut_short=True), "may be incomplete"),
        (says("\ud800", cut_short=True), "cut short"),
    ],
)
def test_a_broken_call_is_told_and_charged_and_is_no_action(reply, told):
    played = play("g3", reply, does("leave"))
    assert told in played.requests[1]
    assert (played.spent.tokens, played.farm.calls) == (220, [("leave", {})])


def test_a_nul_or_lone_surrogate_in_arguments_leaves_the_ledger_valid():
    played = play("g3", does("shear", '{"name": "\\u0000\\ud800"}'), does("leave"))
    assert played.events[-1]["kind"] == "write"
    assert played.farm.calls[-1] == ("leave", {})


def test_a_model_that_stops_in_prose_is_reminded_once():
    played = play("g3", says("Done."), says("Truly."))
    assert "by calling leave" in played.requests[1]


@pytest.mark.parametrize("failure", [ContentRefused(), ProviderError(), ContextOverflow()])
def test_a_models_failure_is_not_retried_blind(failure):
    with pytest.raises(type(failure)):
        play("g3", failure, does("leave"))


@pytest.mark.parametrize("trouble", [[replace(does("flock"), usage=Usage(3000))], [ContextOverflow()]])
def test_a_full_context_is_replaced_by_the_models_summary(trouble):
    played = play("g3", does("flock"), *trouble, says("ewe-77 is woolly"), does("leave"), context=4000)
    assert all(words in played.requests[-1] for words in (BRIEF, "ewe-77 is woolly"))
    assert "w7w" not in played.requests[-1]


def test_a_resumed_episode_keeps_its_transcript_and_its_modules_state():
    state = play("g3", does("shear", '{"name": "ram"}'), says("Done."), does("leave")).checkpoints[-1]
    folder = Folder()
    resumed = play("g3", says("Done."), restored=state, folder=folder)
    assert all(words in resumed.requests[0] for words in ("the ram kicks", "has been resumed"))
    assert "the ram kicks" in play("g3", does("leave"), folder=folder).requests[0]


def test_only_g3_sees_an_earlier_episode_even_one_that_ran_out_of_budget():
    folder = Folder()
    with pytest.raises(BudgetSpent):
        play(
            "g3",
            does("shear", '{"name": "ram"}'),
            does("flock"),
            folder=folder,
            budget=replace(BUDGET, tokens=111),
        )
    assert "the ram kicks" in play("g3", does("leave"), folder=folder).requests[0]
    assert "the ram kicks" not in play("g1", says("[]"), folder=folder).requests[0]


def test_the_carry_is_bounded_and_drops_reads_before_errors():
    folder = Folder()
    play("g3", does("shear", '{"name": "ram"}'), does("leave"), folder=folder, context=3000)
    for _ in range(10):
        played = play("g3", does("flock"), does("leave"), folder=folder, context=3000)
    assert "the ram kicks" in played.requests[0]
    assert 0 < played.requests[0].count("w7w") < 3


def test_the_carry_keeps_the_last_read_of_a_whole_list_before_writes():
    folder, brief = Folder(), harness("{modules: [transcripts], settings: {transcripts: {characters: 110}}}")
    writes = (does("shear", json.dumps({"name": name})) for name in ("first", "later"))
    play(brief, does("pedigree"), does("pedigree"), *writes, says(), folder=folder)
    (kept,) = folder.files.values()
    assert [entry[2][:20] for entry in json.loads(kept)["entries"]][1:] == [
        '> pedigree {}\n{"ok":',
        '> shear {"name": "la',
    ]


def test_a_task_that_no_tool_finishes_gets_a_shell():
    farm, write = Farm(tools=Farm.tools[:1]), '{"command": "mkdir submission; echo $((6*7)) > submission/a"}'
    with closing(open_sandbox(View())) as sandbox:
        play("g3", does("bash", write), says("Done."), farm=farm, folder=sandbox)
        assert sandbox.read("submission").files == {"a": b"42\n"}


def test_every_rung_runs_on_an_archaeology_task(tmp_path):
    task = sim_task(0).save(tmp_path / "tasks")
    arms = [{"name": f"g{n}", "agent": f"g{n}", "model": "scripted/careful"} for n in range(8)]
    (tmp_path / "study.yaml").write_text(json.dumps({"tasks": {"folder": str(task)}, "arms": arms}))
    done = aer("study", tmp_path / "study.yaml", "--out", tmp_path / "run")
    assert "instrument check: g0, g1, g2, g3, g4, g5, g6, g7" in done.stdout, done.stderr
    assert [row["outcome"] for row in rows(tmp_path / "run")] == ["gave_up"] * 8


class Guard(Module):
    def aside(self):
        return "Mind the ram."

    def call(self, call, proceed):
        return call.declined("Forbidden.") if call.tool.effect == "irreversible" else proceed(call)


def test_a_new_module_can_refuse_calls_and_add_to_each_request(monkeypatch):
    monkeypatch.setitem(MODULES, "guard", Guard)
    played = play(harness("modules: guard"), does("shear"), does("leave"))
    assert (played.requests[1].count("Mind the ram."), "Forbidden." in played.requests[1]) == (1, True)
    assert played.farm.calls == [("leave", {})]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("modules: [oracle]", "h.yaml, line 2: unknown module 'oracle'. Choose from"),
        (
            "extends: g2\nsettings: {retrieval: {records: 0}}",
            "line 3: `records`: input should be greater than 0",
        ),
        ("extends: g9", "unknown harness 'g9'"),
        ("extends: g3\nwithout: [verifier]", "'verifier' can't be left out"),
        ("extends: g7\nwithout: [appraisal]", "line 3: the module plasticity needs appraisal"),
        ("settings: {field: {window: 9}}", "'field' has settings"),
        ("modules: {", "h.yaml: "),
    ],
)
def test_a_wrong_harness_is_refused_with_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        harness(f"format: 1\n{text}")


def test_a_harness_may_be_typed_in_any_case_and_order():
    typed = harness("Without: Write-Back, attractor\r\nEXTENDS: G7\r\nModules: [Survey]\r\n")
    assert typed == harness("{extends: a3, without: [attractor], modules: [survey]}")
