import os
import signal
import subprocess
import sys
import threading
from contextlib import nullcontext
from itertools import count, islice

import pytest

from aerbench.core.errors import BenchError, InputError
from aerbench.lab.pool import LocalPool, Threads

either = pytest.mark.parametrize("executor", [LocalPool, lambda workers: nullcontext(Threads(workers))])


def square(number):
    return number * number, os.getpid()


def refuse(number):
    raise InputError("no such thing")


def die(number):
    os.kill(os.getpid(), signal.SIGKILL)


def test_each_result_comes_from_another_process():
    with LocalPool(2) as pool:
        results, pids = zip(*pool.map(square, range(9)), strict=True)
    assert sorted(results) == [number * number for number in range(9)]
    assert os.getpid() not in pids


def test_threads_all_wait_at_once():
    barrier = threading.Barrier(64, timeout=30)
    assert sorted(Threads(64).map(lambda _: barrier.wait(), range(64))) == list(range(64))


@either
def test_jobs_are_drawn_only_as_workers_come_free(executor):
    endless = count()
    with executor(2) as pool:
        list(islice(pool.map(square, endless), 5))
    assert next(endless) <= 8


@either
def test_a_failure_in_a_worker_reaches_the_caller(executor):
    with pytest.raises(InputError), executor(2) as pool:
        list(pool.map(refuse, range(3)))


def test_a_worker_that_dies_is_an_error_and_not_a_hang():
    with pytest.raises(BenchError), LocalPool(2) as pool:
        list(pool.map(die, range(3)))


@pytest.mark.parametrize("work", ["fails", "dies"])
def test_a_pool_ends_though_large_jobs_and_results_are_on_their_way(work):
    code = f"""
import os, time
from aerbench.core.errors import BenchError
from aerbench.lab.pool import LocalPool

def fails(job):
    return job * 20 if job else 1 / 0

def dies(job):
    time.sleep(0.1) or os._exit(1)

for _ in range(3):
    try:
        with LocalPool(2) as pool:
            list(pool.map({work}, [b"", *[bytes(2**20)] * 9] if {work} is fails else [bytes(2**20)] * 9))
    except (ZeroDivisionError, BenchError):
        print("ended")
"""
    assert subprocess.check_output([sys.executable, "-c", code], timeout=60).split() == [b"ended"] * 3
