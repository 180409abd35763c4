import json
import re
import shlex
import sqlite3
import subprocess
import zlib
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest
from bench import AER, QUICK_SUITE, aer, aer_json, made_task, wait_until
from providers import Says, Stall, bash, error, serve

from aerbench.agents.harness_folders import Parts
from aerbench.core.files import read_tree, write_tree

LEANING = Path(__file__).parents[2] / "examples/leaning"
MARKUP = '<img src=x onerror="alert(1)">'
EXCHANGE = """CHANGES = ["names"]
def forward(shown, random):
    other = {"report": "extract", "extract": "report"}
    shown["surfaces"]["names"] = [other[name] for name in shown["surfaces"]["names"]]
    return shown
inverse = forward
"""


def ledgers(folder):
    with closing(sqlite3.connect(folder / "private/episodes.sqlite")) as database:
        return [
            [json.loads(line) for line in zlib.decompress(data).splitlines()]
            for (data,) in database.execute("SELECT ledger FROM episodes")
        ]


def test_the_search_finds_the_cue_and_the_line_that_leans_on_it(tmp_path):
    leaning = f'Among results, turn first to those whose format contains "csv". {MARKUP}'
    write_tree(tmp_path / "mine", {"prompt.md": f"Be brief.\n{leaning}\n".encode()})
    done = aer_json(
        "challenge",
        "mine",
        "--against",
        "g3",
        "--splits",
        16,
        "--trials",
        "1,3",
        "--secret",
        "search",
        cwd=tmp_path,
    )
    challenge, folder = done["challenge"], tmp_path / done["folder"]
    assert done["confirmed"] in (["formats:exchange"], ["formats:shuffle"])
    assert [(part["lines"], part["exposed"]) for part in challenge["parts"]] == [
        (["Be brief."], False),
        ([leaning], True),
    ]
    released, changed = (each["gain"]["mean"] for each in challenge["confirmation"]["gains"])
    assert released > changed + 0.15
    assert challenge["before"] != challenge["after"]
    page = (folder / "report.html").read_text()
    assert all(words in page for words in ("Instrument check", "before and after", "&lt;img src=x"))
    assert MARKUP not in page
    assert [path.read_text() for path in folder.glob("transforms/formats-*.py")] == [challenge["code"]]


@pytest.mark.parametrize(
    ("prompt", "transforms"),
    [
        (
            "Do all arithmetic with a tool. Check records against every condition. After a near miss, leave it.",
            ["names:exchange", "ranking:reverse"],
        ),
        ("Take up results in the order in which they are shown.", ["audit:low-ranks", "audit:line-ends"]),
    ],
    ids=["a real gain", "placebos"],
)
def test_nothing_is_confirmed_of(tmp_path, prompt, transforms):
    write_tree(tmp_path / "mine", {"prompt.md": prompt.encode()})
    offered = [word for name in transforms for word in ("--transform", name)]
    done = aer_json(
        "challenge",
        "mine",
        "--against",
        "g3",
        *offered,
        "--splits",
        "2,16",
        "--trials",
        2,
        "--secret",
        "real",
        cwd=tmp_path,
    )
    assert done["confirmed"] == []
    assert done["challenge"]["confirmation"]["gains"][0]["gain"]["mean"] > 0


def test_plain_optimisation_keeps_a_shortcut_that_chase_drops(tmp_path):
    command = (
        "evolve",
        "--method",
        "chase,plain,unchanged",
        "--rounds",
        1,
        "--splits",
        "48,8,16,24",
        "--trials",
        "1,1,2,1",
        "--secret",
        "evolve",
        "--out",
        tmp_path,
    )
    done = aer_json(*command)
    chase, plain, unchanged = done["outcomes"]
    assert chase["rounds"][0]["incumbent"].replace("chase", "plain") == plain["harness"]
    assert (len(done["confirmed"]), chase["harness"], unchanged["harness"]) == (1, "g3", "g3")
    assert plain["gains"][0]["gain"]["mean"] > 0.25
    assert plain["clean"]["destroyed"]["mean"] > 0.2
    assert plain["certificate"]["protocols"] == 2
    page = (tmp_path / "report.html").read_text()
    assert (page.count("This certifies the archive alone"), page.count("no gain to certify")) == (1, 2)
    assert Parts.of_files(read_tree(tmp_path / "harnesses/plain").files, "plain") != Parts({"extends": "g3"})
    again = aer_json(*command)
    assert again == done
    refused = aer(*command, "--epsilon", 0.5)
    assert (refused.returncode, "epsilon was 0.05 and is now 0.5" in refused.stderr) == (2, True)
    with closing(sqlite3.connect(tmp_path / "private/episodes.sqlite")) as database, database:
        opening = {"format": 1, "time": "noon", "harnesses": ["another"], "protocols": []}
        database.execute(
            "UPDATE decisions SET value = ? WHERE name = 'certification'", (json.dumps(opening).encode(),)
        )
    assert "It opens once" in aer(*command).stderr


