"""What tests are made of: inputs, files and words, all from what the agent is given or from upstream's data."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from importlib.resources import files

import yaml

from aerbench.lab.forge.bench import Bench
from aerbench.lab.forge.repository import is_aside
from aerbench.suites.programs.cases import Test
from aerbench.suites.programs.edits import language_of

NUMBERS = ("0", "1", "2", "3", "5", "8", "20", "40", "100", "-1", "1000", "2.5")
_PIECE_BYTES = 600
_PIECES_OF_A_FILE = 12
_MOST_FILE_BYTES = 40_000
_MOST_FILES = 300
_TOKEN = re.compile(rb"\w{1,20}|[^\w\s]{1,6}|\s{1,5}")
_SCRIPTS = (".sh", ".py", ".bash", ".pl", ".cmake", ".am", ".in")


class Material:
    def __init__(self, bench: Bench, seeds: Sequence[Test]) -> None:
        data = {
            path: contents
            for path, contents in bench.source.items()
            if (is_aside(path) or "data/" in path) and not path.endswith(_SCRIPTS)
        }
        # Code comes last: it is usually a test's own, and only now and then the program's input.
        ranked = sorted(
            {**bench.build.installed, **data}.items(), key=lambda pair: bool(language_of(pair[0]))
        )
        data = dict(ranked[:_MOST_FILES])
        self.usual: list[bytes] = [
            text.encode() for text in yaml.safe_load((files(__package__) / "inputs.yaml").read_bytes())
        ]
        self.files = [
            (posixpath.basename(path), contents)
            for path, contents in data.items()
            if 0 < len(contents) <= _MOST_FILE_BYTES
        ]
        own = [*bench.manual.samples(), *(each for test in seeds for each in test.inputs), *data.values()]
        self.inputs = list(dict.fromkeys([*self.usual, *(piece for each in own for piece in _pieces(each))]))
        installed = (posixpath.basename(path) for path in bench.build.installed)
        self.names = list(
            dict.fromkeys(name for path in installed for name in (posixpath.splitext(path)[0], path))
        )
        self.args = list(dict.fromkeys(arg for test in seeds for arg in test.args)) or ["word"]
        tokens = (
            token for text in (*self.inputs, bench.manual.text.encode()) for token in _TOKEN.findall(text)
        )
        self.tokens = list(dict.fromkeys(tokens))
        self.marks = [token for token in self.tokens if not token[:1].isalnum()]


def _pieces(data: bytes) -> Iterator[bytes]:
    """It whole if it is short, and otherwise a few runs of its lines, from all over it."""
    if len(data) <= 3 * _PIECE_BYTES:
        yield from filter(None, [data])
        return
    for at in range(0, len(data), max(_PIECE_BYTES, len(data) // _PIECES_OF_A_FILE)):
        start = data.rfind(b"\n", max(0, at - _PIECE_BYTES), at) + 1 or at
        yield data[start : data.rfind(b"\n", at, at + _PIECE_BYTES) + 1 or at + _PIECE_BYTES]
