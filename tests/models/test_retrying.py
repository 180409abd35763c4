import threading
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import pytest
from providers import KEY, isolate

from aerbench.core.errors import ProviderError
from aerbench.models.retrying import Retrier, Transient, classify


@pytest.fixture(autouse=True)
def _isolated(monkeypatch):
    isolate(monkeypatch)


def test_a_burst_of_429s_halves_concurrency_once_and_successes_restore_it():
    retrier, together, widths = Retrier(), threading.Barrier(16, timeout=10), []

    def episode(_):
        failures = [Transient("busy", rate_limited=True)]

        def attempt():
            if failures:
                together.wait()
                raise failures.pop()
            widths.append(retrier.concurrency)

        retrier.call(attempt, float)

    with ThreadPoolExecutor(16) as pool:
        list(pool.map(episode, range(16)))
    assert min(widths) == 8
    for _ in range(20):
        retrier.call(int, float)
    assert retrier.concurrency >= 16


def test_a_call_that_queues_behind_a_rate_limit_is_excused():
    retrier, failures, excused = Retrier(), [Transient("busy", rate_limited=True)], []
    inside = threading.Event()

    def slow():
        if failures:
            raise failures.pop()
        inside.set()
        time.sleep(0.4)

    with ThreadPoolExecutor() as pool:
        pool.submit(retrier.call, slow, float)
        inside.wait()
        retrier.call(int, excused.append)
    assert sum(excused) > 0.1


def test_a_wait_of_hours_is_left_to_a_later_resume():
    def attempt():
        raise Transient("daily limit", retry_after=7200)

    with pytest.raises(ProviderError, match="7,200 s"):
        Retrier().call(attempt, float)


@pytest.mark.parametrize(
    ("headers", "body", "seconds"),
    [
        ({"Retry-After": "7"}, b"", 7),
        ({"retry-after-ms": "1500", "retry-after": "2"}, b"", 1.5),
        ({}, {"error": {"details": [{"retryDelay": "31s"}]}}, 31),
        ({"Retry-After": "soon"}, b"", None),
        ({"Retry-After": "inf"}, b"", None),
        ({"Retry-After": "-3"}, b"\xff", 0),
    ],
)
def test_every_form_of_retry_after_is_read(headers, body, seconds):
    assert classify(429, headers, body).retry_after == seconds


def test_retry_after_may_be_a_date():
    assert (
        55 < classify(503, {"Retry-After": formatdate(time.time() + 60, usegmt=True)}, b"").retry_after <= 60
    )


def test_a_long_complaint_is_never_cut_inside_a_key():
    for length in range(370, 400):
        said = str(classify(400, {}, f"{'x' * length} {KEY} and more {'y' * 50}"))
        assert KEY[:4] not in said.replace(KEY, "")


def test_a_good_reply_that_talks_of_errors_is_no_failure():
    assert classify(200, {}, {"error": None, "choices": [{"message": {"content": "context length"}}]}) is None
