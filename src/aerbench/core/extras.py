"""Packages that only some commands need."""

from importlib.util import find_spec

from aerbench.core.errors import InputError

_MODULES = {
    "cluster": "distributed",
    "inspect": "inspect_ai",
    "mcp": "mcp",
    "parquet": "pyarrow",
    "verifiers": "verifiers",
}


def require_extra(extra: str, purpose: str) -> None:
    """Imports nothing, so it is quick."""
    if find_spec(_MODULES[extra]) is None:
        raise InputError(
            f"{purpose} needs the extra `{extra}`. In aerbench's folder, run: pip install '.[{extra}]'"
        )
