"""Reads `unknowns.yaml`: what the agent says that it didn't settle."""

from dataclasses import dataclass

import yaml

from aerbench.core.files import Files
from aerbench.suites.archaeology.part_reader import PartReader, plain

UNKNOWNS = "unknowns.yaml"
NO_UNKNOWNS = b"bytes: []\ncommands: []\nquestions: []\n"


@dataclass(frozen=True)
class Unknowns:
    offsets: frozenset[int]
    commands: frozenset[str]
    questions: tuple[str, ...]
    problems: tuple[str, ...]


def read_unknowns(submission: Files) -> Unknowns:
    """Never raises: what can't be read is left out and named in `problems`."""
    reader = PartReader(UNKNOWNS)
    sections = reader.sections(submission, ("bytes", "commands", "questions"), may_be_empty=True)
    offsets = reader.numbers(plain(sections.get("bytes")), "`bytes`")
    commands = [text.strip().lower() for text in _texts(reader, sections.get("commands"), "command")]
    questions = _texts(reader, sections.get("questions"), "question")
    return Unknowns(frozenset(offsets), frozenset(commands), tuple(questions), tuple(reader.problems))


def _texts(reader: PartReader, section: yaml.Node | None, word: str) -> list[str]:
    texts = []
    for node in section.value if isinstance(section, yaml.SequenceNode) else filter(None, [section]):
        match plain(node):
            case str(text):
                texts.append(text)
            # YAML takes a sentence with a colon in it for a mapping.
            case dict(parts) if word == "question":
                texts.append("; ".join(f"{key}: {value}" for key, value in parts.items()))
            case _:
                reader.note(f"a {word} must be a line of text", node)
    return texts
