"""The kinds of compression. Each has its parameters here, and its decoder in the template of the same name."""

from aerbench.suites.archaeology.archive.codecs.deltas import Deltas
from aerbench.suites.archaeology.archive.codecs.runs import Runs
from aerbench.suites.archaeology.archive.codecs.window import Window

Codec = Runs | Window | Deltas
KINDS: tuple[type[Codec], ...] = (Runs, Window, Deltas)
"""Each level adds the next."""
