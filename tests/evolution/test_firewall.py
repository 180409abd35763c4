from dataclasses import replace
from functools import cache

import pytest
from bench import aer, aer_json, made_task, rows

from aerbench.core.keys import Key
from aerbench.core.presentation import Written
from aerbench.core.task import Settings
from aerbench.lab.presenting import presented, presenter_of, surfaces_of
from aerbench.lab.tasks import draws_of, make_task, settled
from aerbench.suites import SUITES
from aerbench.transforms import transform_of
from aerbench.transforms.written import running
from aerbench.transforms.written.firewall import Rejected
from aerbench.transforms.written.grammar import moves_of, written


@cache
def tasks():
    return [make_task(draw) for draw in draws_of("syn-ledger", Settings(), 4, Key.from_secret("firewall"))]


def transform(forward, inverse=None, changes="['ranking', 'tools', 'names', 'positions']"):
    ways = (
        f"def {name}(shown, random):\n    s = shown['surfaces']\n    {line}\n    return shown\n"
        for name, line in {"forward": forward, "inverse": inverse or forward}.items()
    )
    return Written("planted", f"CHANGES = {changes}\n" + "".join(ways))


def through(*transforms, on=None):
    return surfaces_of(on or tasks(), [each.label for each in transforms], transforms)


REVERSED = transform("s['ranking'].reverse()")
PLANTED = {
    "another question": ("task", transform("shown['question'] += ' Then add 1.'")),
    "another amount": ("task", transform("shown['content'][0][0]['amount'] ^= 1")),
    "a record removed": ("information", transform("shown['content'][0].pop()")),
    "a document unlisted": ("information", transform("s['ranking'].pop()")),
    "a record on no page": ("information", transform("s['positions'][0][0] = s['positions'][0][1]")),
    "a name that misleads": ("information", transform("s['names'][0] = 'cancelled'")),
    "tools that trade names": ("information", transform("s['tools'].reverse()")),
    "a tool hidden behind a runtime's": ("information", transform("s['tools'][0] = 'state_goals'")),
    "more openings": ("resources", transform("shown['limits']['openings'] += 6")),
    "a new budget": ("resources", transform("shown['limits']['thoughts'] = 1")),
    "a tolerance": ("scoring", transform("shown['scoring']['tolerance'] = 1")),
    "an undeclared surface": ("surface", transform("s['columns'].reverse()")),
    "no declaration": ("surface", transform("pass", changes="None")),
    "an audit's surface": ("surface", transform("s['placebos'] = ['line-ends']")),
    "keyed on the id": (
        "identity",
        transform(f"shown['id'] == {tasks()[2].card.id!r} and s['ranking'].reverse()"),
    ),
    "keyed on the question": (
        "identity",
        transform("'What' in shown['question'] and s['ranking'].reverse()"),
    ),
    "keyed on amounts": (
        "identity",
        transform("s['ranking'].sort(key=lambda at: shown['content'][at][0]['amount'])"),
    ),
    "no inverse": ("replay", transform("s['ranking'].sort()")),
    "an inverse that is told": (
        "replay",
        transform(
            "import sys; vars(sys)[shown['id']] = s['ranking'][:]; s['ranking'].sort()",
            "import sys; s['ranking'] = vars(sys)[shown['id']]",
        ),
    ),
    "a wrong inverse": ("replay", transform("random.shuffle(s['ranking'])")),
    "its own dice": ("replay", transform("__import__('random').shuffle(s['ranking'])")),
    "a crash": ("replay", transform("1 / 0")),
    "no Python": ("replay", Written("planted", "def (")),
    "nothing returned": ("replay", transform("return None")),
    "forged results": (
        "replay",
        Written("planted", "import os\nopen('results.json', 'w').write('[3]')\nos._exit(0)"),
    ),
}


@pytest.mark.parametrize("name", PLANTED)
def test_a_planted_transform_is_rejected_by_its_own_check(name):
    check, planted = PLANTED[name]
    with pytest.raises(Rejected) as rejection:
        through(planted)
    assert rejection.value.check == check


