"""Flags that come in groups, so that every command spells and reads them alike."""

import functools
import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, Literal

from typer import Option

from aerbench.core.budget import BudgetChange, BudgetName
from aerbench.core.errors import InputError
from aerbench.core.model import ModelSpec, Price
from aerbench.core.suite_options import SUITE_OPTIONS

Options = Mapping[str, Any]
"""The suites' own, by name. One that wasn't given is None."""
Decoding = Mapping[str, Any]
"""Those fields of a `ModelSpec` that were given."""


def _decoding(
    base_url: Annotated[
        list[str] | None, Option(metavar="URL", help="The provider's address, or a compatible server's.")
    ] = None,
    acting: Annotated[
        Literal["tools", "schema"] | None, Option(help="`schema` is for a model without tool calls.")
    ] = None,
    temperature: Annotated[float | None, Option(min=0, max=2, metavar="T")] = None,
    reasoning: Annotated[
        Literal["low", "medium", "high"] | None, Option(help="How much the model thinks.")
    ] = None,
    max_output_tokens: Annotated[int | None, Option(min=1, metavar="N", help="For one reply.")] = None,
    context_tokens: Annotated[
        int | None, Option(min=1, metavar="N", help="The model's context size.")
    ] = None,
    price: Annotated[
        str | None, Option(metavar="IN,OUT[,CACHED]", help="Dollars for a million tokens, where not known.")
    ] = None,
    logprobs: Annotated[
        bool, Option("--logprobs", help="Asks a chat-completions server for them, to measure H_token.")
    ] = False,
) -> Decoding:
    if len(set(base_url or ())) > 1:
        raise InputError(
            "--base-url serves every model. For an address each, write a study: see docs/studies.md."
        )
    given = {
        "base_url": base_url[0] if base_url else None,
        "acting": acting,
        "temperature": temperature,
        "reasoning": reasoning,
        "max_output_tokens": max_output_tokens,
        "context_tokens": context_tokens,
        "price": None if price is None else _price_of(price),
        "logprobs": logprobs or None,
    }
    return {name: value for name, value in given.items() if value is not None}


def _limits(
    budget: Annotated[
        BudgetName | None, Option(help="30 minutes, 4 hours or 24 hours. A --max option goes over it.")
    ] = None,
    max_seconds: Annotated[float | None, Option(metavar="S", help="Wall time for an episode.")] = None,
    max_tokens: Annotated[int | None, Option(metavar="N", help="Model tokens for an episode.")] = None,
    max_cpu: Annotated[float | None, Option(metavar="S", help="CPU time for an episode.")] = None,
    max_actions: Annotated[
        int | None, Option(metavar="N", help="Runs of the target, or calls of tools.")
    ] = None,
    max_cost: Annotated[float | None, Option(metavar="DOLLARS", help="Model cost for an episode.")] = None,
) -> BudgetChange:
    return BudgetChange(
        seconds=max_seconds, tokens=max_tokens, cpu_seconds=max_cpu, actions=max_actions, cost=max_cost
    ).over(budget)


def _flags_of(gather: Callable[..., object]) -> list[inspect.Parameter]:
    return [each.replace(kind=each.KEYWORD_ONLY) for each in inspect.signature(gather).parameters.values()]


_SUITE_FLAGS = [
    inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=None,
        annotation=Annotated[option.kind | None, Option(metavar=option.metavar, help=option.help)],
    )
    for name, option in SUITE_OPTIONS.items()
]
_GROUPS: dict[str, tuple[list[inspect.Parameter], Callable[..., object]]] = {
    "options": (_SUITE_FLAGS, dict),
    "decoding": (_flags_of(_decoding), _decoding),
    "limits": (_flags_of(_limits), _limits),
}


def with_flag_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Typer sees a group's flags in place of the keyword `options`, `decoding` or `limits`, which receives them."""
    own = inspect.signature(command).parameters

    @functools.wraps(command)
    def gathering(**given: object) -> None:
        for keyword in own.keys() & _GROUPS.keys():
            flags, gather = _GROUPS[keyword]
            given[keyword] = gather(**{flag.name: given.pop(flag.name) for flag in flags})
        command(**given)

    shown = [flag for name, each in own.items() for flag in (_GROUPS[name][0] if name in _GROUPS else [each])]
    gathering.__signature__ = inspect.Signature(shown)  # type: ignore[attr-defined]
    gathering.__annotations__ = {parameter.name: parameter.annotation for parameter in shown}
    return gathering


def models_of(names: Sequence[str] | None, decoding: Decoding) -> list[ModelSpec]:
    if decoding and not names:
        raise InputError("options for a model were given, and no model. Add --model PROVIDER/NAME.")
    return [ModelSpec(name.strip(), **decoding) for given in names or () for name in given.split(",")]


def model_of(name: str | None, decoding: Decoding) -> ModelSpec | None:
    model, *others = models_of([name] if name else (), decoding) or (None,)
    if others:
        raise InputError("this command takes one --model. Run it once for each.")
    return model


def _price_of(text: str) -> Price:
    amount = r"\s*\$?(\d*\.?\d+)\s*"
    if not (found := re.fullmatch(f"{amount},{amount}(?:,{amount})?", text)):
        raise InputError(
            f"--price {text!r} isn't two or three amounts. Write IN,OUT or IN,OUT,CACHED, such as 3,15,0.3."
        )
    fresh, output = float(found[1]), float(found[2])
    return (fresh, output) if found[3] is None else (fresh, output, float(found[3]))
