"""What is particular to the archive family."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import astuple, replace
from functools import cache
from math import log2

import pytest

from aerbench.agents.programs.investigator.archive.inquiry import investigate, read_contract
from aerbench.agents.programs.investigator.target import Outcome, Target
from aerbench.blueprint import Blueprint, build
from aerbench.core.environment import Observation
from aerbench.core.invocation import Invocation
from aerbench.core.keys import Key, Stream
from aerbench.core.task import Settings
from aerbench.suites.archaeology.archive import Archive
from aerbench.suites.archaeology.archive.design import MAX_MEMBER_BYTES, SLOTS, STORED, Design
from aerbench.suites.archaeology.archive.secret import drawn_design
from aerbench.suites.archaeology.archive.workshop import PATH, Member, Workshop, on, packing, unpacking
from aerbench.suites.archaeology.archive.worlds import world_of
from aerbench.suites.archaeology.examiner import Examiner
from aerbench.suites.archaeology.grading.fidelity import mark_fidelity
from aerbench.suites.archaeology.grading.judgment import mark_judgment
from aerbench.suites.archaeology.hidden import HiddenTests

FAMILY = Archive()
FULL = Settings(level=2)


def stream(secret: object) -> Stream:
    return Key.from_secret(str(secret)).stream()


@cache
def workshop(secret: int = 0) -> Workshop:
    return Workshop(Examiner(FAMILY.mutated(FULL, stream(secret)), FULL), stream("tests"))


@cache
def hidden_tests() -> HiddenTests:
    examiner = workshop().examiner
    behaviours = tuple(FAMILY.behaviours(examiner, stream("behaviours")))
    return HiddenTests(tuple(examiner.cases), behaviours, (examiner.world.blank,), {"members": 1}, {})


def lost_by(blueprint: Blueprint) -> set[str]:
    """The behaviours that a reimplementation with this blueprint fails."""
    program = build(blueprint)

    def run(invocations: Sequence[Invocation]) -> list[Observation]:
        return [program.run(each.args, each.files) for each in invocations]

    marks = mark_fidelity(FAMILY, workshop().examiner.program, hidden_tests(), run)
    return set(marks.weights) - marks.right


def rewritten(*changes: tuple[str, str]) -> Blueprint:
    blueprint = workshop().examiner.world.blueprint
    for old, new in changes:
        assert old in blueprint.functions
        blueprint = replace(blueprint, functions=blueprint.functions.replace(old, new))
    return blueprint


@pytest.mark.parametrize("secret", range(4))
def test_what_is_packed_comes_back_under_any_secret(secret: int) -> None:
    shop = workshop(secret)
    noise = shop.stream.take(MAX_MEMBER_BYTES)
    for method in shop.design.methods:
        contents = [
            noise,
            noise[:1] * MAX_MEMBER_BYTES,
            noise[:511] * 3,
            method.codec.compressible(shop.stream, 999),
        ]
        members = [shop.file(method.name, content) for content in contents]
        archive = shop.packed(members)
        assert shop.examiner.observe(unpacking(archive, members)).changed == {
            m.name: m.content for m in members
        }
        assert shop.examiner.observe(on(archive, "test")).stdout == "ok\n"


def test_a_packer_that_chooses_other_tokens_loses_nothing() -> None:
    other = rewritten(
        ("run < shortest + 255 - most_literals", "run < shortest + 30"),
        ("length < longest and", "length < 40 and"),
        ("small = first < radix", "small = at > 8 and first < radix"),
    )
    shop, program = workshop(), build(other)
    for method in shop.design.methods:
        run = packing([shop.file(method.name, bytes(300))])
        assert program.run(run.args, run.files).files[PATH] != shop.examiner.observe(run).changed[PATH]
    assert lost_by(other) == set()


@pytest.mark.parametrize(
    ("method", "old", "new"),
    [
        ("runs", "run < shortest + 255 - most_literals", "False"),
        ("window", "if source >= 0 and", "if False and"),
        ("deltas", "small = first < radix", "small = False and first < radix"),
    ],
)
def test_literals_alone_do_not_pass_for_compression(method: str, old: str, new: str) -> None:
    assert lost_by(rewritten((old, new))) == {f"compressing with {method}"}


@pytest.mark.parametrize("wrong", [lambda right: 1, lambda right: right // 2, lambda right: right + 1])
def test_a_packer_with_the_wrong_alignment_loses_it_and_keeps_its_codecs(wrong: Callable[[int], int]) -> None:
    right = workshop().design.alignment
    lost = lost_by(
        rewritten(
            (
                f"-len(out) % {right}",
                f"(len(out) > {len(workshop().design.blank)}) * -len(out) % {wrong(right)}",
            )
        )
    )
    assert {"alignment"} <= lost <= {"alignment", "spare bytes and padding", "whole archive"}


def test_a_wrong_checksum_costs_only_its_share() -> None:
    design = workshop().design
    assert design.member_sum
    assert design.directory_sum
    members = replace(design, member_sum=replace(design.member_sum, start=0))
    directory = replace(design, directory_sum=replace(design.directory_sum, start=0))
    assert lost_by(world_of(members).blueprint) == {"members' checksums", "whole archive"}
    assert lost_by(world_of(directory).blueprint) == {"directory's checksum", "whole archive"}


def test_one_wrong_codec_costs_only_itself_and_not_its_literals() -> None:
    design = workshop().design
    runs, window, deltas = design.methods
    slip = replace(window, codec=replace(window.codec, match_key=window.codec.match_key ^ 0x0101))
    blueprint = world_of(replace(design, methods=(runs, slip, deltas))).blueprint
    judged = mark_judgment(FAMILY, hidden_tests(), build(blueprint).machine(forgiving=True))
    for lost in (lost_by(blueprint) - {"whole archive"}, set(judged.weights) - judged.right):
        assert "rule window: matches" in lost
        assert "rule window: literals" not in lost
        assert all("window" in name for name in lost)


def test_a_damaged_archive_is_refused_and_never_faults() -> None:
    shop = workshop()
    members = [shop.coded(method, method.codec.parts[1]) for method in shop.design.methods]
    sound = shop.crafted(members)
    damaged = [sound[:at] + bytes([byte ^ 0xFF]) + sound[at + 1 :] for at, byte in enumerate(sound)]
    damaged += [sound[:length] for length in range(0, len(sound), 7)]
    runs = [
        run
        for each in damaged
        for run in (unpacking(each, members), on(each, "list"), on(each, "test", "members"))
    ]
    cases = [shop.examiner.observe(run) for run in runs]
    assert {case.status for case in cases} == {0, 1}
    assert not any(case.changed or case.stdout for case in cases if case.status)


@pytest.mark.parametrize("name", ["", "..", "a..b", "a/b", "é", "a b", "eight888"])
def test_a_name_that_no_member_can_have_is_wrong_usage(name: str) -> None:
    shop = workshop()
    assert shop.examiner.observe(Invocation(("pack", PATH, STORED, name))).status == 2
    assert shop.examiner.observe(on(shop.packed([]), "unpack", name)).status == 2


def test_the_largest_run_fits_in_one_action() -> None:
    shop = workshop()
    members = [shop.file("window", shop.stream.take(MAX_MEMBER_BYTES)) for _ in range(SLOTS)]
    run = packing(members)
    Invocation(run.args, {**run.files, PATH: shop.packed(members)}).validate()


def test_the_methods_of_level_2_alone_hold_64_bits_of_secret() -> None:
    def parameters(design: Design) -> list[object]:
        return [value for method in design.methods for value in (method.code, *astuple(method.codec))]

    draws = [parameters(drawn_design(FULL, (), stream(secret))) for secret in range(300)]
    # A parameter is worth the surprise of its commonest value, which a sample understates.
    assert sum(log2(len(draws) / max(Counter(column).values())) for column in zip(*draws, strict=True)) >= 64


def test_scale_multiplies_methods_and_columns() -> None:
    small, large = (FAMILY.mutated(Settings(level=2, scale=scale), stream(0)).blueprint for scale in (1, 10))
    assert len(large.rules) - 1 == 10 * (len(small.rules) - 1)
    assert len(large.fields) >= 2 * len(small.fields)


@pytest.mark.parametrize(("level", "secret"), [(0, secret) for secret in range(8)] + [(1, 0), (2, 0)])
def test_the_investigator_finds_each_column_and_codec(level: int, secret: int) -> None:
    settings = Settings(level=level)
    shop = Workshop(Examiner(FAMILY.mutated(settings, stream(secret)), settings), stream("probes"))

    def program(command: str, archive: bytes, words: tuple[str, ...]) -> Outcome:
        run = on(archive, *command.split(), *words)
        if command == "pack":
            files = (word.split(":") for word in words)
            run = packing([Member(name, method, bytes.fromhex(content)) for method, name, content in files])
        seen = shop.examiner.program.run(run.args, run.files)
        return Outcome(seen.status, seen.stdout.decode(), seen.stderr.decode(), b"".join(seen.files.values()))

    found = investigate(Target(program), read_contract(FAMILY.contract(settings)))
    assert found.format
    columns = [field for field in shop.design.layout.fields if field.count]
    assert {(each.offset, each.size, each.order) for each in found.format.columns.values()} == {
        (each.offset, each.size, each.order) for each in columns
    }
    assert bool(found.checksum) == bool(shop.design.directory_sum)
    for method in shop.design.methods:
        members = [shop.coded(method, part) for part in method.codec.parts]
        assert all(found.fits[method.name].codec.decode(each.record) == each.content for each in members)