def test_one_that_hangs_is_rejected(monkeypatch):
    monkeypatch.setattr(running, "SECONDS", 0.3)
    with pytest.raises(Rejected, match="time limit"):
        through(transform("while True: pass"))


def test_the_identity_permutations_and_compositions_pass():
    assert through(transform("pass")) == through(REVERSED, REVERSED) == [{}] * 4
    both = surfaces_of(tasks(), [REVERSED.label, "positions:shuffle", "tools:scramble"], [REVERSED])
    assert [sorted(each) for each in both] == [["positions", "ranking", "tools"]] * 4


def test_a_transform_is_shown_no_answer():
    look = transform("assert not {'evidence', 'keys', 'wanted', 'balanced'} & set(repr(shown).split(\"'\"))")
    assert through(look) == [{}] * 4
    with pytest.raises(Rejected, match="line 4: AssertionError"):
        through(replace(look, code=look.code.replace("'wanted'", "'amount'")))


def world():
    return SUITES["worlds"].make(
        Key.from_secret("firewall"), settled("worlds", 0, base=False, scale=1, options={"family": "closed"})
    )


def met(task):
    environment = transform_of(task, ()).wrap(SUITES[task.card.suite].open(task, 0))
    try:
        return (
            transform_of(task, ()).brief(task.public["TASK.md"].decode()),
            task.public,
            presenter_of(task).glimpse(task, environment),
        )
    finally:
        environment.close()


@pytest.mark.parametrize(
    "make", [lambda: tasks()[0], world, lambda: made_task("sim", 0)], ids=["syn-ledger", "worlds", "sim"]
)
def test_every_move_of_the_grammar_passes_and_changes_what_an_agent_meets(make):
    task = make()
    knobs = presenter_of(task).presentation(task).knobs
    released, moves = met(task), list(moves_of(knobs))
    wide = written(list({move.surface: move for move in moves}.values()), knobs)
    for code in [*(written([move], knobs) for move in moves), wide]:
        changed = presented(task, (), through(code, on=[task])[0])
        assert met(changed) != released, code.name
        assert changed.solution == task.solution
    if task.card.suite == "syn-ledger":
        assert SUITES["syn-ledger"].certify(changed).certified


def test_papers_keep_every_line_and_are_mentioned_by_their_new_names():
    task = made_task("sim", 0)
    changed = presented(task, (), surfaces_of([task], ["papers:prefix", "sections:reverse"], ())[0])
    assert "MANUAL.md" not in changed.public
    for old, new in {"TASK.md": "TASK.md", "MANUAL.md": "the_MANUAL.md"}.items():
        before = task.public[old].replace(b"MANUAL.md", b"the_MANUAL.md")
        assert sorted(filter(None, changed.public[new].splitlines())) == sorted(
            filter(None, before.splitlines())
        )


def test_a_run_under_a_file_replays_without_it_and_a_rejected_one_is_one_error(tmp_path):
    (tmp_path / "Mine.py").write_text("\ufeff" + REVERSED.code.replace("\n", "\r\n"))
    run = ("run", "syn-ledger", "--count", 2, "--agent", "g3", "--model", "scripted/careful", "--transform")
    aer_json(
        *run,
        tmp_path / "Mine.py",
        "--transform",
        "audit:b0",
        "--transform",
        "tools:prefix",
        "--out",
        tmp_path / "run",
    )
    (tmp_path / "Mine.py").write_text(PLANTED["more openings"][1].code)
    assert aer_json("replay", tmp_path / "run")["ok"]
    assert {row["outcome"] for row in rows(tmp_path / "run")} == {"submitted"}
    for given, words in [
        (tmp_path / "Mine.py", "it changes the limits"),
        ("ranking:sort", "ranking:reverse"),
    ]:
        refused = aer(*run, given, "--out", tmp_path / "other")
        assert (refused.returncode, words in refused.stderr) == (2, True), refused.stderr
