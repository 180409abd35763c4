"""A task's options: their spellings, their ranges and each level's defaults."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from aerbench.core.errors import InputError
from aerbench.core.task import Settings
from aerbench.suites.worlds.domain import DOMAINS

LEVELS = (0, 1, 2)
EVIDENCE = ("strong", "false", "weak", "mixed")
_RANGES: Mapping[str, tuple[type[int] | type[float], int, int]] = {
    "horizon": (int, 10, 500),
    "series": (int, 1, 20),
    "volatility": (float, 0, 1),
}


@dataclass(frozen=True)
class Options:
    level: int
    horizon: int
    series: int
    volatility: float
    evidence: str

    @property
    def has_bulletin(self) -> bool:
        return self.level == 2 and self.volatility > 0


def options_of(settings: Settings, *, horizons: tuple[int, int, int], is_series: bool) -> Options:
    level = settings.level
    return Options(
        level,
        int(settings.option("horizon") or horizons[level]),
        int(settings.option("series") or (level + 3 if is_series else 1)),
        float(settings.option("volatility") or (0.2, 0.4, 0.6)[level]),
        settings.option("evidence") or ("mixed" if level else "strong"),
    )


def settled(settings: Settings, families: Collection[str]) -> Settings:
    if settings.base or settings.scale != 1:
        raise InputError("worlds has no `base` and no `scale`. Leave them out; `horizon` sets a task's size.")
    if settings.level not in LEVELS:
        raise InputError(f"worlds has no level {settings.level}. Choose from 0, 1, 2.")
    choices = {"family": families, "domain": DOMAINS, "evidence": EVIDENCE}
    options = {}
    for spelt, text in settings.options:
        name, value = spelt.lower(), text.strip().lower()
        if name in _RANGES:
            value = _number(name, value)
        elif name not in choices:
            raise InputError(f"worlds has no `{spelt}`. Choose from {', '.join([*choices, *_RANGES])}.")
        elif value not in choices[name]:
            raise InputError(f"unknown {name} {text!r}. Choose from {', '.join(choices[name])}.")
        options[name] = value
    return replace(settings, options=tuple(sorted(options.items())))


def _number(name: str, text: str) -> str:
    kind, low, high = _RANGES[name]
    try:
        if low <= kind(text) <= high:
            return f"{abs(round(kind(text), 3)):g}"
    except ValueError:
        pass
    whole = "whole " * (kind is int)
    raise InputError(f"there is no {name} {text!r}. Choose a {whole}number from {low} to {high}.")
