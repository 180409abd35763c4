"""What the page's script needs to list the episodes."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from aerbench.lab.job import Episode
from aerbench.report.html.findings import Entrant

MOST_LISTED = 10_000
_PROBLEM_CHARACTERS = 4_000_000
"""For all episodes together."""


def in_task_order(entrants: Collection[Entrant]) -> list[tuple[Entrant, Episode]]:
    """Where there are too many, the first of each arm and outcome, so that rare endings are all there."""
    share = _share([count for entrant in entrants for count in entrant.summary.outcomes.values()])
    pairs = []
    for entrant in entrants:
        seen: Counter[str] = Counter()
        for episode in entrant.arm.episodes:
            seen[episode.outcome] += 1
            if seen[episode.outcome] <= share:
                pairs.append((entrant, episode))
    return sorted(pairs, key=lambda pair: (pair[1].place, pair[1].trial, pair[0].number))


def _share(counts: Sequence[int]) -> int:
    room = MOST_LISTED
    for done, count in enumerate(sorted(counts)):
        if count > (even := room // (len(counts) - done)):
            return max(1, even)
        room -= count
    return MOST_LISTED


def listing(entrants: Iterable[Entrant], episodes: Sequence[tuple[Entrant, Episode]]) -> str:
    """JSON without `<`, so that nothing in it can end the element that holds it."""
    room = min(40_000, _PROBLEM_CHARACTERS // max(1, len(episodes)))
    arms = [
        {"name": entrant.name, "run": entrant.run_name, "control": entrant.arm.is_control}
        for entrant in entrants
    ]
    rows = [_row(entrant, episode, room) for entrant, episode in episodes]
    return json.dumps({"arms": arms, "episodes": rows}, separators=(",", ":")).replace("<", "\\u003c")


def _row(entrant: Entrant, episode: Episode, room: int) -> dict[str, object]:
    row: dict[str, object] = {
        "id": episode.id,
        "arm": entrant.number,
        "task": episode.task,
        "trial": episode.trial,
        "outcome": episode.outcome,
        "resumed": episode.resumed or None,
        "problems": _problems(episode, room) or None,
        **(vars(episode.spent) if episode.spent else {}),
    }
    if scores := episode.scores:
        row |= {"score": scores.score, "solved": scores.solved}
        row |= {"scores": _measured(scores.scores), "measures": _measured(scores.measures)}
    return _measured(row)


def _measured(values: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in values.items() if value is not None}


def _problems(episode: Episode, room: int) -> list[str]:
    kept: list[str] = []
    for text in filter(None, (episode.error, *(episode.scores.problems if episode.scores else ()))):
        if len(text) > room:
            return [*kept, f"{text[:room]}… Cut here: episodes/{episode.id}/episode.json has the rest."]
        kept.append(text)
        room -= len(text)
    return kept
