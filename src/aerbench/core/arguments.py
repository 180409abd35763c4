"""Checks that a call's arguments can be written to a ledger and read back the same."""

import json

from aerbench.core.json_text import is_deeper
from aerbench.core.ledger import to_json

MAX_NESTING = 32
"""Far deeper arguments could be written to a ledger and never read back."""


class BrokenArguments(ValueError):
    """Its message is for the agent."""


def encode_arguments(arguments: object) -> bytes:
    try:
        encoded = to_json(arguments)
        # The ledger writes `?` for a lone surrogate, and replay would then make another call.
        if b"?" in encoded:
            json.dumps(arguments, ensure_ascii=False).encode()
    except UnicodeEncodeError:
        raise BrokenArguments("the arguments hold a lone surrogate, which isn't valid Unicode.") from None
    except (TypeError, ValueError, RecursionError):
        raise BrokenArguments("the arguments are not JSON.") from None
    if encoded.count(b"[") + encoded.count(b"{") > MAX_NESTING and is_deeper(arguments, MAX_NESTING):
        raise BrokenArguments(f"the arguments are nested more than {MAX_NESTING} deep.")
    if not isinstance(arguments, dict):
        raise BrokenArguments("the arguments must be a JSON object.")
    return encoded
