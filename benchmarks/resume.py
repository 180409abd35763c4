"""A run of 40 episodes, killed at 20 random moments and once by a full disk, beside one that was left alone.

usage: python benchmarks/resume.py [SEED]
"""

import csv
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

AER = Path(sys.executable).with_name("aer")
RUN = "run sim --level 0 --count 5 --trials 4 --agent investigator --agent memoriser --secret resume --jobs 2"
EPISODES, KILLS, EARLY_KILLS = 40, 20, 2
DISK_BYTES, ROOM_BYTES = 128 * 2**20, 200 * 2**10


def start(run: Path) -> subprocess.Popen[str]:
    line = [AER, *RUN.split(), "--out", run]
    return subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def published(run: Path) -> int:
    return len(list(run.glob("episodes/*/episode.json")))


def finished(run: Path) -> dict[str, bytes]:
    """The ledgers of graded episodes, published or not. They hold times, so a repeat would change one."""
    cards = [*run.glob("episodes/*/episode.json"), *run.glob("private/work/*/episode.json")]
    scored = [card.parent for card in cards if b'"scores": null' not in card.read_bytes()]
    return {folder.name: (folder / "ledger.jsonl").read_bytes() for folder in scored}


def scores(run: Path) -> list[tuple[str, ...]]:
    with (run / "results.csv").open() as file:
        return [
            (row["episode"], row["outcome"], row["score"], row["actions"]) for row in csv.DictReader(file)
        ]


def wait_for(count: int, run: Path, driver: subprocess.Popen[str]) -> None:
    while published(run) < count and driver.poll() is None:
        time.sleep(0.02)


def calm(run: Path) -> tuple[float, float]:
    """The seconds before its first episode ends, and between the others."""
    began = time.monotonic()
    with start(run) as driver:
        wait_for(1, run, driver)
        first = time.monotonic()
        driver.communicate()
    print(f"left alone: {published(run)} episodes in {time.monotonic() - began:.0f} s")
    return first - began, (time.monotonic() - first) / EPISODES


def kill(run: Path, after: int, delay: float) -> bool:
    with start(run) as driver:
        wait_for(after, run, driver)
        time.sleep(delay)
        driver.kill()
    tasks = len(list(run.glob("private/tasks/sim-*")))
    print(f"status {driver.returncode} with {tasks} tasks made and {published(run)} episodes published")
    return driver.returncode == -9


def fill_disk(run: Path) -> bool:
    filler = run.with_name("filler")
    filler.write_bytes(bytes(shutil.disk_usage(run).free - ROOM_BYTES))
    with start(run) as driver:
        said = driver.communicate()[1].strip().rpartition("\n")[2]
    filler.unlink()
    print(f"status {driver.returncode} on a full disk with {published(run)} episodes published: {said}")
    return driver.returncode == 1 and "the disk is full" in said


def replay(run: Path) -> int:
    done = subprocess.run([AER, "replay", run], capture_output=True, text=True)
    print(f"replay exits with {done.returncode}: {done.stdout.strip()}")
    return done.returncode


def change_a_byte(run: Path, chance: random.Random) -> None:
    ledger = chance.choice(sorted(run.glob("episodes/*/ledger.jsonl")))
    data = bytearray(ledger.read_bytes())
    data[chance.randrange(len(data))] ^= 1
    ledger.write_bytes(data)


def trial(disk: Path, chance: random.Random) -> dict[str, bool]:
    run, (opening, pace) = disk / "killed", calm(disk / "calm")
    late = sorted(chance.randrange(1, EPISODES) for _ in range(KILLS - EARLY_KILLS))
    moments = [(0, chance.uniform(0, opening)) for _ in range(EARLY_KILLS)]
    moments += [(after, chance.uniform(0, pace)) for after in late]
    hits, states, was_full = 0, [], False
    for number, moment in enumerate(moments):
        if number == KILLS // 2:
            was_full = fill_disk(run)
            states.append(finished(run))
        hits += kill(run, *moment)
        states.append(finished(run))
    with start(run) as driver:
        driver.communicate()
    last, sound = finished(run), replay(run) == 0
    change_a_byte(run, chance)
    return {
        f"{hits} of {KILLS} kills met a running driver": hits == KILLS,
        "the full disk was named": was_full,
        "no finished episode was lost or repeated": all(state.items() <= last.items() for state in states),
        "the ids, outcomes, scores and actions are the same": scores(run) == scores(disk / "calm"),
        f"the run ends with 0 and {EPISODES} episodes": (driver.returncode, len(last)) == (0, EPISODES),
        "it replays until one byte changes": sound and replay(run) == 1,
    }


def main(seed: str = "1", disk: str | None = None) -> int:
    if disk is None:
        with tempfile.TemporaryDirectory() as small:
            mount = ["bwrap", "--dev-bind", "/", "/", "--size", str(DISK_BYTES), "--tmpfs", small]
            return subprocess.run([*mount, sys.executable, "-u", __file__, seed, small]).returncode
    checks = trial(Path(disk), random.Random(seed))
    for claim, holds in checks.items():
        print(f"{'yes' if holds else 'NO '}  {claim}")
    return 0 if all(checks.values()) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
