"""Feeds each parser spoilt copies of valid inputs, for so many seconds of CPU time each.

    python benchmarks/fuzzing.py [SECONDS] [PARSER]...

A fault is an exception other than AerError, or an input that takes over 10 s or 300 MiB. The smallest input for
each fault is kept in a folder that is then named, and the exit status is 1.
"""

import copy
import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
import traceback
import warnings
from pathlib import Path
from random import Random

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from mutations import spoilt_bytes, spoilt_value
from parsers import PARSERS

from aerbench import AerError

SLOW_SECONDS = 10
GROWTH_MIB = 300
CAP_BYTES = 4 * 2**30
ANY_VALUE = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3),
    max_leaves=3,
)


class TooSlow(BaseException):
    """No `except Exception` may swallow it."""


def peak_mib():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def spoilt(seed, random, any_value, any_bytes):
    changes = range(random.choice([1, 1, 1, 2, 3]))
    if isinstance(seed.value, bytes) or random.random() < 0.2:
        data = seed.value if isinstance(seed.value, bytes) else seed.write(seed.value)
        for _ in changes:
            data = spoilt_bytes(data, random, any_bytes)
        return data
    value = copy.deepcopy(seed.value)
    for _ in changes:
        value = spoilt_value(value, random, any_value)
    return seed.write(value)


def fault_of(seed, data):
    """Its place in the source, and its traceback."""
    before = peak_mib()
    signal.setitimer(signal.ITIMER_PROF, SLOW_SECONDS)
    signal.alarm(6 * SLOW_SECONDS)
    try:
        seed.read(data)
    except AerError:
        pass
    except (Exception, TooSlow) as error:
        frames = traceback.extract_tb(error.__traceback__)
        last = [*frames, *(frame for frame in frames if "aerbench" in Path(frame.filename).parts)][-1]
        return f"{type(error).__name__}-{Path(last.filename).stem}-{last.lineno}", traceback.format_exc()
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.alarm(0)
    return ("memory", f"{peak_mib():.0f} MiB\n") if peak_mib() > before + GROWTH_MIB else None


def give_up(*_):
    raise TooSlow


def fuzz(name, seconds, folder):
    seeds, faults, executions = list(PARSERS[name](folder)), {}, 0
    for seed in seeds:
        seed.read(seed.value if isinstance(seed.value, bytes) else seed.write(seed.value))
    resource.setrlimit(resource.RLIMIT_DATA, (CAP_BYTES, resource.getrlimit(resource.RLIMIT_DATA)[1]))
    for alarm in (signal.SIGPROF, signal.SIGALRM):
        signal.signal(alarm, give_up)
    started, random = time.process_time(), Random()

    @settings(database=None, deadline=None, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(ANY_VALUE, st.binary(max_size=8))
    def batch(any_value, any_bytes):
        nonlocal executions
        # Drawing costs more than the quickest parsers do, so one draw serves several inputs.
        for seed in random.choices(seeds, k=10):
            if time.process_time() > started + seconds:
                return
            data = spoilt(seed, random, any_value, any_bytes)
            executions += 1
            if (fault := fault_of(seed, data)) and len(data) < len(faults.get(fault[0], [data + b" "])[0]):
                faults[fault[0]] = data, f"{seed.name}\n{fault[1]}"

    while time.process_time() < started + seconds:
        batch()
    print(
        f"{name:<12}{executions:>10,} executions{time.process_time() - started:>5.0f} s{len(faults):>4} faults"
    )
    return faults


def main(seconds, names):
    if unknown := set(names) - PARSERS.keys():
        sys.exit(f"unknown parser {unknown.pop()!r}. Choose from {', '.join(PARSERS)}.")
    if len(names) > 1:
        return max(subprocess.call([sys.executable, __file__, str(seconds), name]) for name in names)
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HYPOTHESIS_STORAGE_DIRECTORY"] = scratch
        faults = fuzz(names[0], seconds, Path(scratch))
    kept = Path(tempfile.mkdtemp(prefix=f"aer-faults-{names[0]}-")) if faults else None
    for place, (data, story) in faults.items():
        (kept / f"{place}.input").write_bytes(data)
        (kept / f"{place}.txt").write_text(story, errors="backslashreplace")
        print(f"  {kept / place}.txt: {story.splitlines()[-1][:150]!a}")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main(float(sys.argv[1]) if sys.argv[1:] else 60, sys.argv[2:] or list(PARSERS)))
