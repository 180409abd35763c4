"""The investigator's parts, on values and toy programs made here."""

from collections.abc import Callable
from pathlib import Path

import pytest
import yaml

from aerbench.agents.programs.investigator.checksum import candidates
from aerbench.agents.programs.investigator.fields import Field, flipped
from aerbench.agents.programs.investigator.sim.arithmetic import congruence, xor_key
from aerbench.agents.programs.investigator.sim.inquiry import investigate
from aerbench.agents.programs.investigator.sim.ordering import in_order
from aerbench.agents.programs.investigator.sim.rules import Bound, Point
from aerbench.agents.programs.investigator.sim.search import find_boundary, last_true, spoilers
from aerbench.agents.programs.investigator.sim.submission import hand_in
from aerbench.agents.programs.investigator.target import Outcome, Target
from aerbench.agents.programs.static.guess import guess
from aerbench.core.task import Settings
from aerbench.suites import SUITES

USAGE = "usage: target buy SAVE | look SAVE | use SAVE PLAN...\nplans (1 to 3 a run): heat wait\n"


def kettle(command: str, file: bytes, plans: tuple[str, ...]) -> Outcome:
    """A header, degrees with a bias of 7, a spare byte, and hidden scale under the key 0x5a."""
    if command == "buy":
        return Outcome(0, "A kettle.\n", "", bytes([75, 20 + 7, 99, 10 ^ 0x5A]))
    if not command:
        return Outcome(2, "", USAGE, file)
    if len(file) != 4 or file[0] != 75:
        return Outcome(1, "", "not a kettle\n", file)
    degrees, scale, said = file[1] - 7, file[3] ^ 0x5A, ""
    if command == "look":
        return Outcome(0, f"Degrees: {degrees}\n", "", file)
    if degrees > 80 and scale < 120:
        scale, said = scale + 5, "It sings.\n"
    degrees, scale = (degrees + 12, scale + 3) if plans == ("heat",) else (degrees - 4, scale)
    after = bytes([75, max(0, min(degrees, 150)) + 7, file[2], min(scale, 180) ^ 0x5A])
    return Outcome(0, f"[{plans[0]}]\n{said}", "", after)


def investigated(folder: Path, budget: int) -> dict[str, list[dict[str, object]]]:
    def metered(command: str, file: bytes, plans: tuple[str, ...]) -> Outcome:
        return kettle(command, file, plans) if target.actions < budget else Outcome(125, "", "", file)

    target = Target(metered)
    hand_in(investigate(target), target, folder)
    return yaml.safe_load((folder / "semantic_spec.yaml").read_text())


def test_it_recovers_a_program_that_is_not_the_base(tmp_path: Path) -> None:
    spec = investigated(tmp_path, budget=1000)
    assert [(field["offset"], field["decode"]) for field in spec["fields"]] == [
        (1, "raw - 7"),
        (3, "raw ^ 0x5a"),
    ]
    assert [(rule["when"], rule["do"]) for rule in spec["rules"]] == [
        ("degrees > 80 and hidden_3 < 120", 'hidden_3 += 5; print("It sings.")'),
        ('plan == "heat"', "degrees += 12; hidden_3 += 3"),
        ('plan == "wait"', "degrees -= 4"),
        ("True", "degrees = clamp(degrees, 0, 150)"),
        ("True", "hidden_3 = clamp(hidden_3, 0, 180)"),
    ]


@pytest.mark.parametrize("budget", [0, 3, 12, 50, 130, 175, 200, 245])
def test_it_hands_in_what_it_has_when_actions_run_out(tmp_path: Path, budget: int) -> None:
    assert set(investigated(tmp_path, budget)) == {"fields", "rules"}
    assert "the budget ran out" in (tmp_path / "report.md").read_text()


def test_it_says_that_it_left_a_circuit_alone(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    family, settings = SUITES["sim"].family, Settings(3)
    monkeypatch.chdir(tmp_path)
    Path("MANUAL.md").write_text(family.manual(settings))
    Path("TASK.md").write_text(family.contract(settings))
    investigated(tmp_path, budget=1000)
    assert yaml.safe_load(Path("unknowns.yaml").read_text())["commands"] == ["month"]


@pytest.mark.parametrize(
    "step",
    [lambda total, byte: total * 31 + byte, lambda total, byte: (total << 3 | total >> 13) ^ byte],
    ids=["polynomial", "rotating"],
)
def test_inverting_each_byte_once_gives_the_checksum(step: Callable[[int, int], int]) -> None:
    def checksum(file: bytes) -> int:
        total = 0x1234
        for byte in file[:-2]:
            total = step(total, byte) & 0xFFFF
        return total

    def signed(body: bytes) -> bytes:
        return body + checksum(body + b"..").to_bytes(2, "big")

    start = signed(b"a save")
    wanted = {place: checksum(flipped(start, place)) for place in range(len(start))}
    assert next(candidates(start, wanted)).sign(b"edited..") == signed(b"edited")


def test_a_packed_flag_leaves_its_neighbours_alone() -> None:
    file = bytearray([0b1010_1010])
    Field("flag", 0, bit=3).write(file, 0)
    assert file[0] == 0b1010_0010


def test_a_generator_is_fitted_only_if_it_gives_every_move() -> None:
    moves = [(2, 13), (4, 7), (7, 6)]
    assert congruence(moves, 16) == (5, 3)
    assert congruence([*moves, (1, 1)], 16) is None


def test_the_ceiling_gives_the_key_bits_that_an_even_step_hides() -> None:
    moves = [(value ^ 0xC5, min(value + 8, 191) ^ 0xC5) for value in range(256)]
    assert xor_key([moves]) == 0xC5


def test_bisection_works_in_both_directions() -> None:
    assert last_true(lambda value: value < 40, 0, 200) == 39
    assert last_true(lambda value: value > 40, 200, 0) == 41


def test_a_walk_ends_on_the_bound_that_it_crosses() -> None:
    inside, outside = Point({"a": 0, "b": 90, "c": 5}, ""), Point({"a": 50, "b": 10, "c": 70}, "")
    point, bound = find_boundary(lambda at: at.values["b"] > 33, inside, outside)
    assert (point.values, bound) == ({"a": 50, "b": 34, "c": 5}, Bound("b", 34, upwards=True))


def test_a_change_that_only_hides_the_answer_is_no_conjunct() -> None:
    def fires(point: Point) -> bool | None:
        return None if point.values["a"] else not point.values["c"]

    assert spoilers(fires, Point(dict.fromkeys("abcd", 0), ""), dict.fromkeys("abcd", 1)) == ["c"]


def test_ordering_follows_the_edges_and_survives_a_cycle() -> None:
    assert in_order(3, {(2, 0), (0, 1)}) == [2, 0, 1]
    assert sorted(in_order(3, {(0, 1), (1, 0)})) == [0, 1, 2]


def test_the_static_baseline_puts_a_variable_on_the_nearest_byte_that_varies() -> None:
    manual = "| `heat` | Heat | 50 | 0 to 99 | |\n\n## A month\n| warms | `True` | `heat += 2` |\n"
    spec = guess(manual, [bytes([50, 9, 56]), bytes([50, 10, 74])])
    assert [(field["name"], field["offset"]) for field in spec["fields"]] == [("heat", 2)]
    assert [(rule["command"], rule["do"]) for rule in spec["rules"]] == [("month", "heat += 2")]
