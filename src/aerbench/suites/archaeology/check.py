"""`./check`: a submission against the agent's own experiments. Nothing private reaches this module."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from aerbench.blueprint import Field, Machine
from aerbench.core.environment import Observation
from aerbench.core.evidence import Evidence, Experiment
from aerbench.core.files import Files
from aerbench.core.invocation import Invocation
from aerbench.core.protocols import Checked, Checking
from aerbench.core.scores import shortened
from aerbench.suites.archaeology.conditions.noise import quiet
from aerbench.suites.archaeology.evidence_graph import GRAPH, EvidenceGraph, read_graph
from aerbench.suites.archaeology.family import Family
from aerbench.suites.archaeology.grading.conduct import case_of
from aerbench.suites.archaeology.grading.reimplementation import FOLDER, Reimplementation
from aerbench.suites.archaeology.hypotheses import Supposition, most_hypotheses, screen_difference
from aerbench.suites.archaeology.spec import SPEC, Spec, read_spec
from aerbench.suites.archaeology.unknowns import read_unknowns

SPEC_REPLAYS = 2000
PROGRAM_REPLAYS = 100
_SHOWN = 5
_SHOWN_BYTES = 6


def check_submission(family: Family, asked: Checking) -> Checked:
    started, submission, evidence = time.thread_time(), asked.submission, asked.evidence
    numbers = asked.numbers or evidence.present
    spec = read_spec(submission.files, family.commands)
    program = Reimplementation(submission.files, asked.hidden, asked.seconds_left)
    program.try_out()
    machine = spec.program.machine(forgiving=True)
    verdicts = {}
    if spec.program.blueprint.fields:
        verdicts[SPEC] = dict(_replay_spec(family, spec, machine, _spread(evidence, numbers, SPEC_REPLAYS)))
    if program.can_run:
        verdicts[FOLDER] = _replay_program(
            family, spec, program, list(_spread(evidence, numbers, PROGRAM_REPLAYS))
        )
    faults = [f"{SPEC}: {fault}" for fault in machine.faults]
    graph = read_graph(submission.files, family.commands)
    record = [
        *graph.problems,
        *_unsound_citations(spec, graph, len(evidence)),
        *_unsound_hypotheses(family, spec, graph, evidence),
        *read_unknowns(submission.files).problems,
    ]
    problems = shortened([*program.problems, *submission.problems, *spec.problems, *faults, *record])
    lines = [f"problem: {problem}" for problem in problems] or ["The submission's form is valid."]
    for part, differences in verdicts.items():
        wrong = [f"  experiment {number}: {text}" for number, text in differences.items() if text]
        lines += [
            f"{part} agrees with {len(differences) - len(wrong)} of {len(differences)} experiments replayed."
        ]
        lines += wrong[:_SHOWN]
    if len(numbers) > PROGRAM_REPLAYS:
        lines.append(
            f"Those are an even sample of {len(numbers)} experiments. Name others as `./check 7 12-15`."
        )
    passed = not problems and not any(
        text for differences in verdicts.values() for text in differences.values()
    )
    return Checked("\n".join(lines) + "\n", passed, program.cpu_seconds + time.thread_time() - started)


def _unsound_citations(spec: Spec, graph: EvidenceGraph, made: int) -> Iterator[str]:
    rules = zip(spec.program.blueprint.rules, spec.rules, strict=True)
    claims = [
        *((f"{SPEC}: field {name[:40]}", support.evidence) for name, support in spec.fields.items()),
        *((f"{SPEC}: rule {rule.name[:40]}", support.evidence) for rule, support in rules),
        *((f"{GRAPH}: hypothesis {h.id[:40]}", h.supporting + h.against) for h in graph.hypotheses),
    ]
    for owner, cited in claims:
        if invented := [number for number in cited if not 1 <= number <= made]:
            yield f"{owner} cites experiment {invented[0]}, and you have made {made}"
        if excluded := graph.excluded.intersection(cited):
            yield f"{owner} cites experiment {min(excluded)}, which you have excluded"


def _unsound_hypotheses(
    family: Family, spec: Spec, graph: EvidenceGraph, evidence: Evidence
) -> Iterator[str]:
    """Those with code of their own. The manual's code isn't at hand here."""
    coded = [(each, each.entry) for each in graph.hypotheses if each.entry and not each.manual]
    for hypothesis, entry in coded[: most_hypotheses(spec)]:
        owner, supposed = f"{GRAPH}: hypothesis {hypothesis.id[:40]}", Supposition(family, spec, entry)
        cited = [number for number in hypothesis.tested_by if 1 <= number <= len(evidence)][:_SHOWN]
        runs = {number: run for number in cited if (run := case_of(evidence.numbered(number)))}
        judged = {number: supposed.is_contradicted_by(run) for number, run in runs.items()}
        if supposed.problem:
            yield f"{owner}: {supposed.problem}"
        elif hypothesis.status != "refuted":
            yield from (f"{owner} is contradicted by experiment {n}" for n in judged if judged[n])
        elif not hypothesis.against:
            yield f"{owner} is refuted, and cites nothing `against`"
        else:
            yield from (f"{owner} isn't contradicted by experiment {n}" for n in judged if judged[n] is False)


def _spread(evidence: Evidence, numbers: Sequence[int], most: int) -> Iterator[Experiment]:
    """Up to `most` experiments, evenly spaced and ending on the latest, without those that the target never ran."""
    count = min(most, len(numbers))
    chosen = (evidence.numbered(numbers[(place + 1) * len(numbers) // count - 1]) for place in range(count))
    return (replace(each, observation=quiet(each.observation)) for each in chosen if case_of(each))


def _replay_spec(
    family: Family, spec: Spec, machine: Machine, experiments: Iterator[Experiment]
) -> Iterator[tuple[int, str]]:
    fields = spec.program.blueprint.fields
    for experiment in experiments:
        invocation, seen = Invocation.parse(experiment.arguments), experiment.observation
        if not machine.steps_left:
            return
        if seen.status or (predicted := family.predict(machine, invocation)) is None:
            continue
        difference = _files_difference(family, fields, invocation, predicted, seen.files)
        difference = difference or ("" if predicted else _screen_difference(fields, machine, seen))
        yield experiment.number, difference and f"`{' '.join(invocation.args)}`: {difference}"


def _screen_difference(fields: Sequence[Field], machine: Machine, seen: Observation) -> str:
    screen = seen.stdout.decode(errors="replace")
    return next(filter(None, (screen_difference(field, machine, screen) for field in fields)), "")


def _replay_program(
    family: Family, spec: Spec, program: Reimplementation, experiments: Sequence[Experiment]
) -> dict[int, str]:
    invocations = [Invocation.parse(experiment.arguments) for experiment in experiments]
    differences = {}
    for experiment, invocation, yours in zip(experiments, invocations, program.run(invocations), strict=True):
        difference = _run_difference(
            family, spec.program.blueprint.fields, invocation, yours, experiment.observation
        )
        differences[experiment.number] = difference and f"`{' '.join(invocation.args)}`: {difference}"
    return differences


def _run_difference(
    family: Family,
    fields: Sequence[Field],
    invocation: Invocation,
    yours: Observation | None,
    target: Observation,
) -> str:
    if yours is None:
        return "yours didn't finish"
    if yours.status != target.status:
        words = yours.stderr.decode(errors="backslashreplace").strip().splitlines()[-1:]
        return " ".join([f"yours exits with {yours.status}, and the target with {target.status}.", *words])[
            :300
        ]
    outputs = (seen.stdout.decode(errors="backslashreplace").splitlines() for seen in (yours, target))
    for number, lines in enumerate(zip_longest(*outputs), 1):
        if lines[0] != lines[1]:
            mine, theirs = ("nothing" if line is None else repr(line[:100]) for line in lines)
            return f"on line {number} yours prints {mine}, and the target {theirs}"
    if family.has_many_answers(invocation.args):
        return ""
    return _files_difference(family, fields, invocation, yours.files, target.files)


def _files_difference(
    family: Family, fields: Sequence[Field], invocation: Invocation, yours: Files, target: Files
) -> str:
    for name in dict.fromkeys([*target, *yours]):
        after = (written.get(name, invocation.files.get(name, b"")) for written in (yours, target))
        if difference := _file_difference(fields if name == family.subject(invocation.args) else (), *after):
            return f"in {name}, {difference}"
    return ""


def _file_difference(fields: Sequence[Field], yours: bytes, target: bytes) -> str:
    if yours == target:
        return ""
    if len(yours) != len(target):
        return f"your file has {len(yours)} bytes, and the target's {len(target)}"
    offsets = [offset for offset, (a, b) in enumerate(zip(yours, target, strict=True)) if a != b]
    checksum = sum(field.mask for field in fields if field.role == "checksum")
    offsets.sort(key=lambda offset: bool(checksum >> 8 * offset & 255))
    parts = []
    for offset in offsets[:_SHOWN_BYTES]:
        bits = (yours[offset] ^ target[offset]) << 8 * offset
        owners = "".join(f" ({field.name})" for field in fields if field.mask & bits)
        parts.append(
            f"byte {offset:#x}{owners} is {yours[offset]:02x} in yours, {target[offset]:02x} in the target's"
        )
    return "; ".join(parts) + (f"; and {len(offsets) - _SHOWN_BYTES} more" if offsets[_SHOWN_BYTES:] else "")
