"""The modules that a harness may name. None knows a family, a domain or a tool of the task's by name."""

from aerbench.agents.runtimes.module import Module
from aerbench.agents.runtimes.modules.finishing import Finishing
from aerbench.agents.runtimes.modules.retrieval import Retrieval
from aerbench.agents.runtimes.modules.survey import Survey
from aerbench.agents.runtimes.modules.transcripts import Transcripts
from aerbench.agents.runtimes.modules.workspace import Workspace

MODULES: dict[str, type[Module]] = {
    "finishing": Finishing,
    "retrieval": Retrieval,
    "survey": Survey,
    "transcripts": Transcripts,
    "workspace": Workspace,
}
