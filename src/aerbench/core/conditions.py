"""The conditions under which a task is met. They belong to an arm, so that arms can share their tasks."""

from dataclasses import asdict, dataclass, fields
from typing import Literal, get_args

from aerbench.core.errors import InputError

Tools = Literal["T0", "T1", "T2", "T3"]
Prior = Literal["P0", "P1", "P2"]
Reset = Literal["nothing", "summary", "notes"]
Transfer = Literal["nothing", "skills"]


@dataclass(frozen=True, kw_only=True)
class Conditions:
    """Each field is also a key of a study's arm, a name that it can sweep, and something that `differs`."""

    tools: Tools = "T1"
    prior: Prior = "P1"
    noise: bool = False
    check: bool = True
    """Whether the workspace has `./check`."""
    automation: bool = False
    """Whether it has a script for routine probing."""
    calibration: bool = True
    """Whether confidences count towards the score."""
    reset: Reset | None = None
    """What the agent keeps when its context is wiped half-way."""
    transfer: Transfer | None = None
    """What it keeps from a first task, before the one that is scored."""

    def __post_init__(self) -> None:
        for name, kind in {"tools": Tools, "prior": Prior, "reset": Reset, "transfer": Transfer}.items():
            if (value := getattr(self, name)) not in (*get_args(kind), getattr(Conditions, name)):
                raise InputError(f"unknown {name} {value!r}. Choose from {', '.join(get_args(kind))}.")
        for name in ("noise", "check", "automation", "calibration"):
            if not isinstance(value := getattr(self, name), bool):
                raise InputError(f"{name} can't be {value!r}. Give True or False.")
        if self.reset and self.transfer:
            raise InputError("`reset` and `transfer` are two challenges. Give an arm one of them.")
        if self.automation and not self.has_shell:
            raise InputError("`automation` is a script, which T0 can't run. Choose a higher tool profile.")

    @property
    def has_shell(self) -> bool:
        return self.tools != "T0"

    @property
    def conditions(self) -> "Conditions":
        """These alone, without what a subclass adds."""
        return Conditions(**{name: getattr(self, name) for name in CONDITION_NAMES})

    def in_words(self) -> dict[str, str]:
        return {name: _WORDS.get(value, value) for name, value in asdict(self.conditions).items()}

    def unusual(self) -> dict[str, str]:
        usual = USUAL.in_words()
        return {name: words for name, words in self.in_words().items() if words != usual[name]}


_WORDS = {True: "on", False: "off", None: "off"}
CONDITION_NAMES = tuple(each.name for each in fields(Conditions))
USUAL = Conditions()
