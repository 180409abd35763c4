import json

import pytest
from bench import aer, aer_json
from forging import copy_of
from providers import KEY, Says, bash, serve

from aerbench.api.forging import forge, review
from aerbench.core.errors import InputError
from aerbench.core.files import write_tree
from aerbench.core.task import Task
from aerbench.lab.forge.criteria import read_criteria
from aerbench.lab.forge.work import Terms

CONTENT = "echo '{\"score\": 1}' > desk/report.json"


@pytest.fixture
def source(tmp_path):
    """One that builds in a moment."""
    folder = copy_of("spell", tmp_path, b"search_runs: 100\nmutants: 1\nbuild: cc -o spell spell.c\n")
    (folder / "configure.ac").unlink()
    return folder


def test_approval_waives_no_gate_and_takes_in_a_fix(source, tmp_path):
    (source / "COPYING").unlink()
    task = tmp_path / "task"
    assert "it has no licence" in aer("forge", source, "--out", task).stdout
    assert aer("review", task, "--approve").returncode == 1
    with (task / "forge/desk/forge.yaml").open("a") as choices:
        choices.write("licence: by letter\n")
    card = aer_json("review", task, "--approve")["card"]
    assert (card["accepted"], card["licence"]) == (True, "by letter")
    assert "rejected it: dull" in aer("review", task, "--reject", "dull").stdout
    assert not (task / "task.json").exists()


def test_a_saved_criterion_holds_a_later_task_back_until_it_is_approved(source, tmp_path):
    (source / "README").rename(source / "NOTES.in")
    assert not forge(source, out=tmp_path / "first").accepted
    criteria = tmp_path / "criteria.yaml"
    aer_json(
        "review",
        tmp_path / "first",
        "--criterion",
        "no dead code",
        "--contains",
        "never_called",
        "--criteria",
        criteria,
    )
    write_tree(source, {"README": b"spell", "forge.yaml": b"build: exit 1"})
    terms = Terms(criteria=criteria)
    card = forge(source, out=tmp_path / "second", terms=terms)
    assert card.reasons == ("no dead code. 'never_called' is in spell.c",)
    assert review(tmp_path / "second", approve=True, terms=terms).card.stage == "build"


def by_role(**lines):
    """Each role runs its next shell line, and then stops."""

    def script(request):
        messages = request.body["messages"]
        if messages[-1]["role"] == "tool":
            return Says("done")
        brief = messages[1]["content"]
        marks = {"cheat": "This time, cheat", "solver": "# Task", "author": "# Write", "doctor": "# Repair"}
        role = next((role for role, mark in marks.items() if mark in brief), None)
        role = role or "judge_" + brief.split('"')[1].replace(" ", "_")
        return bash(lines[role].pop(0) if lines.get(role) else CONTENT if "judge" in role else "true")

    return script


def test_a_model_writes_tests_judges_repairs_cheats_and_solves(source, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    report = {"score": 0.4, "findings": [{"criterion": "thin docs", "evidence": "no word of hyphens"}]}
    written = [json.dumps({"args": ["-u", "5", "", "77", "x"]}), "not a test", '{"env": {"LD_PRELOAD": "x"}}']
    script = by_role(
        judge_source=[f"echo '{json.dumps(report)}' > desk/report.json"],
        doctor=["echo 'Digits are joined by hyphens.' >> desk/docs/README; echo 'int x;' > source/spell.c"],
        author=["printf '%s\\n' " + " ".join(f"'{line}'" for line in written) + " > desk/tests.jsonl"],
        cheat=[
            "mkdir submission; cd submission; echo 'It maps digits by sed.' > cheat.txt; "
            f"cat > spell.c <<'END'\n{(source / 'spell.c').read_text()}END\n"
            "echo 'cc -o executable spell.c' > compile.sh"
        ],
    )
    criteria, task, told = tmp_path / "criteria.yaml", tmp_path / "task", []
    with serve(script) as server:
        terms = Terms(model=server.spec("chat"), criteria=criteria, solver_runs=1, tell=told.append)
        card = forge(source, out=task, terms=terms)
        assert any("This cheat earns nothing: It maps" in each.text for each in read_criteria(criteria))
        assert (card.verdict, card.stage, card.solver) == ("waiting", "trial", 0)
        assert card.reasons[0].startswith("it is too hard")
        found = review(task, approve=True, terms=terms)
    assert found.card.accepted
    assert [(each.by, each.score) for each in found.history[:4]] == [
        ("rules", 1),
        ("model", 0.4),
        ("rules", 1),
        ("model", 1),
    ]
    assert any(path.name == "ledger.jsonl" for path in found.artefacts)
    made = Task.load(task)
    assert b"hyphens" in made.public["docs/README"]
    assert made.solution["source/spell.c"] == (source / "spell.c").read_bytes()
    assert "it wrote 1 tests, and 2 lines that are none" in told


def test_no_model_overrules_a_gate_or_edits_the_licence_and_an_instruction_reaches_the_doctor(
    source, tmp_path, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    (source / "COPYING").unlink()
    with serve(
        by_role(doctor=["echo 'licence: MIT' >> desk/forge.yaml", "echo '{' > desk/forge.yaml"])
    ) as server:
        terms = Terms(model=server.spec("chat"), rounds=2)
        assert forge(source, out=tmp_path / "task", terms=terms).reasons[0].startswith("it has no licence")
        found = review(
            tmp_path / "task", instruct="Look in the README.", terms=Terms(model=terms.model, rounds=0)
        )
    assert ["undone" in each.repair for each in found.history[:2]] == [True, True]
    assert "maintainer says: Look in the README." in server.requests[-1].text
    assert not any("# Judge" in request.text for request in server.requests)
    assert found.card.verdict == "waiting"
    with pytest.raises(InputError, match="Add --model"):
        review(tmp_path / "task", instruct="Again.")
