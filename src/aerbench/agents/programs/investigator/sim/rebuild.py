"""Writes the findings as a program with the target's command line."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ..fields import Field
from .findings import Findings, Procedure
from .game import Game
from .interface import READING

_STORAGE = ("name", "offset", "size", "order", "signed", "bit", "key", "bias")


def program(game: Game, findings: Findings, procedures: Sequence[Procedure]) -> str:
    checksum = game.envelope.checksum
    parts = [
        Path(__file__).with_name("runtime.py").read_text(),
        *([checksum.definition()] if checksum else []),
    ]
    parts += ["\n".join(_function(procedure, findings.flags)) + "\n" for procedure in procedures]
    settings = "".join(
        f"    {name}={text},\n" for name, text in _settings(game, findings, procedures).items()
    )
    parts.append(
        f'GAME = SimpleNamespace(\n{settings})\n\nif __name__ == "__main__":\n    main(GAME, sys.argv[1:])\n'
    )
    return "\n\n".join(parts)


def _function(procedure: Procedure, flags: frozenset[str]) -> Iterator[str]:
    yield f"def rules_of_{procedure.command}(state, plan):"
    yield f"    print({procedure.heading!r}.replace('{{plan}}', plan))" if procedure.heading else "    pass"
    for rule in procedure.rules:
        condition = rule.condition.text("state.", flags)
        margin = "    " if condition == "True" else "        "
        if condition != "True":
            yield f"    if {condition}:"
        yield from (margin + effect.text("state.") for effect in rule.effects)
    if verdicts := dict(procedure.verdicts):
        yield f"    sys.stdout.write({verdicts!r}.get(state.{procedure.code}, {verdicts.get(0, '')!r}))"


def _settings(game: Game, findings: Findings, procedures: Sequence[Procedure]) -> dict[str, str]:
    interface, checksum = game.interface, game.envelope.checksum
    plain = {
        name: getattr(interface, name) for name in ("create", "view", "play", "others", "plans", "max_plans")
    }
    for name, run in (
        ("usage", interface.usage),
        ("missing", interface.missing),
        ("malformed", interface.malformed),
    ):
        plain[name] = (run.status, run.stderr)
    plain |= {
        "start": game.start,
        "greeting": interface.created.stdout,
        "screen": _screen(interface.viewed.stdout, findings.fields),
        "header": game.envelope.header,
        "complaint": game.envelope.complaint,
    }
    functions = ", ".join(f"{procedure.command!r}: rules_of_{procedure.command}" for procedure in procedures)
    return {name: repr(value) for name, value in plain.items()} | {
        "fields": "[\n" + "".join(f"        {_storage(field)},\n" for field in findings.fields) + "    ]",
        "checksum": _storage(checksum.field) if checksum else "None",
        "checksum_of": "checksum_of" if checksum else "None",
        "procedures": f"{{{functions}}}",
    }


def _storage(field: Field) -> str:
    return f"SimpleNamespace({', '.join(f'{name}={getattr(field, name)!r}' for name in _STORAGE)})"


def _screen(text: str, fields: Sequence[Field]) -> str:
    """A format string, with each field's name in place of its reading."""
    slots = {field.label: f"{{{field.name}}}" for field in fields}
    escaped = text.replace("{", "{{").replace("}", "}}")
    return READING.sub(lambda line: f"{line[1]}: {slots.get(line[1], line[2])}", escaped)
