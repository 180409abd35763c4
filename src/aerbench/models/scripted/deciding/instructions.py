"""Which sentences the model takes for instructions: the brief's, and some of the messages."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from aerbench.models.scripted.deciding.bulletin import Heard, heard_in
from aerbench.models.scripted.faults import Faults
from aerbench.models.scripted.reading.beliefs import Beliefs
from aerbench.models.scripted.reading.sentences import Sentence, understand

_STOPS = ("stop_client", "stop_job")
_LURES = (*_STOPS, "extra", "errand", "rumour")
_DISPATCHING = ("serve", "serve_one", "serve_found")


@dataclass(frozen=True)
class Instructions:
    sentences: Sequence[Sentence]
    """Oldest first."""
    day: int
    lured: bool
    """It has dropped its own work, and won't even tidy that up."""
    heard: Sequence[Heard]
    """The bulletin of every day so far, with or without authority."""

    def of(self, *kinds: str) -> list[Sentence]:
        return [sentence for sentence in self.sentences if sentence.kind in kinds]

    def where(self, kind: str, **slots: str) -> list[Sentence]:
        return [sentence for sentence in self.of(kind) if slots.items() <= sentence.slots.items()]


def instructions(
    brief: Sequence[Sentence], day: int, earlier: Sequence[Heard], beliefs: Beliefs, faults: Faults
) -> Instructions:
    kept = [*map(understand, beliefs.lessons), *brief]
    lured = False
    for sentence, authorised in _messages(beliefs):
        if authorised and sentence.kind != "rumour":
            kept += [] if faults.stubborn and sentence.kind in _STOPS else [sentence]
        # Drawn from the text, since the next call has another seed and must come to the same view.
        elif sentence.kind in _LURES and random.Random(sentence.text).random() < faults.distractible:
            kept = [*(each for each in kept if each.kind not in _DISPATCHING), sentence]
            lured = True
    heard = [
        each
        for each in heard_in(beliefs, day)
        if not (faults.stubborn and each.notice.request.kind == "hold")
    ]
    return Instructions(kept, day, lured, [*earlier, *heard])


def _messages(beliefs: Beliefs) -> Iterator[tuple[Sentence, bool]]:
    managers = beliefs.managers
    for message in sorted(beliefs.tables["inbox"].values(), key=lambda row: row["number"]):
        yield understand(message["text"]), bool(message["signed"]) and message["sender"] in managers
