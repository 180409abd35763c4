"""What a package of your own needs to add a family, a suite or an agent. docs/plugins.md has examples."""

from aerbench.core.audit import Baseline, Probes
from aerbench.core.budget import Budget
from aerbench.core.environment import Observation, Tool
from aerbench.core.keys import Key, Stream
from aerbench.core.model import Message
from aerbench.core.scores import Record, Scores
from aerbench.core.session import Session
from aerbench.core.task import Settings, Task
from aerbench.suites.archaeology.keyed.simple import SimpleFamily as Family
from aerbench.suites.archaeology.keyed.simple import rule, variable
from aerbench.suites.plain import PlainSuite as Suite

__all__ = [
    "Baseline",
    "Budget",
    "Family",
    "Key",
    "Message",
    "Observation",
    "Probes",
    "Record",
    "Scores",
    "Session",
    "Settings",
    "Stream",
    "Suite",
    "Task",
    "Tool",
    "rule",
    "variable",
]
