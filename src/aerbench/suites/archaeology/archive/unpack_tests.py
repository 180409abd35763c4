"""Hidden tests of reading archives. A specification is judged on those that unpack."""

from collections.abc import Iterator
from dataclasses import replace

from aerbench.core.invocation import Invocation
from aerbench.suites.archaeology.archive.codecs.window import Window
from aerbench.suites.archaeology.archive.design import MAX_MEMBER_BYTES, SLOTS, Method
from aerbench.suites.archaeology.archive.workshop import PATH, Member, Workshop, on, packing, unpacking
from aerbench.suites.archaeology.hidden import ALL_BITS, ALL_LINES, Behaviour, Check, Kind, rule_behaviour

_RECORDS = 3
"""For each part of a decoder."""
_KINDS: dict[str, Kind] = {"longest": "boundary", "farthest": "boundary", "widest": "boundary"}


def unpack_behaviours(shop: Workshop) -> Iterator[Behaviour]:
    for rule, method in zip(shop.examiner.world.own_rules[1:], shop.design.methods, strict=True):
        for part in method.codec.parts:
            kind = _KINDS.get(part.split()[0], "mutation")
            members = [shop.coded(method, part) for _ in range(1 if kind == "boundary" else _RECORDS)]
            yield rule_behaviour(rule, 1, (exact(shop, shop.unpacking(members), kind),), part)
        files = [shop.file(method.name, method.codec.compressible(shop.stream, 120) + shop.stream.take(9))]
        seen = exact(shop, unpacking(shop.packed(files), files), "seen_like")
        yield rule_behaviour(rule, 1, (seen,), "as packed")
        yield _damaged_records(shop, method)
    yield from _stored(shop)
    yield _listing(shop)
    yield _refusals(shop)


def exact(shop: Workshop, run: Invocation, kind: Kind) -> Check:
    """Every line must match, and every file that the run names."""
    return Check(shop.examiner.record(run), kind, dict.fromkeys(run.args[1:], ALL_BITS), ALL_LINES)


def _stored(shop: Workshop) -> Iterator[Behaviour]:
    sizes = [shop.stored(size) for size in (0, MAX_MEMBER_BYTES, 1, 256)]
    yield Behaviour("stored members", 2, (exact(shop, shop.unpacking(sizes), "boundary"),), judged=True)
    # One name begins another, and the same members come out however the directory orders them.
    names = ("note", "notes.t", "n", "Note")
    members = [replace(shop.stored(), name=name) for name in names]
    runs = [unpacking(shop.crafted(order), members[:3]) for order in (members, members[::-1])]
    # An entry that isn't in use is no member, whatever its name.
    twins = [members[0], replace(members[1], name=members[0].name)]
    runs.append(unpacking(shop.examiner.edited(shop.crafted(twins), {"members": 1}), twins[:1]))
    yield Behaviour(
        "finding a member", 2, tuple(exact(shop, run, "metamorphic") for run in runs), judged=True
    )


def _listing(shop: Workshop) -> Behaviour:
    archives = [shop.crafted(shop.assorted()), shop.crafted([shop.stored(700)]), shop.crafted([])]
    return Behaviour("listing", 2, tuple(exact(shop, on(each, "list"), "combination") for each in archives))


def _damaged_records(shop: Workshop, method: Method) -> Behaviour:
    """A sound twin stands beside them, so that refusing everything earns nothing."""
    sound, codec = shop.coded(method, "literals"), method.codec
    broken = [replace(sound, record=sound.record[:-1]), replace(sound, content=sound.content + b"?")]
    if isinstance(codec, Window):
        too_far = codec.encoded([1, 2, (3, codec.shortest)])
        broken.append(replace(sound, content=bytes(2 + codec.shortest), record=too_far))
    checks = [exact(shop, shop.unpacking([member]), "negative_control") for member in (sound, *broken)]
    for part in ((), ("members",)):
        checks.append(exact(shop, on(shop.crafted(broken[:1]), "test", *part), "negative_control"))
    return Behaviour(f"damaged {method.name} records", 0.5, tuple(checks))


def _refusals(shop: Workshop) -> Behaviour:
    first, second = members = [shop.stored(), shop.stored()]
    sound, header = shop.crafted(members), shop.examiner.world.header
    known = {shop.design.stored_code, *(method.code for method in shop.design.methods)}
    unknown = shop.stream.choice(sorted(set(range(256)) - known)) - shop.design.stored_code
    runs = [
        unpacking(sound, members),
        on(sound, "unpack", first.name, "absent"),
        unpacking(shop.crafted(members, {"offsets": 4000}), [second, first]),
        on(shop.crafted(members, {"methods": unknown}), "list"),
        on(b"?" + sound[1:], "list"),
        on(sound[: header - 1] + bytes([sound[header - 1] ^ 1]) + sound[header:], "list"),
        on(sound[: header + 1], "list"),
        Invocation(("list", PATH)),
        packing([Member(first.name, "squash", first.content)]),
        packing([shop.stored(MAX_MEMBER_BYTES + 1)]),
        packing([shop.stored(1) for _ in range(SLOTS + 1)]),
    ]
    return Behaviour("refusals", 1, tuple(exact(shop, run, "negative_control") for run in runs))
