"""`aer generate`."""

from os import PathLike
from pathlib import Path

from aerbench.api.options import check_options
from aerbench.core.keys import Key, fresh_secret
from aerbench.core.machine import cores
from aerbench.lab.pool import LocalPool
from aerbench.lab.progress import Progress, unseen
from aerbench.lab.study import require_count
from aerbench.lab.tasks import draws_of, make_tasks, settled


def generate(
    suite: str,
    *,
    out: str | PathLike[str],
    count: int = 1,
    level: int = 2,
    scale: int = 1,
    secret: str | None = None,
    base: bool = False,
    jobs: int | None = None,
    progress: Progress = unseen,
    **options: object,
) -> list[Path]:
    """Makes tasks under `out`, and returns their folders. Without `secret`, a fresh one is drawn and forgotten."""
    check_options(secret=secret, jobs=jobs)
    require_count(count)
    settings = settled(suite, level, base=base, scale=scale, options=options)
    draws = draws_of(suite, settings, count, Key.from_secret(secret or fresh_secret()))
    with LocalPool(min(jobs or cores(), count)) as pool:
        list(progress(make_tasks(draws, Path(out), pool), count, "Generating tasks"))
    return [Path(out, draw.id) for draw in draws]
