"""Hands in the specification, the record of evidence and unknowns, the rebuilt program and a report."""

import inspect
from collections.abc import Iterator
from pathlib import Path
from textwrap import indent

from ..entries import entry, section
from ..fields import Field
from ..record import Record, read_manual
from .comparison import compared
from .inquiry import Findings
from .packer import decoders
from .packer.format import Codec, Format

_HERE = Path(__file__).parent
_SURE = 0.98


def hand_in(findings: Findings, actions: int, folder: Path) -> None:
    report = "# Report\n\n" + "".join(f"- {line}\n" for line in _report(findings, actions))
    files = {"report.md": report}
    if findings.format:
        files["semantic_spec.yaml"] = _specification(findings, findings.format)
        files["reimplementation/main.py"] = _program(findings)
        for module in (_HERE.parent / "fields.py", *_HERE.glob("packer/*.py")):
            files[f"reimplementation/rebuilt/{module.relative_to(_HERE.parent)}"] = module.read_text()
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    _record(findings).write(folder)
    print(report, end="")


def _record(findings: Findings) -> Record:
    unsolved = [method for method in findings.contract.methods if method not in ("stored", *findings.fits)]
    record = Record(questions=[f"How does `{method}` pack a member?" for method in unsolved])
    record.commands += ["unpack"] if unsolved or not findings.format else []
    if findings.format:
        record.hypotheses += compared(read_manual(), findings, findings.format)
    return record


def _specification(findings: Findings, form: Format) -> str:
    checksum, array = findings.checksum, {"count": findings.contract.slots, "stride": form.entry}
    fields = [_field(form.members), *(_field(column) | array for column in form.columns.values())]
    fields += [_field(checksum.field) | {"encode": "checksum_of(data)"}] if checksum else []
    kinds = sorted({fit.codec.kind for fit in findings.fits.values()})
    functions = [inspect.getsource(getattr(decoders, f"decode_{kind}")) for kind in kinds]
    functions += [checksum.definition()] if checksum else []
    return (
        section("fields", [*map(entry, fields), entry({"name": "method", "start": -1})])
        + section(
            "rules",
            [entry(rule | {"command": "unpack", "confidence": _SURE}) for rule in _rules(findings, form)],
        )
        + ("functions: |\n" + indent("\n".join(functions), "  ") if functions else "")
    )


def _field(field: Field) -> dict[str, object]:
    items: dict[str, object] = {
        key: getattr(field, key) for key in ("name", "offset", "size", "order", "role")
    }
    if field.key or field.bias:
        items["decode"] = f"raw ^ {field.key:#x}" if field.key else f"raw - {field.bias}"
    return items | {"confidence": _SURE, "evidence": field.evidence}


def _rules(findings: Findings, form: Format) -> Iterator[dict[str, object]]:
    locate = (_HERE / "locate.txt").read_text().format(names=form.names, entry=form.entry)
    yield {"name": "locate", "do": locate, "evidence": form.columns["offsets"].evidence}
    for method, fit in findings.fits.items():
        call = f"decode_{fit.codec.kind}(content, {', '.join(map(str, fit.codec.parameters))})"
        when = f"method == {form.codes[method]}"
        yield {"name": method, "when": when, "do": f"content = {call}", "evidence": fit.evidence}


def _program(findings: Findings) -> str:
    checksum, template = findings.checksum, (_HERE / "main.txt").read_text()
    return template.format(
        definition=checksum.definition() if checksum else "",
        contract=findings.contract,
        format=findings.format,
        codecs={"stored": Codec("stored")} | {method: fit.codec for method, fit in findings.fits.items()},
        checksum=f"({checksum.field!r}, checksum_of)" if checksum else None,
    )


def _report(findings: Findings, actions: int) -> Iterator[str]:
    yield f"Used {actions} actions."
    if form := findings.format:
        yield f"Entries have {form.entry} bytes and {len(form.columns)} columns; records align to {form.alignment}."
    for method in findings.contract.methods:
        if fit := findings.fits.get(method):
            yield f"`{method}`: {fit.codec.kind} with the parameters {fit.codec.parameters}."
        elif method != "stored":
            yield f"`{method}`: not worked out."
    if findings.stopped:
        yield f"Stopped early: {findings.stopped}."
