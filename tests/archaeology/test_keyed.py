"""What is particular to `events` and `menu`."""

import pytest
from bench import aer_json, made_task, rows

from aerbench.core.keys import Key
from aerbench.core.task import Settings
from aerbench.suites import SUITES
from aerbench.suites.archaeology.examiner import Examiner
from aerbench.suites.archaeology.keyed.keyboard import PATH

FULL = Settings(2)


def play(name, words, **values):
    """On the manual's version: what it prints besides each word, and the state that it leaves."""
    family = SUITES[name].family
    examiner = Examiner(family.base(FULL), FULL)
    case = examiner.observe(family.keyboard.run(examiner.file(values), words.split()))
    return [line for line in case.stdout.splitlines() if line[0] != "-"], examiner.rig.loaded(
        case.after(PATH)
    )


def test_only_the_first_event_in_priority_fires():
    assert play("events", "dawn dawn", lamp=1, stores=10)[0] == [
        "The lamp is put out.",
        "The foragers go out.",
    ]


def test_a_once_only_event_starts_a_chain_that_takes_the_next_signal():
    lines, state = play("events", "knock bell knock", lamp=1)
    assert lines == ["A stranger asks for a room.", "A sealed letter comes.", "A pedlar calls."]
    assert (state["had_stranger"], state["pending"]) == (1, 0)


def test_a_draft_persists_only_if_it_is_saved():
    assert [play("menu", f"ok down up {key}")[1]["bass"] for key in ("ok", "back")] == [27, 24]


def test_a_mode_shuts_a_screen_and_power_resets_only_what_is_volatile():
    assert play("menu", "mode right mode right")[0] == ["[Volume] 30"] * 3 + ["[Picture]"]
    state = play("menu", "power", volume=5, bass=5, screen=4, expert=1, locked=1)[1]
    assert [state[name] for name in ("volume", "bass", "screen", "expert", "locked")] == [30, 5, 0, 0, 1]


@pytest.mark.parametrize("name", ["events", "menu"])
def test_a_secret_rewires_rules_and_doesnt_only_change_their_numbers(name):
    def wiring(secret):
        rules = SUITES[name].family.mutated(FULL, Key.from_secret("wiring").stream(secret)).blueprint.rules
        return {"".join(letter for letter in rule.name + rule.when if not letter.isdigit()) for rule in rules}

    assert len(wiring(0) - wiring(1)) > len(wiring(0)) / 3


@pytest.mark.parametrize("name", ["events", "menu"])
def test_the_investigator_solves_level_1_from_evidence(name, tmp_path):
    aer_json("run", made_task(name, 1).save(tmp_path), "--agent", "investigator", "--out", tmp_path / "run")
    (row,) = rows(tmp_path / "run")
    assert [float(row[score]) for score in ("representation", "judgment", "fidelity")] == [1, 1, 1]
