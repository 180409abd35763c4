"""The commands in an agent's workspace: its programs or `tool`, and `evidence`, `budget` and `check`."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace

from aerbench.core.environment import Observation, Tool
from aerbench.core.errors import BudgetSpent
from aerbench.core.evidence import Experiment
from aerbench.core.invocation import RELAY, RELAYED_SCHEMA, SCHEMA, Invocation
from aerbench.core.ledger import to_json
from aerbench.core.protocols import Checked
from aerbench.core.sandbox import Request
from aerbench.core.session import Session

_AIDS = ("evidence", "budget")
_TOOL = "tool"
_TOOL_USAGE = (
    """Write ./tool NAME '{"name": "value"}', or name a file that holds the JSON. ./tool lists them."""
)
_MAX_REPLY_BYTES = 32 * 2**20


class _Misuse(Exception):
    pass


def command_names(tools: Sequence[Tool], *, check: bool = True) -> tuple[str, ...]:
    programs = [tool.name for tool in tools if tool.schema == SCHEMA]
    programs += [RELAY + tool.name for tool in tools if tool.schema == RELAYED_SCHEMA]
    return (*programs, *[_TOOL] * (len(programs) < len(tools)), *_AIDS, *["check"] * check)


@dataclass(frozen=True)
class Commands:
    session: Session
    check: Callable[[Sequence[int]], Checked]

    def __call__(self, request: Request) -> Observation:
        aids = {"evidence": self._evidence, "budget": self._budget, "check": self._check}
        try:
            if request.command in aids:
                return aids[request.command](request.args)
            if request.command.startswith(RELAY):
                return self._relay(request)
            return self._use(request) if request.command == _TOOL else self._act(request)
        except (BudgetSpent, _Misuse) as error:
            return Observation.refusal(f"{request.command.removeprefix(RELAY)}: {error}")

    def _act(self, request: Request) -> Observation:
        invocation = Invocation(request.args, request.files)
        try:
            invocation.validate()
        except ValueError as error:
            raise _Misuse(error) from None
        return self.session.call(request.command, invocation.arguments())

    def _relay(self, request: Request) -> Observation:
        """The call comes in a file, which gets the files that the run changed."""
        try:
            ((name, text),) = request.files.items()
            arguments = json.loads(text)
        except (ValueError, RecursionError):
            raise _Misuse("this command serves ./target. Run that.") from None
        seen = self.session.call(request.command.removeprefix(RELAY), arguments)
        return replace(
            seen, files={name: to_json({"changed": {path: data.hex() for path, data in seen.files.items()}})}
        )

    def _use(self, request: Request) -> Observation:
        match request.args:
            case () | ("-h" | "--help",):
                return Observation(b"".join(to_json(asdict(tool)) + b"\n" for tool in self.session.tools))
            case (name, *rest) if len(rest) <= 1:
                text = request.files.get(rest[0], rest[0]) if rest else "{}"
                try:
                    arguments = json.loads(text)
                except (ValueError, RecursionError) as error:
                    return self.session.refuse(f"tool: the arguments are not JSON ({error}). {_TOOL_USAGE}")
                seen = self.session.call(name, arguments)
                return replace(seen, stdout=seen.stdout and seen.stdout.removesuffix(b"\n") + b"\n")
        raise _Misuse(_TOOL_USAGE)

    def _evidence(self, args: Sequence[str]) -> Observation:
        evidence = self.session.evidence
        numbers = self._numbers(
            [arg for arg in args if arg != "--json"], "[--json] [NUMBER or FIRST-LAST]..."
        )
        describe = _as_json if "--json" in args else _in_full if numbers else _in_brief
        text = bytearray()
        for number in numbers or evidence.present:
            if len(text) > _MAX_REPLY_BYTES:
                more = f"evidence: too much at once. Go on with `./evidence {number}-{len(evidence)}`.\n"
                return Observation(bytes(text), more.encode(), status=1)
            text += describe(evidence.numbered(number)) + b"\n"
        return Observation(bytes(text))

    def _budget(self, args: Sequence[str]) -> Observation:
        if set(args) - {"--json"}:
            raise _Misuse("usage: ./budget [--json]")
        limits = asdict(self.session.meter.budget)
        rows = {
            name: {"used": used, "left": round(max(0, limits[name] - (used or 0)), 3)}
            for name, used in asdict(self.session.spent()).items()
            if limits.get(name) is not None
        }
        if args:
            return Observation(to_json(rows) + b"\n")
        lines = [
            f"{name}: none seen by the bench\n"
            if row["used"] is None
            else f"{name}: {row['used']:.0f} used, {row['left']:.0f} left\n"
            for name, row in rows.items()
        ]
        return Observation("".join(lines).encode())

    def _check(self, args: Sequence[str]) -> Observation:
        checked = self.check(self._numbers(args, "[NUMBER or FIRST-LAST]..."))
        self.session.charge_cpu(checked.cpu_seconds)
        return Observation(checked.text.encode(errors="backslashreplace"), status=int(not checked.passed))

    def _numbers(self, args: Sequence[str], usage: str) -> list[int]:
        count = len(self.session.evidence)
        numbers: dict[int, None] = {}
        for arg in args:
            first, dash, last = arg.partition("-")
            try:
                span = range(int(first), int(last if dash else first) + 1)
            except ValueError:
                raise _Misuse(f"it takes {usage}") from None
            if not span or span[0] < 1 or span[-1] > count:
                raise _Misuse(f"there is no experiment {arg[:40]}. You have made {count}.")
            numbers.update(dict.fromkeys(span))
        return list(numbers)


def _run_of(experiment: Experiment) -> Invocation | None:
    """None for a call of a typed tool."""
    try:
        return None if "stdin" in experiment.arguments else Invocation.parse(experiment.arguments)
    except ValueError:
        return None


def _in_brief(experiment: Experiment) -> bytes:
    args = experiment.arguments.get("args")
    words = map(str, args) if isinstance(args, list) else [to_json(experiment.arguments).decode()]
    command = " ".join([experiment.tool, *words])
    return f"{experiment.number}: {command} (status {experiment.observation.status})".encode()


def _in_full(experiment: Experiment) -> bytes:
    seen = experiment.observation
    lines = [
        f"{name} before: {data.hex()}" for name, data in (_run_of(experiment) or Invocation(())).files.items()
    ]
    lines += [f"{name} after:  {data.hex()}" for name, data in seen.files.items()]
    for stream, output in (("stdout", seen.stdout), ("stderr", seen.stderr)):
        lines += [f"{stream}: {line}" for line in output.decode(errors="backslashreplace").splitlines()]
    return _in_brief(experiment) + "".join(f"\n  {line}" for line in lines).encode()


def _as_json(experiment: Experiment) -> bytes:
    seen = experiment.observation
    return to_json(
        {
            "evidence": experiment.number,
            **(
                experiment.arguments
                if _run_of(experiment)
                else {"tool": experiment.tool, "arguments": experiment.arguments}
            ),
            "status": seen.status,
            "stdout": seen.stdout.decode(errors="backslashreplace"),
            "stderr": seen.stderr.decode(errors="backslashreplace"),
            "changed": {name: data.hex() for name, data in seen.files.items()},
        }
    )
