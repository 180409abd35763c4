"""The modules that a harness may name. None knows a family, a domain or a tool of the task's by name."""

from aerbench.agents.runtimes.module import Module
from aerbench.agents.runtimes.modules.appraisal import Appraisal
from aerbench.agents.runtimes.modules.attractor import Attractor
from aerbench.agents.runtimes.modules.commit import Commit
from aerbench.agents.runtimes.modules.compensation import Compensation
from aerbench.agents.runtimes.modules.consolidated import Consolidated
from aerbench.agents.runtimes.modules.expansion import Expansion
from aerbench.agents.runtimes.modules.expansion_router import ExpansionRouter
from aerbench.agents.runtimes.modules.failures import Failures
from aerbench.agents.runtimes.modules.field import Field
from aerbench.agents.runtimes.modules.finishing import Finishing
from aerbench.agents.runtimes.modules.guidance import Guidance
from aerbench.agents.runtimes.modules.hooks import Hooks
from aerbench.agents.runtimes.modules.intention import Intention
from aerbench.agents.runtimes.modules.operations import Operations
from aerbench.agents.runtimes.modules.plasticity import Plasticity
from aerbench.agents.runtimes.modules.provenance import Provenance
from aerbench.agents.runtimes.modules.retrieval import Retrieval
from aerbench.agents.runtimes.modules.rollback import Rollback
from aerbench.agents.runtimes.modules.survey import Survey
from aerbench.agents.runtimes.modules.trajectory import Trajectory
from aerbench.agents.runtimes.modules.transcripts import Transcripts
from aerbench.agents.runtimes.modules.verifier import Verifier
from aerbench.agents.runtimes.modules.working_memory import WorkingMemory
from aerbench.agents.runtimes.modules.workspace import Workspace
from aerbench.agents.runtimes.modules.write_back import WriteBack
from aerbench.core.errors import InputError
from aerbench.core.plugins import Registry

MODULES: dict[str, type[Module]] = {
    "guidance": Guidance,
    "hooks": Hooks,
    "survey": Survey,
    "retrieval": Retrieval,
    "intention": Intention,
    "appraisal": Appraisal,
    "plasticity": Plasticity,
    "attractor": Attractor,
    "write_back": WriteBack,
    "expansion_router": ExpansionRouter,
    "expansion": Expansion,
    "verifier": Verifier,
    "commit": Commit,
    "rollback": Rollback,
    "compensation": Compensation,
    "operations": Operations,
    "field": Field,
    "working_memory": WorkingMemory,
    "trajectory": Trajectory,
    "consolidated": Consolidated,
    "failures": Failures,
    "provenance": Provenance,
    "transcripts": Transcripts,
    "finishing": Finishing,
    "workspace": Workspace,
}
"""In the order in which their hooks must run, whatever a harness's file says. Other packages' come before them."""


def _adopted(_: str, kind: object) -> type[Module]:
    if not (isinstance(kind, type) and issubclass(kind, Module)):
        raise TypeError("it must be a subclass of aerbench.runtime.Module")
    return kind


_PLUGGED_IN = Registry("module", {}, _adopted)


def module_named(name: str) -> type[Module]:
    if name not in MODULES and name not in _PLUGGED_IN:
        raise InputError(f"unknown module {name!r}. Choose from {', '.join([*MODULES, *_PLUGGED_IN])}.")
    return MODULES.get(name) or _PLUGGED_IN[name]
