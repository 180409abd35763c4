"""Mutation guided by coverage: tests that reached new code are changed, in the hope of more."""

import posixpath
import random
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from aerbench.lab.forge.bench import Bench
from aerbench.lab.forge.candidates.corpus import Corpus
from aerbench.lab.forge.candidates.material import NUMBERS, Material
from aerbench.lab.forge.candidates.rewriting import Rewriter
from aerbench.suites.programs.archives import clashing
from aerbench.suites.programs.cases import Command, Test

_BATCH = 100
_SECONDS_A_RUN = 0.0015
"""A slow program gets fewer runs, and not more time."""
_LEAST_SECONDS = 20
_LEAST_PATIENCE = 3000
_MOST_BYTES = 60_000
_MOST_ARGS = 16
_MOST_COMMANDS = 3
_COST_OF_A_STALL = 300


def search(bench: Bench, material: Material, corpus: Corpus, runs: int, seed: int) -> None:
    """It also ends once it has gone as long without news as it took to find the last."""
    changer, uses = _Changer(bench, material, corpus, random.Random(seed)), Counter[str]()
    deadline, last_news = time.monotonic() + max(_LEAST_SECONDS, runs * _SECONDS_A_RUN), 0
    for done in range(0, runs, _BATCH):
        if time.monotonic() > deadline or done > 2 * last_news + _LEAST_PATIENCE:
            return
        pool, before = corpus.fruitful or [Test((Command(),))], corpus.seen
        parents = [
            min(changer.draw.choices(pool, k=2), key=lambda test: uses[test.digest]) for _ in range(_BATCH)
        ]
        results = corpus.offer(
            [changer.changed(parent) for parent in parents], spare=10 if done < 2000 else 1
        )
        for parent, traced in zip(parents, results, strict=True):
            uses[parent.digest] += 1 if traced.outcome else _COST_OF_A_STALL
        last_news = done if corpus.seen != before else last_news


