"""Finds the installed programs and libraries that do a program's job."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing

from aerbench.core.sandbox import Sandbox, Start
from aerbench.lab.forge.bench import Bench
from aerbench.sandbox import open_sandbox
from aerbench.suites.programs.cases import Outcome, Test
from aerbench.suites.programs.host import installed
from aerbench.suites.programs.running import FOLDER

_USUAL_TOOLS = """
    awk b2sum base32 base64 basename bc bzip2 cal cksum cmp col colrm column comm cut date dc diff dirname expand expr
    factor fmt fold grep gzip hd head hexdump iconv join jq lz4 md5sum nl numfmt od paste pr printf ptx rev sed seq
    sha1sum sha256sum sha512sum shuf sort strings sum tac tail tr tree tsort unexpand uniq wc xxd xz zstd
"""
_SAMPLE = 12
_LEAST_SHARE = 0.25
_SECONDS = 0.5
_MOST_MENTIONS = 40
_MOST_STALLS = 2


def equivalents_of(bench: Bench, tests: Sequence[Test]) -> Iterator[tuple[str, str]]:
    """By name, and by what the usual tools and those that the docs mention print on a sample of the tests."""
    for name in dict.fromkeys((bench.name, f"lib{bench.name}", *bench.build.libraries)):
        if installed(name):
            yield name, "has its name"
    sample = _sample(tests, bench)
    mentioned = [
        word for word in re.findall(r"`(\w+)[` ]|(\w+) ?\(1\)", bench.manual.text) for word in word if word
    ]
    rivals = [
        name
        for name in dict.fromkeys([*_USUAL_TOOLS.split(), *mentioned[:_MOST_MENTIONS]])
        if installed(name)
    ]
    enough = max(2, _LEAST_SHARE * len(sample))
    with closing(open_sandbox()) as sandbox:
        for name in rivals:
            if name != bench.name and (same := _agreements(sandbox, bench, name, sample, enough)) >= enough:
                yield name, f"prints the same on {same} of {len(sample)} tests"


def _sample(tests: Sequence[Test], bench: Bench) -> list[tuple[Test, Outcome]]:
    """Of plain successes. Many programs would pass one that only repeats its input."""
    plain = [
        (test, outcome)
        for test, outcome in zip(tests, bench.expected(tests), strict=True)
        if outcome
        and len(test.commands) == 1
        and not outcome.is_refusal
        and (said := outcome.replies[0].stdout.strip())
        and not any(said in text for text in (*test.inputs, " ".join(test.args).encode()))
    ]
    return plain[:: 1 + len(plain) // _SAMPLE]


def _agreements(
    sandbox: Sandbox, bench: Bench, name: str, sample: Sequence[tuple[Test, Outcome]], enough: float
) -> int:
    """It stops counting once they can't be `enough`."""
    same = stalls = 0
    for tried, (test, outcome) in enumerate(sample):
        if stalls == _MOST_STALLS or same + len(sample) - tried < enough:
            break
        if (name, test.digest) not in bench.rivals:
            (command,) = test.commands
            result = sandbox.run(
                [name, *command.args], test.files, seconds=_SECONDS, start=Start(command.stdin, {}, FOLDER)
            )
            bench.rivals[name, test.digest] = result.stdout == outcome.replies[0].stdout, bool(result.stopped)
        agreed, stalled = bench.rivals[name, test.digest]
        same, stalls = same + agreed, stalls + stalled
    return same
