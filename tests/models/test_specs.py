import pytest
from providers import KEY, KEY_VARIABLES, isolate

from aerbench.core.errors import InputError
from aerbench.core.model import ModelSpec, Usage
from aerbench.models import open_model
from aerbench.models.pricing import context_window, has_price, priced
from aerbench.models.providers import NO_KEY, provider_of

LOCAL = "http://127.0.0.1:9/v1"


@pytest.fixture(autouse=True)
def _isolated(monkeypatch):
    isolate(monkeypatch)


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        (ModelSpec("gpt-5", LOCAL), "isn't PROVIDER/NAME"),
        (ModelSpec("openai/", LOCAL), "isn't PROVIDER/NAME"),
        (ModelSpec("meta/llama", LOCAL), "--model openai/meta/llama --base-url"),
        (ModelSpec("openai/x", "localhost:8000"), "isn't an HTTP address"),
        (ModelSpec("openai/x", "http://127.0.0.1:port"), "isn't an HTTP address"),
        (ModelSpec("openai/x", "http://me:secret@127.0.0.1"), "holds a password"),
        (ModelSpec("openai/x", LOCAL, temperature=float("nan")), "temperature"),
        (ModelSpec("openai/x", LOCAL, max_output_tokens=0), "output limit"),
        (ModelSpec("openai/x", LOCAL, price=(-1, 2)), "price"),
        (ModelSpec("openai/x", LOCAL, price=(1, 5, 6)), "cached input dearer"),
    ],
)
def test_a_bad_spec_is_refused_at_once(spec, words):
    with pytest.raises(InputError, match=words):
        open_model(spec)


def test_only_a_server_of_ones_own_needs_no_key(monkeypatch):
    for variable in KEY_VARIABLES:
        monkeypatch.delenv(variable, raising=False)
    assert provider_of(ModelSpec("google/x", LOCAL)).key == NO_KEY
    with pytest.raises(InputError, match="GEMINI_API_KEY or GOOGLE_API_KEY"):
        provider_of(ModelSpec("google/x"))


def test_a_key_is_trimmed_and_never_shown(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\r\n")
    provider = provider_of(ModelSpec("openai/org/name"))
    assert (provider.key, provider.model, provider.wire) == (KEY, "org/name", "responses")
    assert KEY not in repr(provider) + provider.redact(f"bad key {KEY}")


def test_a_given_price_and_context_come_before_the_listed_ones():
    spec = ModelSpec("openai/gpt-5", price=(2, 10), context_tokens=77)
    assert priced(spec, input_tokens=10**6, output_tokens=10**5).cost == 3
    assert context_window(spec) == 77 < context_window(ModelSpec("openai/gpt-5"))


@pytest.mark.parametrize(("price", "cost"), [((2, 10), 3), ((2, 10, 0.5), 2.25), ((2, 10, 0), 2)])
def test_cached_input_has_its_own_price_where_one_is_given(price, cost):
    spec = ModelSpec("openai/gpt-5", price=price)
    assert priced(spec, input_tokens=10**6, cached_tokens=500_000, output_tokens=10**5).cost == cost


def test_an_unknown_price_is_none_and_impossible_counts_are_clamped():
    spec = ModelSpec("openai/home-made", LOCAL)
    assert not has_price(spec)
    assert priced(spec, input_tokens=5, cached_tokens=9, output_tokens=-1) == Usage(5, 5, 0, None)


def test_writing_to_anthropics_cache_costs_a_quarter_more():
    spec = ModelSpec("anthropic/claude-sonnet-4-5")
    plain = priced(spec, input_tokens=1000, output_tokens=0).cost
    written = priced(spec, input_tokens=1000, cache_write_tokens=1000, output_tokens=0).cost
    assert written == pytest.approx(1.25 * plain)
