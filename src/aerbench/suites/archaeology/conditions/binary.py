"""The binary of T2 and T3: the target's code, with constants that aren't the target's."""

from collections.abc import Iterator
from dataclasses import replace

from aerbench.blueprint import Blueprint, Program, build
from aerbench.core.keys import Stream
from aerbench.sandbox.compiler import compile_c

BINARY = "binary/program"
_INVENTED = range(2, 100)


def stale_binary(truth: Blueprint, base: Blueprint, stream: Stream) -> bytes:
    starts = {field.name: field.start for field in base.fields}
    # Where sealed state starts is as much an answer as a rule's constant, and it isn't in the table.
    fields = tuple(
        field if field.offset is not None else replace(field, start=starts.get(field.name, 0))
        for field in truth.fields
    )
    program = build(replace(truth, fields=fields))
    return compile_c(program.to_c(list(stale_constants(program, build(base), stream))))


def stale_constants(truth: Program, base: Program, stream: Stream) -> Iterator[int]:
    """The base's, where it has the rule with as many constants. Otherwise each is drawn, and is never the true one."""
    known = dict(base.constants_by_rule)
    for name, constants in truth.constants_by_rule:
        if len(known.get(name, ())) == len(constants):
            yield from known.get(name, ())
        else:
            yield from (stream.choice([n for n in _INVENTED if n != true]) for true in constants)
