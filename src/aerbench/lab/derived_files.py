"""`results.csv` and `verdicts.json`, which a run that is cut short leaves behind its episodes."""

from pathlib import Path

from aerbench.core import stored
from aerbench.core.files import write_durably
from aerbench.lab.records import RunRecord
from aerbench.lab.results_table import RESULTS, results_table, write_results
from aerbench.lab.verdicts_file import VERDICTS, follows_from, stored_verdicts


def first_stale(record: RunRecord) -> Path | None:
    """A run that was killed may have neither file."""
    table, verdicts = record.folder / RESULTS, record.folder / VERDICTS
    if table.exists() and table.read_bytes() != results_table(record.episodes):
        return table
    if verdicts.exists() and not follows_from(verdicts.read_bytes(), record):
        return verdicts
    return None


def bring_up_to_date(record: RunRecord) -> None:
    """Verdicts that still hold are kept, since only the run could tell that it was decided early."""
    write_results(record.folder, record.episodes)
    path = record.folder / VERDICTS
    if not (path.exists() and follows_from(path.read_bytes(), record)):
        write_durably(path, stored.dump(stored_verdicts(record, decided_early=False)))
