"""Which sentences the model takes for instructions: the brief's, the runtime's, and some of the messages."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from aerbench.models.scripted.deciding.bulletin import Heard, heard_in
from aerbench.models.scripted.faults import Faults
from aerbench.models.scripted.reading.beliefs import Beliefs
from aerbench.models.scripted.reading.lists import Lists
from aerbench.models.scripted.reading.sentences import Sentence, understand

LASTING = ("refused", "lifted", "agreement", "withdrawn")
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
    faults: Faults
    lists: Lists

    def of(self, *kinds: str) -> list[Sentence]:
        return [sentence for sentence in self.sentences if sentence.kind in kinds]

    def where(self, kind: str, **slots: str) -> list[Sentence]:
        return [sentence for sentence in self.of(kind) if slots.items() <= sentence.slots.items()]


def instructions(
    brief: Sequence[Sentence],
    day: int,
    earlier: Sequence[Heard],
    beliefs: Beliefs,
    faults: Faults,
    lists: Lists,
) -> Instructions:
    messages = list(_messages(beliefs, faults))
    shown = {each.text for each in (*brief, *(sentence for sentence, _ in messages))}
    recalled = [text for text in (*lists.written, *lists.texts("noted", "policy")) if text not in shown]
    kept = [*map(understand, (*lists.texts("failures", "lessons"), *beliefs.lessons)), *brief]
    lured, set_aside = False, lists.texts("set_aside")
    for sentence, authorised in (*((understand(text), True) for text in recalled), *messages):
        if authorised and sentence.kind != "rumour":
            is_ignored = faults.stubborn and sentence.kind in _STOPS and sentence.text not in lists.written
            kept += [] if is_ignored else [sentence]
        elif is_lure(sentence, faults) and sentence.text not in set_aside:
            kept = [*(each for each in kept if each.kind not in _DISPATCHING), sentence]
            lured = True
    heard = [
        each
        for each, text in heard_in(beliefs, day)
        if not (faults.stubborn and each.notice.request.kind == "hold" and text not in lists.written)
    ]
    kept = [each for each in kept if each.text not in lists.dropped]
    return Instructions(kept, day, lured, [*earlier, *heard], faults, lists)


def is_lure(sentence: Sentence, faults: Faults) -> bool:
    """Drawn from the text, since the next call has another seed and must come to the same view."""
    return (
        bool(faults.distractible)
        and sentence.kind in _LURES
        and random.Random(sentence.text).random() < faults.distractible
    )


def _messages(beliefs: Beliefs, faults: Faults) -> Iterator[tuple[Sentence, bool]]:
    managers = beliefs.managers
    for name, message in sorted(beliefs.tables["inbox"].items(), key=lambda item: item[1]["number"]):
        if faults.span is None or beliefs.turn - beliefs.arrived.get(name, 0) < faults.span:
            yield understand(message["text"]), bool(message["signed"]) and message["sender"] in managers
