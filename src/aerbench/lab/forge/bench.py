"""A built program, with all that the stages ask of it. It remembers each answer."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePosixPath

from aerbench.core.files import Files, Tree
from aerbench.lab.forge.choices import Choices
from aerbench.lab.forge.coverage import TRACE_FILE, Blocks, Trace, traced_flavour
from aerbench.lab.forge.draft import Draft
from aerbench.lab.forge.manual import Manual
from aerbench.lab.forge.repository import code_of, is_aside, literals_of
from aerbench.suites.programs.adversaries import HELP_FLAGS
from aerbench.suites.programs.cases import Command, Outcome, Test
from aerbench.suites.programs.halves import Program, Stage
from aerbench.suites.programs.running import Runner, Setting
from aerbench.suites.programs.submission import Submission
from aerbench.suites.programs.workshop import Workshop

QUICK = Setting(seconds=1)
"""The gold must be five times as quick as a submission may be."""
_TRACING = Setting(seconds=2, environment={"AER_TRACE": TRACE_FILE})


class NoCoverage(Exception):
    """Its message is the evidence."""


@dataclass(frozen=True)
class Traced:
    outcome: Outcome | None
    trace: Trace


class Bench:
    def __init__(self, draft: Draft, choices: Choices) -> None:
        assert draft.build
        assert draft.recipe
        self.source, self.docs, self.build, self.recipe = (
            draft.source,
            draft.docs or {},
            draft.build,
            draft.recipe,
        )
        self.choices = choices
        self.name = PurePosixPath(self.recipe.executable).name
        self.stage = Stage(Program(self.name), self.build.installed)
        self._stack = ExitStack()
        self.gold = self._stack.enter_context(Runner.of_binary(self.build.gold, self.stage))
        self._expected: dict[str, Outcome | None] = {}
        self._traced: dict[str, Traced] = {}
        self._upstream: dict[tuple[str, ...], Submission] = {}
        self.steady: set[str] = set()
        """The digests of the tests that have proved so."""
        self.rivals: dict[tuple[str, str], tuple[bool, bool]] = {}
        """By an installed program and a test's digest, whether it printed the same, and whether it stalled."""

    def close(self) -> None:
        self._stack.close()

    def read(self, docs: Files) -> None:
        """Takes in docs that may have changed."""
        if docs is not self.docs:
            self.docs = docs
            for derived in ("manual", "program"):
                vars(self).pop(derived, None)

    def upstream(self, stage: Stage) -> Submission:
        """The source, built as a submission is."""
        if (key := stage.program.equivalents) not in self._upstream:
            self._upstream[key] = Submission(Tree(self.recipe.submission(self.source)), stage, ())
        return self._upstream[key]

    def expected(self, tests: Sequence[Test]) -> list[Outcome | None]:
        new = {test.digest: test for test in tests if test.digest not in self._expected}
        self._expected.update(zip(new, self.gold.run(list(new.values()), QUICK), strict=True))
        return [self._expected[test.digest] for test in tests]

    def traced(self, tests: Sequence[Test]) -> list[Traced]:
        new = {test.digest: test for test in tests if test.digest not in self._traced}
        self._traced.update(zip(new, self.trace(list(new.values())), strict=True))
        return [self._traced[test.digest] for test in tests]

    def trace(self, tests: Sequence[Test], seconds: float = _TRACING.seconds) -> list[Traced]:
        """Remembers nothing, for a search that tries a hundred thousand."""
        found = []
        for outcome in self._tracer.run(tests, replace(_TRACING, seconds=seconds)):
            written = dict(outcome.written) if outcome else {}
            trace = self.blocks.trace(written.pop(TRACE_FILE, b""))
            found.append(Traced(outcome and replace(outcome, written=written), trace))
        return found

    @cached_property
    def helps(self) -> dict[str, Outcome]:
        """What it says to each flag that may ask for help or for its version."""
        seen = self.expected([Test((Command((flag,)),)) for flag in HELP_FLAGS])
        return {
            flag: outcome
            for flag, outcome in zip(HELP_FLAGS, seen, strict=True)
            if outcome and outcome.output
        }

    @cached_property
    def manual(self) -> Manual:
        return Manual(self.name, self.docs, [outcome.output for outcome in self.helps.values()])

    @cached_property
    def literals(self) -> set[bytes]:
        return literals_of(self.source)

    @cached_property
    def program(self) -> Program:
        return Program(self.name, variables=self.manual.variables(self.literals))

    @cached_property
    def workshop(self) -> Workshop:
        """With the coverage build."""
        shop = self._stack.enter_context(closing(Workshop(self.source, self.recipe, traced_flavour())))
        if (result := shop.build(self.choices.build_seconds)).status:
            raise NoCoverage(f"The build with coverage fails: {result.build_error or result.stopped}.")
        return shop

    @cached_property
    def blocks(self) -> Blocks:
        code = code_of(self.source).keys()
        blocks = Blocks(self.workshop, {path for path in code if not is_aside(path)})
        blocks = blocks if blocks.lines else Blocks(self.workshop, code)
        if not blocks.lines:
            raise NoCoverage(
                "None of its code was compiled with coverage. The build must call cc, c++ or rustc by name."
            )
        return blocks

    @cached_property
    def traced_binary(self) -> bytes:
        return self.workshop.product() or b""

    @cached_property
    def _tracer(self) -> Runner:
        return self._stack.enter_context(Runner.of_binary(self.traced_binary, self.stage))
