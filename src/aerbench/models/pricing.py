"""What a call cost, from the prices that genai-prices ships with. Nothing is fetched."""

from functools import cache
from typing import TYPE_CHECKING

from aerbench.core.errors import InputError
from aerbench.core.model import ModelSpec, Usage
from aerbench.models.providers import names_of
from aerbench.models.scripted.faults import faults_of, is_scripted

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, Provider


def priced(
    spec: ModelSpec,
    *,
    input_tokens: int,
    cached_tokens: int = 0,
    cache_write_tokens: int = 0,
    output_tokens: int,
) -> Usage:
    """`input_tokens` includes those read from and written to the cache. Impossible counts are clamped."""
    taken, given = max(0, input_tokens), max(0, output_tokens)
    read = min(max(0, cached_tokens), taken)
    written = min(max(0, cache_write_tokens), taken - read)
    if spec.price is not None:
        fresh, output, cached = (*spec.price, spec.price[0])[:3]
        return Usage(taken, read, given, ((taken - read) * fresh + read * cached + given * output) / 1e6)
    if (listed := _listed(spec)) is None:
        return Usage(taken, read, given)
    from genai_prices import Usage as Counts

    provider, model = listed
    counts = Counts(
        input_tokens=taken, cache_read_tokens=read, cache_write_tokens=written, output_tokens=given
    )
    return Usage(taken, read, given, float(model.calc_price(counts, provider).total_price))


def check_price(spec: ModelSpec) -> None:
    if spec.price is None:
        return
    if len(spec.price) not in (2, 3) or not all(0 <= dollars < 1e9 for dollars in spec.price):
        raise InputError(
            f"a price of {spec.price} isn't possible. Give dollars for a million tokens, as 3,15 or 3,15,0.3."
        )
    if any(cached > spec.price[0] for cached in spec.price[2:]):
        raise InputError(
            f"a price of {spec.price} makes cached input dearer than other input. "
            "Give IN,OUT,CACHED in that order, with a point for decimals."
        )


def has_price(spec: ModelSpec) -> bool:
    return spec.price is not None or _listed(spec) is not None


def context_window(spec: ModelSpec) -> int | None:
    if spec.context_tokens is not None:
        return spec.context_tokens
    if is_scripted(spec):
        return faults_of(spec).context
    return None if (listed := _listed(spec)) is None else listed[1].context_window


@cache
def _listed(spec: ModelSpec) -> "tuple[Provider, ModelInfo] | None":
    """A server that isn't listed is taken for a proxy of the provider that the spec names."""
    if is_scripted(spec):
        return None
    from genai_prices.data_snapshot import get_snapshot

    name, model = names_of(spec)
    prices = get_snapshot()
    try:
        provider = prices.find_provider(None, None, spec.base_url)
    except LookupError:
        provider = prices.find_provider(None, name, None)
    try:
        return prices.find_provider_model(model, provider, None, None)
    except LookupError:
        return None
