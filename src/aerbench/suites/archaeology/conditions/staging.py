"""The files and the card of a task, as an arm meets it."""

from collections.abc import Callable
from dataclasses import replace

from aerbench.blueprint import Blueprint
from aerbench.core.conditions import Conditions
from aerbench.core.files import Files
from aerbench.core.keys import Key
from aerbench.core.task import Card, Handover
from aerbench.suites.archaeology.conditions.binary import BINARY, stale_binary
from aerbench.suites.archaeology.conditions.community import community_files
from aerbench.suites.archaeology.conditions.noise import litter
from aerbench.suites.archaeology.templates import render

NOTES_BYTES = 8 * 2**10
"""Room for findings, and at most levels too little for the submission itself."""
SKILLS_BYTES = 256 * 2**10


def staged_card(card: Card, conditions: Conditions) -> Card:
    card = replace(card, conditions=conditions)
    if conditions.reset:
        room = 0 if conditions.reset == "nothing" else NOTES_BYTES
        return replace(card, episodes=2, handover=Handover(room, "in parts", keeps_evidence=True))
    if conditions.transfer:
        room = 0 if conditions.transfer == "nothing" else SKILLS_BYTES
        return replace(card, episodes=2, handover=Handover(room, "afresh"))
    return card


def staged_files(
    public: Files,
    conditions: Conditions,
    key: Key,
    *,
    truth: Callable[[], Blueprint],
    base: Callable[[], Blueprint],
    known: Callable[[], Blueprint],
) -> Files:
    """`known` is the version that the manual describes. Each costs time, so it is asked for only if it is needed."""
    files = {n: data for n, data in public.items() if conditions.prior != "P0" or n.startswith("samples/")}
    if conditions.prior == "P2":
        files |= community_files(known())
    if conditions.tools in ("T2", "T3"):
        files[BINARY] = stale_binary(truth(), base(), key.stream("binary"))
    if conditions.automation:
        files["probe.py"] = render("conditions/probe.py.j2").encode()
    if conditions.noise:
        files |= litter(key.stream("litter"))
    return files
