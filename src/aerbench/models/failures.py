"""Sorts what a provider answered into what should be done about it."""

import json
import math
import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime

from aerbench.core.errors import REJECTED, ContentRefused, ContextOverflow, InputError, ProviderError
from aerbench.core.text import printable

_OVERFLOW = re.compile(
    r"context[_ ](length|window|size|limit)|(prompt|input) is too long|maximum (model|prompt) length"
    r"|input token count.*exceeds|request_too_large|string_above_max_length",
    re.IGNORECASE,
)
_FILTER = re.compile(
    r"content[_ ]?(filter|policy|management)|moderation|flagged|usage polic|(cyber|bio)_policy"
    r"|prohibited_content|safety (system|filter|reasons)",
    re.IGNORECASE,
)
_WRONG_KEY = re.compile(r"API_KEY_INVALID|invalid_api_key|API key (not valid|expired)", re.IGNORECASE)
_UNKNOWN_MODEL = re.compile(
    r"model_not_found|(invalid|unknown|not a valid) model|model \S+ (does not exist|not found)", re.IGNORECASE
)
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance is too low")
_RETRY_DELAY = re.compile(r'"retryDelay":\s*"([\d.]+)s"')
_PASSING_STATUSES = (408, 409, 425, 499)
_LONGEST_QUOTE = 400


class Transient(Exception):
    """A failure that another attempt may not meet."""

    def __init__(self, message: str, retry_after: float | None = None, rate_limited: bool = False) -> None:
        super().__init__(message)
        self.retry_after = retry_after
        self.rate_limited = rate_limited


def classify(status: int, headers: Mapping[str, str], body: object) -> Exception | None:
    """None for a good reply. `body` is bytes, text or parsed JSON, and the error quotes it unredacted."""
    parsed = _parsed(body)
    if 200 <= status < 300 and not _holds_failure(parsed):
        return None
    error = (parsed.get("error") or parsed) if isinstance(parsed, dict) else parsed
    text = json.dumps(error, default=str)
    said = f"HTTP {status}: {_quote(error)}"
    if lasting := _lasting(status, text, said):
        return lasting
    if status < 300 or status >= 500 or status in (429, *_PASSING_STATUSES):
        limited = status == 429 or (isinstance(error, dict) and error.get("code") in (429, "429"))
        return Transient(said, _retry_after(headers, text), limited)
    return ProviderError(f"{REJECTED} ({said})")


def may_refuse_seed(status: int, body: str) -> bool:
    """Gemini's chat route and others reject the field. An error may also merely quote the request."""
    return status in (400, 422) and "seed" in body.lower()


def _lasting(status: int, text: str, said: str) -> Exception | None:
    if status == 402 or _NO_CREDIT.search(text):
        return InputError(f"the provider's account has no credit ({said}). Add some, and run this again.")
    if status == 429:
        return None
    if _FILTER.search(text) and (status < 500 or "content_filter" in text):
        return ContentRefused(f"the provider's filter refused ({said})")
    if status == 413 or _OVERFLOW.search(text):
        return ContextOverflow(f"the request is longer than the model takes ({said})")
    if status in (401, 403) or _WRONG_KEY.search(text):
        return InputError(
            f"the provider refused the key ({said}). "
            "Check OPENAI_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY, whichever is the model's."
        )
    if status in (404, 405) or (400 <= status < 500 and _UNKNOWN_MODEL.search(text)):
        return InputError(
            f"the provider doesn't know the model ({said}). Check --model and --base-url, which often ends in /v1."
        )
    return None


def _parsed(body: object) -> object:
    text = body.decode(errors="replace") if isinstance(body, bytes) else body
    if not isinstance(text, str):
        return text
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _holds_failure(parsed: object) -> bool:
    if not isinstance(parsed, dict) or parsed.get("choices"):
        return False
    return bool(parsed.get("error")) or "choices" in parsed


def _quote(error: object) -> str:
    """Cut between words, so that no part of a key is left which redaction wouldn't know."""
    if isinstance(error, dict):
        error = "a reply with no choices" if "choices" in error else error.get("message") or error
    text = " ".join(str(error or "no explanation").split())
    if len(text) > _LONGEST_QUOTE:
        text = text[:_LONGEST_QUOTE].rpartition(" ")[0] + " ..."
    return printable(text)


def _retry_after(headers: Mapping[str, str], text: str) -> float | None:
    named = {name.lower(): value for name, value in headers.items()}
    if (milliseconds := _seconds(named.get("retry-after-ms", ""))) is not None:
        return milliseconds / 1000
    in_body = _RETRY_DELAY.search(text)
    return _seconds(named.get("retry-after") or (in_body[1] if in_body else ""))


def _seconds(value: str) -> float | None:
    """From a number, or from the date at which the wait ends."""
    try:
        seconds = float(value)
    except ValueError:
        try:
            seconds = parsedate_to_datetime(value).timestamp() - time.time()
        except ValueError:
            return None
    return max(0.0, seconds) if math.isfinite(seconds) else None
