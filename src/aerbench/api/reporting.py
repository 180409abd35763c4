"""`aer report`."""

from collections.abc import Sequence
from pathlib import Path

from aerbench.lab.records import RunRecord

REPORT = "report.html"


def write_report(records: Sequence[RunRecord], path: Path) -> None:
    pass
