"""Turns a run that tells a near miss from the truth into a check that notices it, and as little else as can be."""

from collections.abc import Collection

from aerbench.suites.archaeology.examiner import Examiner
from aerbench.suites.archaeology.hidden import ALL_BITS, Case, Check, same_bits


def killer(
    examiner: Examiner, number: int, subject: str | None, wrong: Case, concerned: Collection[str]
) -> Check:
    """`wrong` is the near miss's run of the case. `concerned` are the fields that its mistake writes directly."""
    right = examiner.cases[number]
    bits = {}
    for name in sorted(right.changed.keys() | wrong.changed.keys()):
        one, other = right.after(name), wrong.after(name)
        if one != other:
            alike = name == subject and one is not None and other is not None and len(one) == len(other)
            files = one or b"", other or b"", right.before.get(name, b"")
            bits[name] = _fields_apart(examiner, *files, concerned) if alike else ALL_BITS
    if any(bits.values()):
        return Check(number, "mutation", {name: mask for name, mask in bits.items() if mask})
    lines = [case.stdout.splitlines() for case in (right, wrong)]
    topics = set(lines[0]) ^ set(lines[1]) or {
        line for pair in zip(*lines, strict=False) if len(set(pair)) > 1 for line in pair
    }
    if lines[0] != lines[1]:
        return Check(number, "mutation", topics=tuple(sorted(topics)) or ("",))
    return Check(number, "mutation", signed=bool(bits))


def _fields_apart(
    examiner: Examiner, one: bytes, other: bytes, before: bytes, concerned: Collection[str]
) -> int:
    """The bits of the concerned fields that differ; failing those, the differing bits themselves.

    Those that the truth leaves alone will do, as they rest on no other rule.
    """
    apart = (int.from_bytes(one, "little") ^ int.from_bytes(other, "little")) & examiner.world.content_mask
    masks = [examiner.masks[name] for name in concerned if examiner.masks.get(name, 0) & apart]
    return sum(mask for mask in masks if same_bits(one, before, mask)) or sum(masks) or apart
