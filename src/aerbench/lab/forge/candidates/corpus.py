"""The candidates so far, and the code that they reach."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from aerbench.lab.forge.bench import Bench, Traced
from aerbench.lab.forge.coverage import Trace
from aerbench.lab.forge.vetting.linter import plain_fault
from aerbench.suites.programs.cases import Command, Test

_SECONDS = 0.4
_ROOM = 900
"""For tests that reach no new block, and only take another path or give another answer."""
_PER_PATH = 4
_TRIMS = 4
_SHORT_BYTES = 60


class Corpus:
    def __init__(self, bench: Bench, seeds: Sequence[Test]) -> None:
        self._bench = bench
        self.seen: Trace = 0
        self.found: list[Test] = []
        self.fruitful: list[Test] = []
        """Each reached a block that no earlier test did."""
        self.outputs: list[bytes] = []
        """Of those. One program's output is often its own input, as when it packs and unpacks."""
        self._paths: Counter[Trace] = Counter()
        self._answers: set[int] = set()
        self._spare = 0
        for test, traced in zip(seeds, bench.traced(seeds), strict=True):
            if self._is_usable(test, traced):
                self._note(test, traced)

    def offer(self, tests: Sequence[Test], *, spare: int) -> list[Traced]:
        """Keeps each that reaches something new, and at most `spare` of the others."""
        results = self._bench.trace(tests, _SECONDS)
        for test, traced in zip(tests, results, strict=True):
            if not self._is_usable(test, traced):
                continue
            if traced.trace & ~self.seen:
                trimmed, traced = self._trimmed(test, traced)
                # Where the gold differs, the search has found undefined behaviour.
                if self._bench.expected([trimmed]) == [traced.outcome]:
                    self._keep(trimmed, traced)
            elif spare and self._spare < _ROOM and self._is_different(traced):
                spare, self._spare = spare - 1, self._spare + 1
                self._keep(test, traced)
        return results

    def _is_usable(self, test: Test, traced: Traced) -> bool:
        """A test that will be thrown out mustn't hide a block from one that won't."""
        return not plain_fault(test, traced.outcome, self._bench) and all(
            map(self._bench.manual.tells_of, test.args)
        )

    def _is_different(self, traced: Traced) -> bool:
        assert traced.outcome
        return self._paths[traced.trace] < _PER_PATH and hash(traced.outcome.output) not in self._answers

    def _keep(self, test: Test, traced: Traced) -> None:
        self.found.append(test)
        self._note(test, traced)

    def _note(self, test: Test, traced: Traced) -> None:
        assert traced.outcome
        if traced.trace & ~self.seen:
            self.fruitful.append(test)
            self.outputs += filter(
                None, (traced.outcome.replies[-1].stdout, *traced.outcome.written.values())
            )
        self.seen |= traced.trace
        self._paths[traced.trace] += 1
        self._answers.add(hash(traced.outcome.output))

    def _trimmed(self, test: Test, traced: Traced) -> tuple[Test, Traced]:
        """A smaller test that reaches the same new blocks tests fewer things at once."""
        news = traced.trace & ~self.seen
        for _ in range(_TRIMS if test.origin == "search" else 0):
            smaller = sorted(_smaller(test), key=lambda each: each.size)
            pairs = zip(smaller, self._bench.trace(smaller, _SECONDS), strict=True)
            better = next(
                ((t, seen) for t, seen in pairs if not news & ~seen.trace and self._is_usable(t, seen)), None
            )
            if not better:
                break
            test, traced = better
        return test, traced


def _smaller(test: Test) -> Iterator[Test]:
    *earlier, last = test.commands

    def with_last(command: Command) -> Test:
        return replace(test, commands=(*earlier, command))

    if earlier:
        yield from (replace(test, commands=some) for some in (tuple(earlier), test.commands[1:], (last,)))
    for name in [name for name, data in test.files.items() if len(data) > _SHORT_BYTES][:1]:
        data = test.files[name]
        for half in (data[: len(data) // 2], data[len(data) // 2 :]):
            yield replace(test, files={**test.files, name: half})
    for at in range(min(len(last.args), 8)):
        yield with_last(replace(last, args=last.args[:at] + last.args[at + 1 :]))
    for name in list(test.files)[:3]:
        yield replace(test, files={other: data for other, data in test.files.items() if other != name})
    if size := len(last.stdin):
        for start, end in {
            (0, 0),
            (0, size // 2),
            (size // 2, size),
            (size // 4, size),
            (0, 3 * size // 4),
        } - {(0, size)}:
            yield with_last(replace(last, stdin=last.stdin[start:end]))
    if last.env:
        yield with_last(replace(last, env={}))
