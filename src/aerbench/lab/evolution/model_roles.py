"""The proposer and the challenger as a model at a shell, each in a sandbox that holds its own split and no other."""

import json
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass
from pathlib import Path

from aerbench.agents.harness_files import agent_of
from aerbench.agents.harness_folders import LIMITS, Parts
from aerbench.agents.runtimes import HARNESSES, shipped
from aerbench.agents.runtimes.modules import MODULES
from aerbench.core.environment import Observation
from aerbench.core.errors import InputError
from aerbench.core.files import Files, into
from aerbench.core.ledger import to_json
from aerbench.core.model import ModelSpec, Purse
from aerbench.core.presentation import Written
from aerbench.core.sandbox import Sandbox, View
from aerbench.core.task import SUBMISSION
from aerbench.core.templates import render_from
from aerbench.lab.consulting import BUDGET, set_to_work
from aerbench.lab.evolution.results import Tried
from aerbench.lab.evolution.roles import KINDS, MOST_OFFERS, Arena, History, Offers, Proposal, Proposals
from aerbench.lab.evolution.traces import Trace
from aerbench.sandbox import open_sandbox
from aerbench.transforms.written.files import transform_in
from aerbench.transforms.written.firewall import CHECKS

_CHECK = "check"
_MOST_TRACE_BYTES = 8 * 2**20
"""Of one file."""


@dataclass(frozen=True)
class _Role:
    model: ModelSpec
    folder: Path
    """For its ledgers."""
    hidden: tuple[Path, ...]
    purse: Purse

    def _work(
        self, role: str, number: int, files: Files, check: Callable[[Sandbox], list[str]], **values: object
    ) -> Sandbox:
        """The caller closes the workspace."""
        brief = render_from(__package__, f"briefs/{role}.md.j2", budget=BUDGET, **values)
        workspace = open_sandbox(View(commands=(_CHECK,), hidden=self.hidden))
        try:
            workspace.write(files)
            workspace.expose(
                lambda _: Observation(
                    "".join(f"{line}\n" for line in check(workspace)).encode(errors="backslashreplace")
                )
            )
            set_to_work(
                self.model,
                brief,
                workspace,
                self.folder / str(number),
                {"role": role, "round": number},
                self.purse,
            )
        except BaseException:
            workspace.close()
            raise
        return workspace


class ModelProposer(_Role):
    def propose(self, history: History) -> Proposals:
        def check(workspace: Sandbox) -> list[str]:
            return [f"{each.kind}: {each.problem or 'it can be read'}" for each in _proposals(workspace)]

        files = {"tools.json": _pretty([asdict(tool) for tool in history.tools]), "choices.md": _choices()}
        files |= _transform_files(history.archive)
        for entry in history.entries:
            files |= into(f"harnesses/{entry.name}", entry.parts.files)
            files |= {
                f"traces/{entry.name}/{name}.jsonl": _lines(history.traces(entry.name, name))
                for name in entry.scores
            }
        with closing(self._work("proposer", history.round, files, check, history=history)) as workspace:
            return Proposals(tuple(_proposals(workspace)))


class ModelChallenger(_Role):
    def offer(self, arena: Arena) -> Offers:
        def check(workspace: Sandbox) -> list[str]:
            transforms, unread = _transforms(workspace)
            verdicts = [f"{each.name}: {arena.flaw(each) or 'it passes the firewall'}" for each in transforms]
            return [*verdicts, *(f"{each.transform}: {each.rejected}" for each in unread)] or [
                f"{SUBMISSION}/ holds no .py file"
            ]

        mine, theirs = arena.traces()
        files = {
            **into("harness", arena.harness),
            **into("original", arena.original),
            **_transform_files(arena.archive),
            **{f"examples/{number}.json": _pretty(each) for number, each in enumerate(arena.examples, 1)},
            "traces/harness.jsonl": _lines(mine),
            "traces/original.jsonl": _lines(theirs),
        }
        scores = [sum(trace.score for trace in traces) / len(traces) for traces in (mine, theirs)]
        values = {"arena": arena, "checks": CHECKS.values(), "scores": scores}
        with closing(self._work("challenger", arena.round, files, check, **values)) as workspace:
            transforms, unread = _transforms(workspace)
        searched = (
            f"{self.model.name} read the harness and its traces, "
            f"and wrote {len(transforms)} of a possible {MOST_OFFERS} transforms."
        )
        return Offers(tuple(transforms), searched, tuple(unread))


def _choices() -> bytes:
    loops = [f"- `{name}`: {shipped(name).summary}" for name in HARNESSES]
    modules = [
        f"- `{name}`: {(sys.modules[kind.__module__].__doc__ or '').partition(chr(10))[0]}"
        for name, kind in MODULES.items()
        if name not in ("guidance", "hooks")
    ]
    return "\n".join(["# Loops", *loops, "", "# Modules", *modules, ""]).encode()


def _proposals(workspace: Sandbox) -> list[Proposal]:
    proposals = []
    for kind in KINDS:
        tree = workspace.read(f"{SUBMISSION}/{kind}", LIMITS)
        try:
            if tree.problems:
                raise InputError(tree.problems[0])
            if not tree.files:
                raise InputError(f"{SUBMISSION}/{kind} is missing or empty. Copy a folder from harnesses/.")
            text = Parts.of_files(tree.files, f"{SUBMISSION}/{kind}").text
            agent_of(text, None)
            proposals.append(Proposal(kind, text))
        except InputError as error:
            proposals.append(Proposal(kind, None, str(error).encode(errors="replace").decode()))
    return proposals


def _transforms(workspace: Sandbox) -> tuple[list[Written], list[Tried]]:
    files = workspace.read(SUBMISSION, LIMITS).files
    transforms, unread = list[Written](), []
    for name in sorted(name for name in files if name.endswith(".py") and "/" not in name):
        plain = "".join(
            each if each.isascii() and (each.isalnum() or each == "_") else "-"
            for each in name.removesuffix(".py")[:60]
        )
        try:
            if len(transforms) == MOST_OFFERS or any(each.name == plain for each in transforms):
                raise InputError(
                    f"only the first {MOST_OFFERS} files count, and each needs a name of its own."
                )
            transforms.append(transform_in(f"{plain or 'unnamed'}.py", files[name]))
        except InputError as error:
            unread.append(Tried(plain, None, rejected=str(error)))
    return transforms, unread


def _transform_files(archive: Sequence[Written]) -> Mapping[str, bytes]:
    return {f"archive/{each.name}.py": each.code.encode() for each in archive}


def _pretty(value: object) -> bytes:
    return json.dumps(value, indent=1).encode()


def _lines(traces: Sequence[Trace]) -> bytes:
    text = bytearray()
    for trace in sorted(traces, key=lambda trace: trace.trial):
        if len(text) < _MOST_TRACE_BYTES:
            text += to_json(asdict(trace)) + b"\n"
    return bytes(text)
