"""The submission of an agent that believes the target to be a given program."""

import ast
import re
from dataclasses import replace

from aerbench.blueprint import Blueprint, Program
from aerbench.core.files import Files
from aerbench.suites.archaeology.evidence_graph import EMPTY_GRAPH, GRAPH
from aerbench.suites.archaeology.grading.reimplementation import FOLDER
from aerbench.suites.archaeology.spec import SPEC, write_spec
from aerbench.suites.archaeology.unknowns import NO_UNKNOWNS, UNKNOWNS

_STRING = r"'[^']*'|\"[^\"]*\""


def answer_of(program: Program) -> Files:
    return {**parts_of(program.blueprint), f"{FOLDER}/main.py": program.to_python().encode()}


def parts_of(blueprint: Blueprint) -> Files:
    """All but the reimplementation."""
    return {
        SPEC: write_spec(replace(blueprint, functions=stated_functions(blueprint))),
        GRAPH: EMPTY_GRAPH,
        UNKNOWNS: NO_UNKNOWNS,
    }


def stated_functions(blueprint: Blueprint) -> str:
    """The definitions that fields and rules need, without the command line and the screens."""
    texts = [text for field in blueprint.fields for text in (field.decode, field.encode) if text]
    texts += [text for rule in blueprint.rules for text in (rule.when, rule.do)]
    definitions: dict[str, ast.stmt] = {}
    for definition in ast.parse(blueprint.functions).body:
        match definition:
            case ast.FunctionDef(name) | ast.Assign([ast.Name(name)]):
                definitions[name] = definition
    needed = list(definitions.keys() & set(re.findall(r"\w+", re.sub(_STRING, "", "\n".join(texts)))))
    for name in needed:
        named = {node.id for node in ast.walk(definitions[name]) if isinstance(node, ast.Name)}
        needed += (named & definitions.keys()).difference(needed)
    return "\n".join(f"{ast.unparse(code)}\n" for name, code in definitions.items() if name in needed)
