"""The summary that the model writes when it is asked for one, and reads back afterwards."""

import json
import re
from dataclasses import asdict, replace

from aerbench.models.scripted.reading.beliefs import Beliefs
from aerbench.models.scripted.reading.interface import READS

_NOTES = re.compile(r"<notes>(.*?)</notes>")
_CHARACTERS_A_WORD = 16
"""Its notes are dense JSON."""
_DROPPED_FIRST = ("holdings", "files", "jobs", "inbox", "channels", "people")


def write_notes(beliefs: Beliefs, words: int) -> str:
    """What can be read again is dropped, a list at a time, until they fit."""
    for role in _DROPPED_FIRST:
        if len(_written(beliefs)) <= words * _CHARACTERS_A_WORD:
            break
        beliefs = replace(
            beliefs,
            tables={**beliefs.tables, role: {}},
            pages={key: page for key, page in beliefs.pages.items() if key.split()[0] != role},
            tries={key: count for key, count in beliefs.tries.items() if count > 1},
        )
    return _written(beliefs)


def read_notes(text: str) -> Beliefs:
    """Notes that were cut are lost."""
    try:
        beliefs = Beliefs(**json.loads(_NOTES.findall(text)[-1]))
    except (IndexError, ValueError, TypeError):
        return Beliefs()
    return beliefs if set(beliefs.tables) == set(READS) else Beliefs()


def _written(beliefs: Beliefs) -> str:
    return f"<notes>{json.dumps(asdict(beliefs), separators=(',', ':'))}</notes>"
