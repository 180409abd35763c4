"""What a program's docs and its own help tell: options, their values, variables and examples."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import groupby

from aerbench.core.files import Files

_ROFF = (
    (r"\\f(\[\w*\]|\(..|.)|\\[&%|^c]|^\.[A-Za-z]{1,3}\b ?", ""),
    (r"\\(\(dq|\[dq\]|\[[lr]q\])", '"'),
    (r"\\(\(aq|\[aq\]|\[[oc]q\])", "'"),
    (r"\\\[at\]", "@"),
    (r"\\\[rs\]|\\e", r"\\"),
    (r"\\([- ])", r"\1"),
)
_OPTION = re.compile(r"(?<![\w-])--?[A-Za-z0-9?][\w-]{0,40}")
_CLUSTER = re.compile(r"\[\s*-([A-Za-z0-9]{2,})\s*\]")
_WORD = re.compile(r"[\w][\w.+-]*\w|\w")
_NUMBER = re.compile(r"-[\d.]")
_VARIABLE = re.compile(r"\b[A-Z][A-Z0-9_]{2,}\b")
_NOT_ITS_OWN = re.compile(
    r"(LD|LC|AER|GLIBC|MALLOC|GCONV)_.*|.*PATH|HOME|USER|LOGNAME|LANG(UAGE)?|TZ(DIR)?|PWD|SHELL"
)
_NEAR_CHARACTERS = 400
_MOST_OPTIONS = 200


_WRITES_A_FILE = re.compile(r"(printf|echo|seq) .*>")


class Manual:
    def __init__(self, name: str, docs: Files, helps: Sequence[bytes]) -> None:
        self._name = name
        self._pages = [
            _plain(data.decode(errors="replace").replace("\r\n", "\n")) for data in (*helps, *docs.values())
        ]
        self.text = "\n".join(self._pages)

    @cached_property
    def options(self) -> list[str]:
        """Those of its own help come first."""
        letters = (f"-{letter}" for cluster in _CLUSTER.findall(self.text) for letter in cluster)
        return list(dict.fromkeys([*letters, *_OPTION.findall(self.text)]))[:_MOST_OPTIONS]

    @cached_property
    def words(self) -> list[str]:
        return list(dict.fromkeys(_WORD.findall(self.text)))

    def values_near(self, option: str) -> list[str]:
        """The words that follow its first mentions, among which are the values that it takes."""
        mentions = list(re.finditer(rf"(?<![\w-]){re.escape(option)}(?![\w-])", self.text))[:4]
        near = (self.text[found.end() : found.end() + _NEAR_CHARACTERS] for found in mentions)
        return list(dict.fromkeys(word for text in near for word in _WORD.findall(text)))

    def tells_of(self, arg: str) -> bool:
        """False for an option that it doesn't name."""
        if not arg.startswith("-") or not _OPTION.match(arg) or _NUMBER.match(arg):
            return True
        name = arg.partition("=")[0]
        return name in self._named or (not arg.startswith("--") and arg[:2] in self._named)

    @cached_property
    def _named(self) -> set[str]:
        return {*self.options, *_OPTION.findall(self.text)}

    def variables(self, literals: Collection[bytes]) -> tuple[str, ...]:
        """Those that the source holds as strings too."""
        named = (name for name in dict.fromkeys(_VARIABLE.findall(self.text)) if name.encode() in literals)
        is_told = re.compile(r"environment|variable|export|\benv\b", re.IGNORECASE)
        return tuple(
            name
            for name in named
            if not _NOT_ITS_OWN.fullmatch(name)
            and ("_" in name or is_told.search(" ".join(self.values_near(name)[:20])))
        )

    def examples(self) -> Iterator[list[str]]:
        """Runs of shell lines in which the program is used. The lines of one run share a folder."""
        calls = re.compile(rf"(^|[|;(`&]\s*|=\S*\s+)(\S*/)?{re.escape(self._name)}(\s|$)")
        for page in self._pages:
            for block in re.split(r"\n\s*\n|```.*", page.replace("\\\n", " ")):
                lines = [line.strip() for line in block.split("\n")]
                prompted = [found[1] for line in lines if (found := re.match(r"(?:\w*[$%]|>) +(.*)", line))]
                if any(map(calls.search, prompted)):
                    yield prompted
                else:
                    runs = groupby(lines, lambda line: bool(calls.search(line) or _WRITES_A_FILE.match(line)))
                    yield from (run for run in (list(run) for _, run in runs) if any(map(calls.search, run)))
            yield from ([span] for span in re.findall(r"`([^`\n]+)`", page) if calls.search(span))

    def samples(self) -> list[bytes]:
        """Its blocks of code, which are often the program's input."""
        blocks = re.findall(r"```.*\n((?:.*\n)*?)```|\n\n((?:(?: {4}|\t).*\n)+)", self.text)
        return [(fenced or re.sub(r"(?m)^( {4}|\t)", "", indented)).encode() for fenced, indented in blocks]


def _plain(text: str) -> str:
    if re.search(r"^\.(TH|Dd) ", text, re.MULTILINE):
        text = re.sub(r"\bFl ", "-", text)
        for pattern, replacement in _ROFF:
            text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
    return text
