"""Writes the findings as `semantic_spec.yaml`."""

from collections.abc import Iterator, Sequence
from textwrap import indent

from ..entries import entry, section
from ..fields import Field
from .findings import Findings, Procedure

_SURE = 0.98
_UNFINISHED = 0.95
_CONTRADICTED = 0.4
"""About how often such rules prove right, under budgets that cut the inquiry short."""


def specification(findings: Findings, procedures: Sequence[Procedure]) -> str:
    checksum = findings.game.envelope.checksum if findings.game else None
    fields = [*findings.fields, *([checksum.field] if checksum else [])]
    scratch = (entry({"name": name, "start": 0}) for name in findings.scratch)
    text = section("fields", [*map(_field, fields), *scratch])
    text += section("rules", [rule for procedure in procedures for rule in _rules(procedure, findings)])
    return text + (f"functions: |\n{indent(checksum.definition(), '  ')}" if checksum else "")


def _field(field: Field) -> str:
    items: dict[str, object] = {"name": field.name, "offset": field.offset, "size": field.size}
    if field.size > 1:
        items["order"] = field.order
    if field.signed:
        items["signed"] = True
    if field.bit is not None:
        items["bits"] = [field.bit, field.bit]
    if field.key:
        items |= {"decode": f"raw ^ {field.key:#x}", "encode": f"value ^ {field.key:#x}"}
    if field.bias:
        items |= {"decode": f"raw - {field.bias}", "encode": f"value + {field.bias}"}
    if field.role == "checksum":
        items["encode"] = "checksum_of(data)"
    if field.label:
        items["shown_as"] = field.label
    return entry(items | {"role": field.role, "confidence": _SURE, "evidence": sorted(set(field.evidence))})


def _rules(procedure: Procedure, findings: Findings) -> Iterator[str]:
    word = findings.game.interface.word if findings.game else ""
    for number, rule in enumerate(procedure.rules, 1):
        doubted = any(effect.name in procedure.doubtful for effect in rule.effects)
        yield entry(
            {
                "name": f"{procedure.command}_{number}",
                "command": procedure.command,
                "when": rule.condition.text("", findings.flags, word),
                "do": "; ".join(effect.text("") for effect in rule.effects),
                "confidence": _CONTRADICTED if doubted else _UNFINISHED if findings.stopped else _SURE,
                "evidence": rule.evidence,
            }
        )
