"""The stages of the inquiry, from the command line to the rules."""

from collections.abc import Callable
from random import Random

from ..checksum import learn_envelope
from ..record import gauge_labels
from ..target import Stopped, Target
from .extremes import FLAG, find_code, find_copies, find_flags, range_of, survey_extremes
from .findings import Findings
from .game import Game
from .hidden import find_hidden
from .interface import learn_interface
from .lab import Lab
from .learner import learn
from .ordering import stage_contests
from .rules import Clamp, Condition, Law
from .theory import Theory
from .visible import find_visible


def investigate(target: Target, draft: Callable[[Findings], object] = lambda _: None) -> Findings:
    findings, random = Findings(), Random(0)
    try:
        interface = learn_interface(target)
        envelope = learn_envelope(target, interface.view, interface.start, random)
        findings.game = game = Game(target, interface, envelope, random)
        findings.fields += find_visible(game)
        _map_state(game, findings)
        draft(findings)
        _study(findings, Lab(game, interface.play, findings.fields, findings.ranges))
        for command in interface.others:
            draft(findings)
            code = find_code(game, command, findings.fields, findings.ranges)
            findings.fields += [code] if code else []
            _study(findings, Lab(game, command, findings.fields, findings.ranges, code.name if code else ""))
    except Stopped as reason:
        findings.stopped = str(reason)
    return findings


def _map_state(game: Game, findings: Findings) -> None:
    hidden = find_hidden(game, findings.fields)
    fields, always = findings.fields, Condition()
    fields += hidden.fields
    survey, gauges = survey_extremes(game, fields), gauge_labels()
    findings.ranges = ranges = {
        field.name: range_of(field, survey) for field in fields if field.label not in gauges
    }
    evidence = {field.name: field.evidence for field in fields}
    findings.closing += [Law(always, turn, evidence[turn.name]) for turn in hidden.turns]
    numbers = [field for field in fields if field.role == "state" and ranges.get(field.name, FLAG) != FLAG]
    for field in numbers:
        by_outcome = sorted((field.read(run.file), run.number) for run in survey)
        ends = (by_outcome[0][1], by_outcome[-1][1])
        findings.closing.append(Law(always, Clamp(field.name, ranges[field.name]), ends))
    for field, copy in find_copies(hidden.overwritten, numbers, survey):
        fields.append(field)
        findings.closing.append(Law(always, copy, field.evidence))
    flags = list(find_flags(game, fields, survey))
    fields += flags
    ranges.update((flag.name, FLAG) for flag in flags)


def _study(findings: Findings, lab: Lab) -> None:
    theory = Theory(lab)
    findings.theories.append(theory)
    learn(theory)
    stage_contests(theory)
