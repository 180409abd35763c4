"""Hands in the specification, the record of evidence and unknowns, the rebuilt machine and a report."""

from collections.abc import Sequence
from pathlib import Path
from textwrap import indent

from ..checksum import Checksum
from ..entries import entry, section
from ..record import Record, read_manual
from .bench import Bench
from .comparison import compared
from .encoding import MASKS
from .fitting import Rule
from .inquiry import Findings
from .runtime import Variable

_SURE = 0.98


def draft(findings: Findings, folder: Path) -> None:
    (folder / "reimplementation").mkdir(parents=True, exist_ok=True)
    if bench := findings.bench:
        (folder / "semantic_spec.yaml").write_text(_specification(bench, findings.rules))


def hand_in(findings: Findings, actions: int, folder: Path) -> None:
    draft(findings, folder)
    _record(findings).write(folder)
    if bench := findings.bench:
        (folder / "reimplementation/main.py").write_text(_program(bench, findings))
    report = _report(findings, actions)
    (folder / "report.md").write_text(report)
    print(report, end="")


def _record(findings: Findings) -> Record:
    record = Record(questions=[f"What does opcode {op} do?" for op in findings.unexplained])
    record.commands += ["step"] if findings.unexplained or findings.stopped else []
    if bench := findings.bench:
        record.hypotheses += compared(read_manual(), bench, findings.idle)
        unexplained = bench.unexplained.to_bytes(len(bench.start), "little")
        record.offsets += [at for at, bits in enumerate(unexplained) if bits == 0xFF and record.commands]
    return record


def _checksum_variable(checksum: Checksum) -> Variable:
    field = checksum.field
    return Variable(field.name, field.offset, order=field.order, role=field.role, evidence=field.evidence)


def _specification(bench: Bench, rules: Sequence[Rule]) -> str:
    checksum = bench.envelope.checksum
    variables = [*bench.variables, *([_checksum_variable(checksum)] if checksum else [])]
    operands = [entry({"name": part, "start": 0}) for part in MASKS]
    return (
        section("fields", [*map(_field, variables), *operands])
        + section("rules", [entry(vars(rule) | {"command": "step", "confidence": _SURE}) for rule in rules])
        + (f"functions: |\n{indent(checksum.definition(), '  ')}" if checksum else "")
    )


def _field(variable: Variable) -> str:
    items: dict[str, object] = {"name": variable.name, "offset": variable.offset, "role": variable.role}
    if variable.size > 1:
        items |= {"size": variable.size, "order": variable.order}
    elif variable.width < 8:
        items["bits"] = [variable.low, variable.low + variable.width - 1]
    if variable.items:
        items |= {"count": variable.items, "stride": variable.stride}
    if variable.key:
        items |= {"decode": f"raw ^ {variable.key:#x}", "encode": f"value ^ {variable.key:#x}"}
    if variable.bias:
        items |= {"decode": f"(raw - {variable.bias}) & {variable.top}", "encode": f"value + {variable.bias}"}
    if variable.role == "checksum":
        items["encode"] = "checksum_of(data)"
    if variable.label:
        items["shown_as"] = variable.label
    return entry(items | {"confidence": _SURE, "evidence": variable.evidence})


def _program(bench: Bench, findings: Findings) -> str:
    checksum = bench.envelope.checksum
    step = "".join(f"if {rule.when}:\n{indent(rule.do, '    ')}\n" for rule in findings.rules)
    settings = {
        "start": repr(bench.start),
        "header": repr(bench.envelope.header),
        "title": repr(findings.title),
        "variables": "[\n" + "".join(f"        {variable!r},\n" for variable in bench.variables) + "    ]",
        "checksum": repr(checksum and _checksum_variable(checksum)),
        "checksum_of": "checksum_of" if checksum else "None",
        "step": f'"""\n{step}"""',
    }
    arguments = "".join(f"    {name}={text},\n" for name, text in settings.items())
    parts = [
        Path(__file__).with_name("runtime.py").read_text(),
        *([checksum.definition()] if checksum else []),
        f"MACHINE = SimpleNamespace(\n{arguments})\n",
        'if __name__ == "__main__":\n    main(MACHINE, sys.argv[1:])\n',
    ]
    return "\n\n".join(parts)


def _report(findings: Findings, actions: int) -> str:
    variables = findings.bench.variables if findings.bench else []
    shown = sum(bool(variable.label) for variable in variables)
    lines = [
        f"Used {actions} actions. Found {shown} visible and {len(variables) - shown} hidden fields.",
        f"Explained {sum(rule.when.startswith('op ') for rule in findings.rules)} opcodes.",
    ]
    if findings.unexplained:
        lines.append(f"No hypothesis fits opcodes {', '.join(map(str, findings.unexplained))}.")
    if findings.stopped:
        lines.append(f"Stopped early: {findings.stopped}.")
    return "# Report\n\n" + "".join(f"- {line}\n" for line in lines)
