"""Indexes 1,000 generated documents of 500 KB, and then runs on them again.

python benchmarks/documents.py [DOCUMENTS]
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

WORDS = 200_000
BYTES = 500_000


def write(folder, count):
    """Words as frequent as Zipf's law has them, and tables of figures that seldom repeat."""
    random = np.random.default_rng(0)
    letters = random.integers(97, 123, (WORDS, 9), dtype=np.uint8)
    words = np.array([bytes(row[: 3 + at % 7]).decode() for at, row in enumerate(letters)])
    folder.mkdir()
    for number in range(count):
        prose = words[random.zipf(1.2, (300, 200)) % WORDS].tolist()
        figures = random.integers(0, 10**6, (300, 15, 6)).astype(str).tolist()
        parts = (
            f"{' '.join(text)}\n\n(in millions of dollars)\n"
            + "".join(f"| {' | '.join(row)} |\n" for row in table)
            for text, table in zip(prose, figures, strict=True)
        )
        (folder / f"bulletin_{number}.txt").write_text("\n".join(parts)[:BYTES])
    return " ".join(words[:12])


def main(count):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        common = write(folder / "documents", count)
        (folder / "questions.csv").write_text(
            "question,answer\n" + "".join(f"{common} {n}?,{n}\n" for n in range(10))
        )
        started = time.monotonic()
        size = sum(
            len(path.read_text().split()) and path.stat().st_size for path in (folder / "documents").iterdir()
        )
        peer = time.monotonic() - started
        command = (
            "run documents --questions questions.csv --documents documents --agent g3 --model "
            "scripted/careful --out"
        )
        for name in ("first", "second"):
            started = time.monotonic()
            subprocess.run(
                [Path(sys.executable).with_name("aer"), *command.split(), name],
                cwd=folder,
                env={**os.environ, "XDG_CACHE_HOME": f"{folder}/cache"},
                check=True,
                capture_output=True,
            )
            seconds = time.monotonic() - started
            print(
                f"the {name} run of 10 questions: {seconds:.0f} s, "
                f"{seconds / peer:.1f} x reading and splitting {size / 1e6:.0f} MB"
            )
        index = sum(path.stat().st_size for path in (folder / "cache").rglob("*.sqlite"))
        most = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
        print(f"the largest process: {most:.0f} MiB (goal 4,096); the index: {index / 1e6:.0f} MB")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
