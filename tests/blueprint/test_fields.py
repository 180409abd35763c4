from pathlib import Path

import pytest
from blueprint.back_ends import BackEnds
from hypothesis import given
from hypothesis import strategies as st

from aerbench.blueprint import Blueprint, BlueprintError, Field, Machine, Rule, build

LAYOUT = Blueprint(
    fields=(
        Field("masked", 0, decode="raw ^ key"),
        Field("key", 1),
        Field("triple", 2, 3, "big", signed=True),
        Field("nibble", 5, 2, "big", signed=True, bits=(6, 9)),
        Field("pairs", 7, 2, count=2, decode="raw * 10", encode="value // 10"),
        Field("sum", 11, role="checksum", encode="sum(data) + 1"),
        Field("wide", 12, 8),
        Field("secret", start=41),
    ),
    rules=(Rule("turn", "go", "plan == 'x'", "secret += 1; masked += secret; nibble = 21; pairs[1] -= 10"),),
    functions="""
def main():
    plan = arg(0)
    load(read("save"))
    print(masked, triple, nibble, pairs[0], pairs[1], wide)
    apply("go")
    write("save", store(read("save")))
    print(secret, sum)
""",
    inputs=("plan",),
)
SAVE = bytes.fromhex("0f03 fffffe ff3f 0201 0000 99 ffffffffffffffff 07")


def machine(*fields: Field) -> Machine:
    return build(Blueprint(fields)).machine()


def test_a_save_is_decoded_changed_and_sealed_alike_in_every_back_end(tmp_path: Path) -> None:
    ends = BackEnds(LAYOUT, tmp_path)
    expected = bytearray.fromhex("3503 fffffe fd7f 0201 ffff 00 ffffffffffffffff 07")
    expected[11] = (sum(expected) + 1) % 256
    for _ in range(2):
        seen = ends.run(["x"], {"save": SAVE})
        assert seen.stdout == b"12 -2 -4 2580 0 -1\n42 %d\n" % expected[11]
        assert seen.files == {"save": expected}


def test_sealed_state_is_neither_loaded_nor_stored() -> None:
    state = build(LAYOUT).machine()
    state["secret"] = 5
    state.load(SAVE)
    first = state.store(SAVE)
    assert state["secret"] == 5
    state["secret"] = 6
    assert state.store(SAVE) == first


def test_a_checksum_without_encode_is_left_as_loaded() -> None:
    state = machine(Field("check", 0, role="checksum"), Field("a", 1))
    state.load(b"\7\1")
    state["a"] = 2
    assert state.store(bytes(2)) == b"\7\2"


@st.composite
def layouts(draw: st.DrawFn) -> Field:
    size = draw(st.integers(1, 8))
    low, high = sorted(draw(st.tuples(*[st.integers(0, 8 * size - 1)] * 2)))
    return Field(
        "a",
        draw(st.integers(0, 7)),
        size,
        draw(st.sampled_from(["little", "big"])),
        draw(st.booleans()),
        draw(st.sampled_from([None, (low, high)])),
        draw(st.sampled_from([None, 3])),
    )


@given(layouts(), st.binary(min_size=32, max_size=32), st.binary(min_size=32, max_size=32))
def test_a_field_carries_exactly_the_bits_of_its_mask(field: Field, source: bytes, target: bytes) -> None:
    state = machine(field)
    state.load(source)
    result, new, old = (int.from_bytes(each, "little") for each in (state.store(target), source, target))
    assert result == new & field.mask | old & ~field.mask


@pytest.mark.parametrize(
    "decode",
    [
        "raw",
        "raw ^ 0x5A",
        "3 + raw",
        "100 - raw",
        "~raw",
        "-raw",
        "((raw ^ 9) - 200) & 0xFF",
        "(raw + 7) % 2**8",
    ],
)
def test_encode_is_derived_from_an_invertible_decode(decode: str) -> None:
    state = machine(Field("value", 0, decode=decode))
    for raw in range(256):
        state.load(bytes([raw]))
        assert state.store(b"\0") == bytes([raw])


@pytest.mark.parametrize("decode", ["raw * 2", "raw % 10", "raw ^ raw >> 1", "5", "abs(raw)", "256 % raw"])
def test_a_decode_that_cannot_be_inverted_asks_for_encode(decode: str) -> None:
    with pytest.raises(BlueprintError, match=r"field 'a', decode: `encode` is needed"):
        machine(Field("a", 0, decode=decode))


@pytest.mark.parametrize(
    "field",
    [
        *(Field(name) for name in ("", "if", "two words", "é", "a=1;b", "x" * 65)),
        *(Field("a", offset) for offset in (-1, 2**18, 10**30)),
        *(Field("a", 0, size) for size in (0, 9, 10**30)),
        *(Field("a", 0, bits=bits) for bits in ((0, 8), (3, 2), (-1, 2))),
        *(Field("a", count=count) for count in (0, 10**9)),
        Field("a", start=2**64),
        Field("a", 0, count=2, role="checksum", encode="1"),
    ],
)
def test_an_impossible_field_is_refused(field: Field) -> None:
    with pytest.raises(BlueprintError, match=r"^field "):
        machine(field)