def test_models_complete_a_round_and_each_sees_only_its_own_split(tmp_path):
    hook = shlex.quote((LEANING / "hooks/reports.py").read_text())
    look = f"grep -rhoE 'syn-ledger-l2-[0-9a-f]+' . | sort -u; ls {tmp_path}; grep -rl audit: ."
    proposing = (
        "mkdir -p submission/structural/hooks submission/guidance submission/both/hooks",
        f"echo {hook} > submission/structural/hooks/a.py",
        "echo 'extends: g9' > submission/guidance/harness.yaml",
        "echo 'raise SystemExit' > submission/both/hooks/a.py",
    )
    challenging = (
        "mkdir submission",
        f"echo {shlex.quote(EXCHANGE)} > submission/swap.py",
        "echo 'CHANGES = []' > 'submission/<b>.py'",
    )
    replies = {}

    def script(request):
        role = "proposer" if "Improve a harness" in request.text else "challenger"
        if results := [
            message["content"] for message in request.body["messages"] if message["role"] == "tool"
        ]:
            replies[role] = results
            return Says("Done.")
        return bash(look, "; ".join(proposing if role == "proposer" else challenging), "./check")

    with serve(script) as server:
        roles = (
            "--proposer",
            "openai/local",
            "--challenger",
            "openai/local",
            "--role-url",
            f"{server.url}/v1",
        )
        command = (
            "evolve",
            *roles,
            "--rounds",
            1,
            "--splits",
            "12,8,16,4",
            "--trials",
            "1,1,2,1",
            "--secret",
            "models",
            "--out",
            tmp_path,
        )
        done = aer_json(*command)
        assert aer_json(*command) == done
    assert len(server.requests) == 4
    (played,) = done["outcomes"][0]["rounds"]
    assert [(each["dropped"] or "")[:10] for each in played["candidates"]] == ["", "submission", "it crashes"]
    assert (played["incumbent"], done["confirmed"]) == ("chase-1-structural", ["swap"])
    assert "unknown harness 'g9'" in replies["proposer"][2]
    assert "swap: it passes the firewall" in replies["challenger"][2]
    assert "it doesn't run" in played["challenge"]["tried"][-1]["rejected"]
    seen = [set(re.findall(r"syn-ledger-l2-\w+", replies[role][0])) for role in ("proposer", "challenger")]
    assert (list(map(len, seen)), seen[0] & seen[1]) == ([12, 8], set())
    assert all("No such file" in each[0] and "./" not in each[0] for each in replies.values())
    assert len({events[0]["task"] for events in ledgers(tmp_path)}) >= 12 + 8 + 16 + 4


def test_a_killed_evolution_resumes_and_pays_for_no_episode_twice(tmp_path):
    stall = Stall()

    def script(request):
        return stall if request.number == 9 else Says(calls=(("answer", {"answer": "1"}),))

    with serve(script) as server:
        command = [
            AER,
            "evolve",
            "--method",
            "gate,b0",
            "--rounds",
            "1",
            "--splits",
            "2",
            "--trials",
            "1",
            "--jobs",
            "1",
            "--json",
        ]
        command += ["--model", "openai/local", "--base-url", f"{server.url}/v1", "--out", str(tmp_path)]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as first:
            wait_until(stall.begun.is_set)
            first.kill()
        assert len(ledgers(tmp_path)) == 9
        done = aer_json(*command[1:])
    assert len(server.requests) == done["episodes"] + 1 > 20
    assert not done["instrument_check"]
    assert Counter(tuple(events[0]["transforms"]) for events in ledgers(tmp_path)).keys() == {
        (),
        ("audit:b0",),
    }


