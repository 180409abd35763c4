"""`results.csv` and `verdicts.json`, which a run that is cut short leaves behind its episodes."""

from pathlib import Path

from aerbench.core import stored
from aerbench.core.files import read_plain, write_durably
from aerbench.lab.records import RunRecord
from aerbench.lab.results_table import RESULTS, results_table, write_results
from aerbench.lab.verdicts_file import VERDICTS, follows_from, stored_verdicts


def first_stale(record: RunRecord) -> Path | None:
    """A run that was killed may have neither file."""
    table, verdicts = record.folder / RESULTS, record.folder / VERDICTS
    if table.exists() and not _holds(table, results_table(record.episodes)):
        return table
    if verdicts.exists() and not follows_from(read_plain(verdicts, stored.MAX_BYTES), record):
        return verdicts
    return None


def _holds(path: Path, data: bytes) -> bool:
    return path.stat().st_size == len(data) and path.read_bytes() == data


def bring_up_to_date(record: RunRecord) -> None:
    """Verdicts that still hold are kept, since only the run could tell that it was decided early."""
    write_results(record.folder, record.episodes)
    path = record.folder / VERDICTS
    if not (path.exists() and follows_from(read_plain(path, stored.MAX_BYTES), record)):
        write_durably(path, stored.dump(stored_verdicts(record, decided_early=False)))
