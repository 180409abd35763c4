import math
from collections import Counter
from contextlib import closing
from dataclasses import replace
from functools import cache

import pytest
from bench import SIM, sim_task
from hypothesis import given, settings
from hypothesis import strategies as st

from aerbench.blueprint import build
from aerbench.core.invocation import Invocation
from aerbench.core.keys import Key
from aerbench.core.task import Settings
from aerbench.suites.archaeology.examiner import Examiner
from aerbench.suites.archaeology.shapes import shape_of

FAMILY = SIM.family
PLANS = FAMILY.base(Settings(2)).inputs["month"]["plan"]


@cache
def world(level, secret):
    return FAMILY.mutated(Settings(level), Key.from_secret(str(secret)).stream())


def test_the_levels_add_a_hidden_variable_and_then_the_whole_game():
    shown = [
        [field.shown_as is not None for field in FAMILY.base(Settings(level)).variables]
        for level in (0, 1, 2)
    ]
    assert shown[:2] == [[True], [True, False]]
    assert len(shown[2]) == 30
    assert [world(level, 0).checksum is not None for level in (0, 1, 2)] == [False, False, True]


def test_neighbouring_secrets_agree_no_more_than_distant_ones():
    def facts(secret):
        blueprint = world(2, secret).blueprint
        return {*blueprint.rules, *((field.name, field.offset) for field in blueprint.fields)}

    def shared(step):
        return sum(len(facts(secret) & facts((secret + step) % 40)) for secret in range(40)) / 40

    assert shared(1) == pytest.approx(shared(17), abs=1)
    assert shared(1) < 0.1 * len(facts(0))


def test_level_2_draws_more_than_64_bits():
    """A low estimate from the thresholds alone, which are drawn independently of each other."""
    draws = [
        {
            (rule.name, bound.name): bound.edge
            for rule in world(2, s).blueprint.rules
            for bound in shape_of(rule).bounds
        }
        for s in range(40)
    ]
    likeliest = [Counter(draw[place] for draw in draws).most_common(1)[0][1] for place in draws[0]]
    assert sum(-math.log2(count / len(draws)) for count in likeliest) > 64


def test_level_2_uses_every_class_of_mutation():
    kinds = {mutation.kind for secret in range(3) for mutation in world(2, secret).mutations}
    assert kinds == {
        "constant",
        "relocation",
        "permutation",
        "threshold",
        "operator",
        "serialisation",
        "decoy",
    }


def test_no_condition_reads_what_an_earlier_rule_wrote():
    program = build(FAMILY.base(Settings(2)).blueprint)
    written = {"month": set(), "graduate": set()}
    for index, rule in enumerate(program.blueprint.rules):
        assert not {bound.name for bound in shape_of(rule).bounds} & written[rule.command], rule.name
        written[rule.command] |= program.writes(index)


@pytest.mark.parametrize("secret", range(10))
def test_every_value_that_play_reaches_can_be_stored(secret):
    examiner = Examiner(world(2, secret), Settings(2))
    for field in examiner.world.variables:
        values = examiner.world.values(field.name)
        assert field.start in values
        assert examiner.can_store(field.name, values[0])
        assert examiner.can_store(field.name, values[-1])


def test_the_public_half_holds_the_same_words_for_every_secret():
    one, other = sim_task(2).public, sim_task(2, "other").public
    assert {name for name in one if one[name] == other[name]} == {"TASK.md", "MANUAL.md"}


def test_the_target_is_native_and_stripped():
    binary = sim_task(2).private["target"]
    assert binary.startswith(b"\x7fELF")
    assert not any(word in binary for word in (b".symtab", b".debug", b"stress", b"falls_ill", b"cached_"))


moves = st.one_of(
    st.lists(st.sampled_from([*PLANS, *PLANS, *PLANS, "nap"]), max_size=13).map(
        lambda plans: ("month", *plans)
    ),
    st.sampled_from([("show",), ("graduate",), ("new",), ("cheat",)]),
    st.tuples(st.just("edit"), st.integers(5, 200), st.integers(0, 255), st.booleans()),
)


@pytest.mark.parametrize(("level", "secret"), [(0, "tests"), (1, "tests"), (2, "tests"), (2, "other")])
def test_target_and_interpreter_agree_on_random_play(level, secret):
    task = sim_task(level, secret)
    truth = SIM.grader(task).truth

    def edited(save, place, value, mended):
        place %= len(save)
        save = save[:place] + bytes([value]) + save[place + 1 :]
        machine = truth.machine()
        machine.load(save)
        return machine.store(save) if mended else save

    @settings(max_examples=40)
    @given(st.lists(moves, min_size=8, max_size=25))
    def play(game):
        save = task.public["samples/after-12-months.sav"]
        for command, *rest in game:
            if command == "edit":
                save = edited(save, *rest)
                continue
            invocation = Invocation((command, "a.sav", *rest), {"a.sav": save})
            native, interpreted = target.run(invocation), truth.run(invocation.args, invocation.files)
            assert replace(native, files={}) == replace(interpreted, files={})
            assert native.files.get("a.sav", save) == interpreted.files.get("a.sav", save)
            save = native.files.get("a.sav", save)

    with closing(SIM.open(task, 0)) as target:
        play()
