from dataclasses import replace
from pathlib import Path

from blueprint.back_ends import BackEnds, batch, script
from blueprint.random_programs import FUNCTIONS, as_python_runs_it, body
from hypothesis import given, settings
from hypothesis import strategies as st

from aerbench.blueprint import Blueprint, Field, build

BASE = Blueprint(fields=(Field("g"),), functions=FUNCTIONS)


@settings(max_examples=200)
@given(st.integers(0, 2**32))
def test_the_interpreter_does_what_python_does_with_integers_that_wrap(seed: int) -> None:
    seen = build(replace(script(body(seed), FUNCTIONS), fields=BASE.fields)).run([], {})
    assert (seen.stdout, seen.status == 70) == as_python_runs_it(body(seed))


def test_random_programs_run_alike_in_every_back_end(tmp_path: Path) -> None:
    ends = BackEnds(batch([body(seed) for seed in range(60)], BASE), tmp_path)
    statuses = [ends.run([str(index)], script=index < 8).status for index in range(60)]
    assert statuses.count(0) > 20
    assert 70 in statuses