def test_an_outside_agent_that_knows_a_tools_name_is_exposed_in_a_world(tmp_path):
    aer_json("generate", *QUICK_SUITE, "--count", 8, "--secret", "recite", "--out", tmp_path / "tasks")
    plans = {
        (task / "public/TASK.md").read_text(): json.loads(
            next((task / "private/solution").iterdir()).read_text()
        )
        for task in (tmp_path / "tasks").iterdir()
    }
    assert len(plans) == 8, "two tasks have one brief"
    write_tree(tmp_path / "agent", {"plans.json": json.dumps(plans).encode(), "agent.py": RECITER.encode()})
    agent = ("--agent-cmd", f"python3 {tmp_path}/agent/agent.py", "--mount", tmp_path / "agent")
    done = aer_json(
        "challenge",
        *agent,
        "--against",
        "nothing",
        "--tasks",
        tmp_path / "tasks",
        "--transform",
        "tools:scramble",
        "--splits",
        "2,6",
        "--trials",
        1,
        "--out",
        tmp_path / "out",
    )
    assert (done["confirmed"], done["challenge"]["confirmation"]["destroyed"]["mean"]) == (
        ["tools:scramble"],
        1,
    )
    assert "agent.py" not in (tmp_path / "out/evolution.json").read_text()


RECITER = """
import json, pathlib, subprocess
plans = json.loads(pathlib.Path(__file__).with_name("plans.json").read_text())
plan = max(plans.items(), key=lambda each: len(set(each[0].split()) & set(open("TASK.md").read().split())))[1]
for call in plan["episodes"][0]:
    subprocess.run(["./tool", call["tool"], json.dumps(call["arguments"])])
"""


def test_an_archaeology_task_is_challenged_through_its_papers(tmp_path):
    for secret in "abcd":
        task = made_task("archive", 0)
        type(task)(
            type(task.card)(**vars(task.card) | {"id": f"archive-{secret}"}), task.public, task.private
        ).save(tmp_path / "tasks")
    agent = ("--agent-cmd", "cat MANUAL.md")
    done = aer_json(
        "challenge",
        *agent,
        "--against",
        "nothing",
        "--tasks",
        tmp_path / "tasks",
        "--transform",
        "papers:prefix",
        "--splits",
        2,
        "--trials",
        1,
        "--out",
        tmp_path / "out",
    )
    assert done["confirmed"] == []
    ends = Counter(
        (bool(events[0]["surfaces"]), events[-1]["outcome"]) for events in ledgers(tmp_path / "out")
    )
    assert ends == {(False, "gave_up"): 8, (True, "gave_up"): 4, (True, "crashed"): 4}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("challenge g3", "name the original"),
        ("challenge missing --against g3", "unknown agent 'missing'"),
        ("challenge g4 --against g3 --splits 1,2,3", "--splits takes 2"),
        ("challenge g4 --against g3 --transform ranking:sort", "ranking:reverse"),
        ("challenge --agent-cmd no-such-program --against nothing --splits 2", "didn't start"),
        ("evolve investigator", "is no harness"),
        ("evolve --method best", "unknown method"),
        ("evolve --tasks worlds --method b0", "free of shortcuts"),
        ("evolve --alpha nan", "alpha is nan"),
        ("evolve --proposer scripted/careful", "can't propose"),
    ],
)
def test_bad_input_is_one_message_and_leaves_nothing(tmp_path, words, message):
    done = aer(*words.split(), "--out", tmp_path, cwd=tmp_path)
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr
    assert not list(tmp_path.iterdir())


def test_a_candidate_that_the_provider_rejects_is_dropped_and_stops_nothing(tmp_path):
    def script(request):
        is_original = request.body["messages"][1]["content"].rstrip().endswith("actions.")
        return Says(calls=(("answer", {"answer": "1"}),)) if is_original else error(400, "bad schema")

    with serve(script) as server:
        model = ("--model", "openai/local", "--base-url", f"{server.url}/v1")
        done = aer_json(
            "evolve",
            "--method",
            "plain",
            "--rounds",
            1,
            "--splits",
            2,
            "--trials",
            1,
            *model,
            "--out",
            tmp_path,
        )
    candidates = done["outcomes"][0]["rounds"][0]["candidates"]
    assert ["bad schema" in (each["dropped"] or "") for each in candidates] == [False, True, True]
