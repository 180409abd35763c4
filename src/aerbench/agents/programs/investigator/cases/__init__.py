"""The inquiry into a program of which each step is one of several cases, such as an event engine or a menu.

It shares the sim's way of finding the envelope and the screen's fields, and of writing up.
"""

from pathlib import Path
from random import Random

from ..checksum import learn_envelope
from ..sim.game import Game
from ..sim.interface import learn_interface
from ..sim.submission import draft
from ..sim.visible import find_visible
from ..target import Stopped, Target, run_program
from .findings import CaseFindings, hand_in
from .tree import Forest
from .variables import map_variables

_TRIALS_A_CASE = (2, 5, 12, 24)
"""In rounds, so that whenever the budget ends every case has had its share."""


def main() -> None:
    target, folder, random, findings = Target(run_program), Path("submission"), Random(0), CaseFindings()
    try:
        interface = learn_interface(target)
        findings.game = game = Game(
            target, interface, learn_envelope(target, interface.view, interface.start, random), random
        )
        findings.fields += find_visible(game)
        findings.forest = forest = Forest(game, map_variables(game, findings))
        for trials in _TRIALS_A_CASE:
            draft(findings, folder)
            forest.grow(trials)
    except Stopped as reason:
        findings.stopped = str(reason)
    hand_in(findings, target, folder)
