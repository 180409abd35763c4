"""What P2 adds: an offset table and a save editor, both for the version that the manual describes."""

from dataclasses import replace

from aerbench.blueprint import Blueprint
from aerbench.core.files import Files
from aerbench.suites.archaeology.answers import stated_functions
from aerbench.suites.archaeology.templates import render


def community_files(known: Blueprint) -> Files:
    fields = sorted((f for f in known.fields if f.offset is not None), key=lambda field: field.offsets[0])
    functions = stated_functions(replace(known, rules=()))
    return {
        f"community/{name}": render(f"conditions/{name}.j2", fields=fields, functions=functions).encode()
        for name in ("offsets.md", "editor.py")
    }