class _Changer:
    def __init__(self, bench: Bench, material: Material, corpus: Corpus, draw: random.Random) -> None:
        self.draw = draw
        self._manual, self._variables = bench.manual, bench.program.variables
        self._material, self._corpus, self._expected = material, corpus, bench.expected
        self._rewrite = Rewriter(material, draw)
        self._values = {option: self._manual.values_near(option) or ["1"] for option in self._manual.options}
        ways: dict[Callable[[Test], Test], int] = {
            self._rewrite_input: 10,
            self._new_input: 2,
            self._add_option: 5 * bool(self._values),
            self._change_arg: 5,
            self._add_arg: 2,
            self._drop_arg: 1,
            self._cross: 3,
            self._add_file: 2,
            self._follow: 1,
            self._set_variable: bool(self._variables),
        }
        self._ways, self._weights = list(ways), list(ways.values())

    def changed(self, parent: Test) -> Test:
        test = parent
        for way in self.draw.choices(self._ways, self._weights, k=self.draw.choice((1, 1, 2, 3))):
            other = way(test)
            fits = other.size <= _MOST_BYTES and len(other.commands[-1].args) <= max(
                _MOST_ARGS, len(parent.args)
            )
            test = other if fits and not clashing(other.files) else test
        return replace(test, origin="search")

    def _rewrite_input(self, test: Test) -> Test:
        stdin = test.commands[-1].stdin
        if test.files and (not stdin or self.draw.random() < 0.6):
            name = self.draw.choice(list(test.files))
            return replace(test, files={**test.files, name: self._rewrite(test.files[name])})
        return _with_last(test, stdin=self._rewrite(stdin)) if stdin else self._change_arg(test)

    def _new_input(self, test: Test) -> Test:
        if test.files and self.draw.random() < 0.5:
            return replace(test, files={**test.files, self.draw.choice(list(test.files)): self._input()})
        return _with_last(test, stdin=self._input())

    def _add_option(self, test: Test) -> Test:
        option = self.draw.choice(self._manual.options)
        value = self._value(option)
        joined = f"{option}={value}" if len(option) > 2 else option + value * (not value[:1].isalpha())
        return self._inserted(test, *self.draw.choice([(option,), (option,), (option, value), (joined,)]))

    def _change_arg(self, test: Test) -> Test:
        """An option's own name is left alone, or the search would come upon undocumented ones."""
        args = list(test.commands[-1].args)
        places = [at for at, arg in enumerate(args) if not arg.startswith("-") or arg[1:2].isdigit()]
        if not places:
            return self._add_arg(test)
        at = self.draw.choice(places)
        rewritten = self._rewrite(args[at].encode())[:400].decode(errors="ignore").replace("\0", "")
        args[at] = rewritten if self.draw.random() < 0.6 else self._value(args[at - 1])
        return _with_last(test, args=tuple(args))

    def _add_arg(self, test: Test) -> Test:
        words = self.draw.choice(
            [self._material.args, self._material.args, self._manual.words or NUMBERS, ("-", "--", "")]
        )
        return self._inserted(test, self.draw.choice(words))

    def _drop_arg(self, test: Test) -> Test:
        args, at = test.commands[-1].args, self.draw.randrange(len(test.commands[-1].args) + 1)
        return _with_last(test, args=args[:at] + args[at + 1 :])

    def _cross(self, test: Test) -> Test:
        other = self.draw.choice(self._corpus.fruitful or [test])
        args = other.commands[-1].args
        if self.draw.random() < 0.5:
            test = _with_last(test, args=args)
        else:
            test = self._inserted(test, *args[: self.draw.randint(1, 4)])
        return replace(test, files={**other.files, **test.files})

    def _add_file(self, test: Test) -> Test:
        draw, files = self.draw, self._material.files
        name, data = draw.choice(files) if files and draw.random() < 0.7 else ("input.txt", self._input())
        test = replace(test, files={**test.files, name: data})
        path = draw.choice([name, name, f"./{name}", f"./{posixpath.splitext(name)[0]}"])
        if self._values and draw.random() < 0.5:
            return self._inserted(test, draw.choice(self._manual.options), path)
        return _with_last(test, args=(*test.commands[-1].args, path))

    def _follow(self, test: Test) -> Test:
        """A second command in the same folder, which may read what the first wrote."""
        other = self.draw.choice(self._corpus.fruitful or [test])
        (outcome,) = self._expected([test]) if test.files else (None,)
        if len(test.commands) == _MOST_COMMANDS or not (outcome and outcome.written):
            return self._new_input(test)
        args = tuple(
            self.draw.choice(list(outcome.written)) if arg in other.files else arg
            for arg in other.commands[-1].args
        )
        return Test((*test.commands, replace(other.commands[-1], args=args)), {**other.files, **test.files})

    def _set_variable(self, test: Test) -> Test:
        name = self.draw.choice(self._variables)
        return _with_last(
            test, env={name: self.draw.choice([".", *NUMBERS, *self._manual.values_near(name)[:10]])}
        )

    def _input(self) -> bytes:
        return self.draw.choice(
            self.draw.choice([self._material.inputs] * 3 + [self._corpus.outputs or [b""]])
        )[:8000]

    def _value(self, option: str) -> str:
        near = self._values.get(option, self._material.args)
        return self.draw.choice(
            self.draw.choice([NUMBERS, near, self._material.names or near, self._material.args])
        )

    def _inserted(self, test: Test, *words: str) -> Test:
        args = test.commands[-1].args
        at = self.draw.choice([0, 0, len(args), self.draw.randint(0, len(args))])
        return _with_last(test, args=(*args[:at], *words, *args[at:]))


def _with_last(test: Test, **changes: object) -> Test:
    return replace(test, commands=(*test.commands[:-1], replace(test.commands[-1], **changes)))  # type: ignore[arg-type]
