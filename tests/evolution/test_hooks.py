import json
from functools import cache

import pytest
from providers import Says, in_turn, serve

from aerbench.agents.harness_files import agent_of, read_harness_file
from aerbench.agents.harness_folders import Parts
from aerbench.agents.runtimes import hook_process
from aerbench.core.errors import InputError
from aerbench.core.files import write_tree
from aerbench.core.keys import Key
from aerbench.core.ledger import read_ledger
from aerbench.core.model import ModelSpec
from aerbench.core.task import Settings
from aerbench.lab.episode import run_episode
from aerbench.lab.job import Job
from aerbench.lab.study import Arm
from aerbench.suites import SUITES
from aerbench.suites.questions.suite import truth_of

SCRIPTED = ModelSpec("scripted/careful")
CALL = "def call(name, arguments, bench):\n    "
TOOLS = "def tools(tools, bench):\n    return "


@cache
def task():
    return SUITES["syn-ledger"].make(Key.from_secret("hooks"), Settings())


def play(folder, *hooks, model=SCRIPTED, prompt=""):
    parts = Parts({"extends": "g3"}, prompt, {f"hook{n}": code for n, code in enumerate(hooks)})
    episode = run_episode(Job(task(), Arm("mine", "mine", model=model, harness=parts.text)), folder)
    return episode, list(read_ledger(folder / "ledger.jsonl"))


def shown(events):
    return "\n".join(message.get("text", "") for event in events for message in event.get("messages", ()))


def test_hooks_change_what_the_model_sees_and_does_in_the_order_of_their_files(tmp_path):
    outer = CALL + "return 'outer ' + bench.call(name, arguments).text"
    inner = (
        "def opening(brief, bench):\n    return 'Listed: ' + str(bench.call('list_documents').data['matches'])\n"
        "def tools(tools, bench):\n    return [*tools[1:], {'name': 'ponder', 'description': 'Asks.', "
        "'schema': {'type': 'object'}}]\n"
        "def objection(bench):\n    return 'Go on.'\n"
        f"{CALL}return {{'said': bench.ask('Well?')}} if name == 'ponder' else bench.call(name, "
        f"{{'answer': '{truth_of(task())}'}})"
    )
    script = in_turn(
        Says(calls=(("ponder", {}),)),
        Says("Indeed."),
        Says("I stop."),
        Says(calls=(("answer", {"answer": "0"}),)),
    )
    with serve(script) as server:
        episode, events = play(
            tmp_path, outer, inner, model=server.spec("chat"), prompt="Be \x85 brief \U0001f600."
        )
    assert (episode.scores.score, episode.spent.actions, episode.spent.tokens) == (1, 2, 440)
    offered = [tool["function"]["name"] for tool in server.requests[0].body["tools"]]
    assert (offered[0], offered[-1]) == ("search", "ponder")
    for text in ("Be \x85 brief \U0001f600.", "Listed: 12", 'outer {"said": "Indeed."}', "Go on."):
        assert text in shown(events)


def test_a_hook_is_given_the_argument_that_it_added_and_may_hold_a_dataclass(tmp_path):
    code = (
        "from dataclasses import dataclass\n@dataclass\nclass Seen:\n    year: 'int'\n"
        "def tools(tools, bench):\n    tools[0]['schema']['properties']['year'] = {}\n    return tools\n"
        f"{CALL}return repr(Seen(**arguments))"
    )
    with serve(in_turn(Says(calls=(("list_documents", {"year": 1986}),)), *[Says("I stop.")] * 3)) as server:
        assert "Seen(year=1986)" in shown(play(tmp_path, code, model=server.spec("chat"))[1])


def test_hooks_are_held_to_the_limits_of_the_task(tmp_path):
    episode, events = play(
        tmp_path, "def opening(brief, bench):\n    while True: bench.call('list_documents')"
    )
    assert (episode.outcome, episode.spent.actions, episode.scores.score) == ("budget_spent", 20, 0)
    assert sum(event["kind"] == "action" and not event["output"]["status"] for event in events) == 4


