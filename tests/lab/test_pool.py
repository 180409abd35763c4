import os
import signal
from itertools import count, islice

import pytest

from aerbench.core.errors import BenchError, InputError
from aerbench.lab.pool import LocalPool


def square(number, folder):
    (folder / "pid").write_text(str(os.getpid()))
    return number * number


def refuse(number, folder):
    raise InputError("no such thing")


def die(number, folder):
    os.kill(os.getpid(), signal.SIGKILL)


def test_each_result_comes_from_another_process_with_its_own_folder():
    with LocalPool(2) as pool:
        found = [
            (result, int((folder / "pid").read_text()), folder)
            for result, folder in pool.map(square, range(9))
        ]
    results, pids, folders = zip(*found, strict=True)
    assert sorted(results) == [number * number for number in range(9)]
    assert os.getpid() not in pids
    assert len(set(folders)) == 9
    assert not any(folder.parent.exists() for folder in folders)


def test_jobs_are_drawn_only_as_workers_come_free():
    endless = count()
    with LocalPool(2) as pool:
        list(islice(pool.map(square, endless), 5))
    assert next(endless) <= 9


@pytest.mark.parametrize(("work", "error"), [(refuse, InputError), (die, BenchError)])
def test_a_failure_in_a_worker_reaches_the_caller(work, error):
    with pytest.raises(error), LocalPool(2) as pool:
        list(pool.map(work, range(3)))
