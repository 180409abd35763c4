"""Puts the entries that stand into one unit, with the `load`, `store` and `apply` that run them."""

from collections import defaultdict
from collections.abc import Sequence

from aerbench.blueprint.entries import DATA, Checked
from aerbench.blueprint.library import Instance, Library
from aerbench.blueprint.model import Field, Rule
from aerbench.blueprint.tree import (
    Assign,
    Block,
    Call,
    Do,
    Entry,
    Function,
    Op,
    Return,
    Shared,
    Spend,
    Type,
    Unit,
)


def link(
    library: Library,
    function_names: Sequence[str],
    inputs: Sequence[Shared],
    fields: Sequence[tuple[Field, Shared, Checked]],
    rules: Sequence[tuple[Rule, Checked]],
) -> Unit:
    # Plain fields load first, so that a `decode` can use one as its key, whatever their order.
    by_codec = sorted(fields, key=lambda each: bool(each[0].decode))
    loaders = tuple(found.loader for _, _, found in by_codec if found.loader)
    storers = tuple(found.storer for _, _, found in fields if found.storer)
    storers += tuple(found.sealer for _, _, found in fields if found.sealer)
    entries = tuple(found.rule for _, found in rules if found.rule)
    defined = {
        (name, signature): found.function
        for name in function_names
        for signature, found in library.instances[name].items()
        if signature is not None and isinstance(found, Instance)
    }
    copy = Assign(DATA, Op("copy", (DATA,), Type.BYTES))
    functions = (
        *(entry.function for entry in (*loaders, *storers, *entries)),
        Function("load", (DATA,), _in_turn(loaders)),
        Function("store", (DATA,), (copy, *_in_turn(storers), Return(DATA)), Type.BYTES),
        *_appliers(library, rules),
        *defined.values(),
    )
    shared = (*(each for _, each, _ in fields), *inputs)
    return Unit(shared, entries, loaders, storers, functions, defined.get(("main", ())))


def _appliers(library: Library, rules: Sequence[tuple[Rule, Checked]]) -> list[Function]:
    by_command = defaultdict(list)
    for rule, found in rules:
        if found.rule:
            by_command[rule.command.encode(errors="surrogatepass")].append(found.rule)
    return [Function(name, (), _in_turn(by_command[command])) for command, name in library.commands.items()]


def _in_turn(entries: Sequence[Entry]) -> Block:
    functions = [entry.function for entry in entries]
    calls = [Do(Call(function.name, function.parameters, function.result)) for function in functions]
    return (Spend(1 + sum(entry.cost for entry in entries)), *calls)