@pytest.mark.parametrize(
    ("code", "words"),
    [
        (CALL + "while True: pass", "ran past"),
        ("import time; time.sleep(99)", "ran past"),
        (CALL + "return 1 / 0", "hooks/hook0.py, line 2: ZeroDivisionError"),
        (CALL + "import os; os._exit(3)", "ended"),
        (CALL + "return object()", "neither text nor"),
        (CALL + "return 'x' * 2**22", "more than"),
        (CALL + "bench.ask(3)", "other than text"),
        ("def tools(tools, bench):\n    return [3]", "must return a list"),
        (TOOLS + "[{**tools[0], 'schema': {'type': 'object', 'properties': 3}}]", "JSON Schema"),
        (TOOLS + "tools * 2", "a name of its own"),
        (TOOLS + "[{**tools[0], 'name': 'my tool'}]", "a name of its own"),
    ],
)
def test_a_harness_that_hangs_or_crashes_gets_nothing_and_stops_nothing(tmp_path, monkeypatch, code, words):
    with monkeypatch.context() as patch:
        patch.setattr(hook_process, "SECONDS", 1 if words == "ran past" else 30)
        episode, _ = play(tmp_path, code)
    assert (episode.outcome, episode.scores.score) == ("crashed", 0)
    assert words in episode.error
    assert play(tmp_path, CALL + "return bench.call(name, arguments)")[0].outcome == "submitted"


def test_hooks_find_no_answer_and_nothing_of_an_earlier_episode(tmp_path, monkeypatch):
    monkeypatch.setenv("CANARY", "yellow")
    saved = task().save(tmp_path / "tasks")
    looking = f"""
import os, socket, sys
def opening(brief, bench):
    places = [{str(saved)!r}, '/tmp/left', 'left', '/dev/shm/left', {__file__!r}, '/etc/hostname/..', '/usr']
    found = [place for place in places if os.path.exists(place)] + [name for name in os.environ if name == 'CANARY']
    for place in places[1:4]:
        try: open(place, 'w').close()
        except OSError: pass
    left = socket.create_connection(('127.0.0.1', int(sys.argv[1])))
    left.sendall(b"('done', [])\\n")
    return f'Found: {{found}}'
"""
    for _ in range(2):
        assert "Found: ['/usr']" in shown(play(tmp_path, looking)[1])


def test_a_folder_is_the_same_harness_however_it_was_saved(tmp_path):
    parts = Parts({"extends": "g4"}, "Be brief.\nBe right.", {"a": "x = 1\n"})
    write_tree(tmp_path / "clean", parts.files)
    typed = {
        "Harness.yml": b"Extends: g4\r\n",
        "PROMPT.md": b"\xef\xbb\xbfBe brief.\r\nBe right.\r\n\r\n",
        "hooks/a.py": b"x = 1\r\n",
        "README.md": b"\xff",
    }
    write_tree(tmp_path / "typed", typed)
    assert (
        read_harness_file(tmp_path / "typed").text == read_harness_file(tmp_path / "clean").text == parts.text
    )
    assert Parts.of_values(json.loads(parts.text)) == parts
    assert list(agent_of(parts.text, None).harness.modules)[:2] == ["guidance", "hooks"]


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"notes.txt": b""}, "is no harness"),
        ({"hooks.py": b""}, "would never run"),
        ({"hooks/a.py": b"\n\ndef ("}, "hooks/a.py, line 3"),
        ({"prompt.md": b"\xff"}, "not UTF-8"),
        ({"prompt.md": b"x" * 2**18}, "larger than"),
        ({"harness.yaml": b"extends: g9"}, "line 1: unknown harness"),
        ({"harness.yaml": b"modules: hooks\nsettings: {hooks: {files: [{name: ../up, code: x}]}}"}, "name"),
    ],
)
def test_a_broken_folder_is_one_clear_error(tmp_path, files, words):
    write_tree(tmp_path, files)
    with pytest.raises(InputError, match=words):
        read_harness_file(tmp_path)
