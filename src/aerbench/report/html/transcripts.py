"""Each episode's ledger and explanation, packed within a bound. The browser unpacks one when it is opened."""

import base64
import json
import zlib
from collections.abc import Sequence
from pathlib import Path

from aerbench.lab.job import Episode
from aerbench.lab.records import EPISODES, EXPLANATIONS, LEDGER, REVEALED
from aerbench.report.html.excerpts import excerpt, size_of
from aerbench.report.html.explained import explained
from aerbench.report.html.findings import Entrant

MOST_IN_ALL = 32 * 2**20
MOST_OF_A_FILE = 2**20
LEAST_OF_A_FILE = 32 * 2**10
"""Less would hold little but the brief, so beyond this some episodes are left out and the others stay readable."""


def pack_transcripts(episodes: Sequence[tuple[Entrant, Episode]]) -> list[str]:
    """One line of base64 for each episode, which is empty where there was no room."""
    runs = {entrant.run_name: entrant.run for entrant, _ in episodes}
    revealed = {name: run.is_revealed for name, run in runs.items()}
    files = [_files(entrant.run.folder, episode, revealed[entrant.run_name]) for entrant, episode in episodes]
    sizes = [(size_of(ledger), size_of(explanation) if explanation else 0) for ledger, explanation in files]
    share = _share([size for some in sizes for size in some])
    packed, room = [""] * len(episodes), MOST_IN_ALL
    for place in _by_interest(episodes):
        ledger, explanation = sizes[place]
        needed = min(ledger, share) + min(explanation, MOST_OF_A_FILE)
        if needed <= room:
            room -= needed
            packed[place] = _pack(*files[place], share)
    return packed


def _files(run: Path, episode: Episode, revealed: bool) -> tuple[Path, Path | None]:
    name = _one_step(episode.id)
    explanation = (
        run.joinpath(REVEALED, EXPLANATIONS, f"{name}.json") if revealed and episode.scores else None
    )
    return run.joinpath(EPISODES, name, LEDGER), explanation


def _one_step(name: str) -> str:
    """A name from an edited episode.json must not lead out of its folder."""
    return "_" if name == ".." else name.replace("/", "_")


def _share(sizes: Sequence[int]) -> int:
    """The most that any file may take if all are to fit: what the small ones leave goes to the large."""
    room = MOST_IN_ALL
    for done, size in enumerate(sorted(sizes)):
        even = room // (len(sizes) - done)
        if size > even:
            return min(MOST_OF_A_FILE, max(LEAST_OF_A_FILE, even))
        room -= size
    return MOST_OF_A_FILE


def _by_interest(episodes: Sequence[tuple[Entrant, Episode]]) -> list[int]:
    """The nth episode of every arm and outcome comes before any next one, so rare endings are never crowded out."""
    seen: dict[tuple[str, str], int] = {}
    turns = []
    for entrant, episode in episodes:
        kind = (entrant.name, episode.outcome)
        seen[kind] = seen.get(kind, 0) + 1
        turns.append(seen[kind])
    return sorted(range(len(episodes)), key=turns.__getitem__)


def _pack(ledger: Path, explanation: Path | None, share: int) -> str:
    parts = {
        "ledger": vars(excerpt(ledger, share, is_ledger=True)),
        "explanation": explanation and explained(explanation, MOST_OF_A_FILE),
    }
    return base64.b64encode(zlib.compress(json.dumps(parts).encode(), 1)).decode()
