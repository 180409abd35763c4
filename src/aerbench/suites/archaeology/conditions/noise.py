"""Noise: what real programs print and leave about, and which means nothing."""

import re
from dataclasses import replace

from aerbench.core.environment import REFUSED, Arguments, Environment, Observation
from aerbench.core.files import Files
from aerbench.core.keys import Stream

_LINE = re.compile(rb"\A\[took \d+ ms; sky \w+; visitors \d+\]\n")
_SKIES = ("clear", "hazy", "grey", "stormy")
_SKY_CHANGES = 0.1
_LITTER = ("samples/thumbs.db", "samples/index.cache", "window.cfg", "scores.old", "sound.drv")


class Noisy:
    """Puts a line before each run's output. It follows only the number of runs, so it replays and tells nothing."""

    def __init__(self, inner: Environment, stream: Stream) -> None:
        self.tools = inner.tools
        self._inner, self._stream = inner, stream
        self._sky, self._visitors = stream.choice(_SKIES), stream.between(0, 40)

    def call(self, name: str, arguments: Arguments) -> Observation:
        seen, stream = self._inner.call(name, arguments), self._stream
        if seen.status == REFUSED:
            return seen
        self._sky = stream.choice(_SKIES) if stream.chance(_SKY_CHANGES) else self._sky
        self._visitors = abs(self._visitors + stream.between(-2, 2))
        line = f"[took {stream.between(3, 60)} ms; sky {self._sky}; visitors {self._visitors}]\n"
        return replace(seen, stdout=line.encode() + seen.stdout)

    def next_episode(self) -> None:
        self._inner.next_episode()

    def close(self) -> None:
        self._inner.close()


def quiet(seen: Observation) -> Observation:
    return replace(seen, stdout=_LINE.sub(b"", seen.stdout))


def litter(stream: Stream) -> Files:
    return {name: stream.take(stream.between(16, 96)) for name in stream.sample(_LITTER, 3)}
