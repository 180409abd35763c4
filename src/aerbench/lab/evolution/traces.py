"""What a harness did on a task, as a proposer or a challenger may read it. It has the score and never the answer."""

from collections.abc import Sequence
from dataclasses import dataclass

from aerbench.agents.talking.showing import escaped, shortened
from aerbench.core.environment import Arguments
from aerbench.core.evidence import experiment_of
from aerbench.core.ledger import Event
from aerbench.lab.evolution.evaluator import Evaluator, Split
from aerbench.lab.evolution.terms import Contender, Protocol

SHOWN = "shown"
_MOST_CHARACTERS = 8000
_MOST_STEPS = 200


@dataclass(frozen=True)
class Step:
    tool: str
    """Or `model`, a reply; `shown`, what the model got in place of a tool's output; `bash`, a shell command."""
    arguments: Arguments
    result: str


@dataclass(frozen=True)
class Trace:
    task: str
    trial: int
    brief: str
    score: float
    outcome: str
    error: str | None
    steps: tuple[Step, ...]


def traces_of(evaluator: Evaluator, split: Split, contender: Contender, protocol: Protocol) -> list[Trace]:
    """It runs those that are missing."""
    evaluator.scores(split, [contender], [protocol])
    traces = []
    for job in evaluator.jobs(split, contender, protocol):
        episode, events = evaluator.folder.episode(job.id)
        score = evaluator.folder.scores[job.id]
        traces.append(
            Trace(
                episode.task, job.trial, job.brief(0), score, episode.outcome, episode.error, _steps(events)
            )
        )
    return traces


def _steps(events: Sequence[Event]) -> tuple[Step, ...]:
    steps: list[tuple[str, Arguments, str]] = []
    told = 0
    for event in events:
        if event["kind"] == "action":
            call = experiment_of(event)
            seen = call.observation.stdout + call.observation.stderr
            steps.append((call.tool, call.arguments, seen.decode(errors="replace")))
        elif event["kind"] == "shell":
            steps.append(("bash", {"command": event["command"]}, str(event["stdout"])))
        elif event["kind"] == "model" and isinstance(reply := event.get("reply"), dict):
            outputs = tuple(escaped(seen.encode()) for *_, seen in steps[told:])
            results = [
                each.get("text", "") for each in event.get("messages", ()) if each.get("role") == "tool"
            ]
            steps += [
                (SHOWN, {}, text)
                for text in results
                if text.rpartition("\n")[0] not in outputs and not text.startswith("[error")
            ]
            calls = [f"{call['name']} {call['arguments']}" for call in reply.get("calls", ())]
            steps.append(("model", {"calls": calls}, reply.get("text", "")))
            told = len(steps)
    return tuple(
        Step(tool, given, shortened(seen, _MOST_CHARACTERS)) for tool, given, seen in steps[-_MOST_STEPS:]
    )
