"""Hidden tests of writing archives. Where many are right, the target reads what the submission wrote."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from aerbench.suites.archaeology.archive.design import SLOTS, STORED, Method
from aerbench.suites.archaeology.archive.unpack_tests import exact
from aerbench.suites.archaeology.archive.workshop import PATH, Member, Workshop, on, packing
from aerbench.suites.archaeology.hidden import ALL_BITS, ALL_LINES, Behaviour, Check, Kind

SLACK_PERCENT = 25
"""How much longer than the target's an archive of compressible files may be."""
_COMPRESSIBLE_BYTES = 600


def pack_behaviours(shop: Workshop) -> Iterator[Behaviour]:
    for method in shop.design.methods:
        yield from _method(shop, method)
    yield _whole(shop)
    yield from _stored(shop)
    if shop.design.alignment > 1:
        yield _alignment(shop)
    if shop.design.member_sum:
        yield _member_sums(shop)
    if shop.design.directory_sum:
        yield _directory_sum(shop)


def _read_back(shop: Workshop, case: int, kind: Kind, *words: str) -> Check:
    """The target runs this command on the archive that the case wrote."""
    archive = shop.examiner.cases[case].changed[PATH]
    bits = dict.fromkeys(words[1:], ALL_BITS)
    return Check(case, kind, bits, ALL_LINES, then=shop.examiner.record(on(archive, *words)))


def _round_trip(shop: Workshop, members: Sequence[Member], kind: Kind) -> tuple[Check, Check]:
    """The listing shows that each member has the method that was asked for."""
    case, names = shop.examiner.record(packing(members)), [member.name for member in members]
    return _read_back(shop, case, kind, "unpack", *names), _read_back(shop, case, kind, "list")


def _method(shop: Workshop, method: Method) -> Iterator[Behaviour]:
    stream, codec = shop.stream, method.codec
    awkward = [b"", stream.take(1), stream.take(270), stream.take(1) * 300 + codec.compressible(stream, 60)]
    checks = _round_trip(shop, [shop.file(method.name, content) for content in awkward], "boundary")
    yield Behaviour(f"packing {method.name}", 2, checks)
    file = shop.file(method.name, codec.compressible(stream, _COMPRESSIBLE_BYTES))
    unpacked, listed = _round_trip(shop, [file], "seen_like")
    bound = len(shop.examiner.cases[unpacked.case].changed[PATH]) * (100 + SLACK_PERCENT) // 100
    yield Behaviour(f"compressing with {method.name}", 2, (replace(unpacked, at_most=bound), listed))


def _whole(shop: Workshop) -> Behaviour:
    unpacked, listed = _round_trip(shop, shop.assorted(), "whole_trace")
    tested = _read_back(shop, unpacked.case, "whole_trace", "test")
    checks = (unpacked, listed, tested)
    own = [Check(check.then or 0, "whole_trace", check.bits, ALL_LINES) for check in checks]
    return Behaviour("whole archive", 2, (*checks, *own))


def _stored(shop: Workshop) -> Iterator[Behaviour]:
    """There is one right archive of stored members. Each field that has a behaviour of its own is left to that."""
    examiner, design = shop.examiner, shop.design
    yield Behaviour(
        "packing stored", 2, _round_trip(shop, [shop.stored(size) for size in (300, 0, 7)], "seen_like")
    )
    alone = [examiner.record(packing([shop.stored(size)])) for size in (0, 1, 37, 290)]
    for decoy in design.decoys:
        bits = {PATH: examiner.masks[decoy.name]}
        yield Behaviour(decoy.name, 0.5, tuple(Check(case, "mutation", bits) for case in alone))
    apart = sum(
        examiner.masks.get(name, 0) for name in ("checksum", "sums", *(d.name for d in design.decoys))
    )
    cases = [examiner.record(packing([shop.stored() for _ in range(count)])) for count in (0, SLOTS)]
    checks = tuple(Check(case, "combination", {PATH: ~apart}, ALL_LINES) for case in cases)
    yield Behaviour("spare bytes and padding", 1, checks)


def _alignment(shop: Workshop) -> Behaviour:
    """Each record ends just past a boundary, where every smaller alignment would put the next one wrongly."""
    step = shop.design.alignment
    members = [shop.stored(step * turn + 1) for turn in range(SLOTS)]
    written = _read_back(shop, shop.examiner.record(packing(members)), "boundary", "test", "alignment")
    archives = [shop.crafted(members[:1], {"offsets": change}) for change in (0, 1, step // 2, step)]
    archives.append(shop.crafted(members, {"offsets": 1}, slot=SLOTS - 1))
    read = [exact(shop, on(archive, "test", "alignment"), "boundary") for archive in archives]
    return Behaviour("alignment", 2, (written, *read))


def _member_sums(shop: Workshop) -> Behaviour:
    members = [shop.file(STORED, shop.stream.take(size)) for size in (0, 1, 300, 23)]
    case = shop.examiner.record(packing(members))
    sound = shop.examiner.cases[case].changed[PATH]
    archives = (sound, sound[:-1] + bytes([sound[-1] ^ 1]))
    read = [exact(shop, on(archive, "test", "members"), "mutation") for archive in archives]
    read.append(exact(shop, on(archives[1], "test"), "negative_control"))
    return Behaviour("members' checksums", 3, (_read_back(shop, case, "mutation", "test", "members"), *read))


def _directory_sum(shop: Workshop) -> Behaviour:
    archives = [shop.crafted([shop.stored() for _ in range(count)]) for count in (1, SLOTS)]
    damaged = bytearray(archives[0])
    damaged[shop.design.layout.names] ^= 0x40
    read = [exact(shop, on(each, "test", "directory"), "mutation") for each in (*archives, bytes(damaged))]
    spoilt = int.from_bytes(sound := shop.packed([shop.stored()]), "little") ^ shop.examiner.masks["checksum"]
    read.append(exact(shop, on(spoilt.to_bytes(len(sound), "little"), "test"), "negative_control"))
    written = Check(shop.examiner.record(packing([shop.stored(), shop.stored()])), "mutation", signed=True)
    return Behaviour("directory's checksum", 3, (*read, written))
