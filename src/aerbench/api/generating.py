"""`aer generate`."""

from os import PathLike
from pathlib import Path

from aerbench.api.options import chosen_secret, worker_count
from aerbench.core.keys import Key
from aerbench.core.task import Settings
from aerbench.lab.pool import LocalPool
from aerbench.lab.progress import Progress, unseen
from aerbench.lab.tasks import Order, make_tasks


def generate(
    suite: str,
    *,
    out: str | PathLike[str],
    count: int = 1,
    level: int = 2,
    secret: str | None = None,
    base: bool = False,
    jobs: int | None = None,
    progress: Progress = unseen,
) -> list[Path]:
    """Makes tasks under `out`, and returns their folders. Without `secret`, a fresh one is drawn and forgotten."""
    order = Order(suite, Settings(level, base), count, Key.from_secret(chosen_secret(secret)))
    with LocalPool(worker_count(jobs, count)) as pool:
        made = progress(make_tasks(order, Path(out), pool), count, "Generating tasks")
        return [folder for _, folder in sorted(made)]
