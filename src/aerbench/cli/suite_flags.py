"""Gives a command a flag for each of the suites' options."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated

from typer import Option

from aerbench.core.suite_options import SUITE_OPTIONS


def with_suite_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Typer sees the flags in place of the keyword `options`, which receives their values by name."""

    @functools.wraps(command)
    def gathering(**given: object) -> None:
        options = {name: given.pop(name) for name in SUITE_OPTIONS}
        command(options=options, **given)

    flags = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[option.kind | None, Option(metavar=option.metavar, help=option.help)],
        )
        for name, option in SUITE_OPTIONS.items()
    ]
    parameters = [
        shown
        for own in inspect.signature(command).parameters.values()
        for shown in (flags if own.name == "options" else [own])
    ]
    gathering.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    gathering.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return gathering
