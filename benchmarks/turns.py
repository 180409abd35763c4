"""Prints the figures of docs/turns.md: the same tool loop in aerbench and in Inspect.

Inspect is no dependency of aerbench, so it gets an environment of its own:

    python3 -m venv /tmp/inspect && /tmp/inspect/bin/pip install inspect-ai openai
    .venv/bin/python benchmarks/turns.py /tmp/inspect/bin/inspect
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing, contextmanager, suppress
from dataclasses import astuple, dataclass
from http.client import HTTPConnection
from pathlib import Path

HERE = Path(__file__).resolve().parent
AER = Path(sys.executable).with_name("aer")
AT_ONCE = 4
WAITING = 64
SAMPLE_SECONDS = 0.25
MEMORY_GOAL = 0.75
WAITING_GOAL_MB = 1500


@dataclass(frozen=True)
class Shape:
    episodes: int
    turns: int
    """Calls of the tool. One more request gets the reply that ends the episode."""


SHORT, LONG = Shape(20, 10), Shape(4, 200)
SPEED_GOALS = {SHORT: 2, LONG: 3}


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    tree_mb: float
    largest_mb: float


@dataclass(frozen=True)
class Model:
    port: int

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/v1"

    def get(self, path):
        with closing(HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request("GET", path)
            return json.load(connection.getresponse())


@contextmanager
def instant_model(shape):
    """On leaving, checks that every turn was made, and none twice."""
    command = [sys.executable, HERE / "instant_model.py", str(shape.turns)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        model = Model(int(server.stdout.readline()))
        yield model
        counts = model.get("/counts")
    echoes = shape.episodes * shape.turns
    expected = {"requests": echoes + shape.episodes, "echoes": echoes, "endings": shape.episodes}
    if counts != expected:
        sys.exit(f"The server counted {counts}, where a complete run makes {expected}.")


@dataclass(frozen=True)
class Aerbench:
    tasks: Path
    jobs: int = AT_ONCE
    name = "aerbench"

    def command(self, shape, url):
        return [
            *(AER, "run", self.tasks, "--count", str(shape.episodes), "--out", "run", "--agent", "shell"),
            *("--model", "openai/x", "--base-url", url, "--jobs", str(self.jobs)),
        ]


@dataclass(frozen=True)
class Inspect:
    executable: str
    name = "Inspect"

    def command(self, shape, url):
        limits = ("--max-samples", "--max-connections", "--max-sandboxes", "--max-subprocesses")
        return [
            *(self.executable, "eval", "inspect_task.py", "-T", f"episodes={shape.episodes}"),
            *("--model", "openai/x", "--model-base-url", url, "-M", "responses_api=false"),
            *("--display", "none", "--ctl-server=false", *(f"{limit}={AT_ONCE}" for limit in limits)),
        ]


@contextmanager
def running(command, folder):
    """HOME is empty, since Inspect starts a login shell for each command. The block must wait for the end."""
    (folder / "home").mkdir()
    shutil.copy(HERE / "inspect_task.py", folder)
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(folder / "home"),
        "XDG_CACHE_HOME": str(folder.parent / "cache"),
        "LANG": "C.UTF-8",
        "OPENAI_API_KEY": "sk-fake",
    }
    with (folder / "output").open("w") as output:
        process = subprocess.Popen(
            command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
    try:
        yield process
    finally:
        process.kill()
    if process.wait():
        sys.exit(f"{command[0]} failed:\n{(folder / 'output').read_text()}")


def process_tree(pid):
    children = []
    with suppress(FileNotFoundError, ProcessLookupError):
        for thread in Path(f"/proc/{pid}/task").iterdir():
            with suppress(FileNotFoundError, ProcessLookupError):
                children += (thread / "children").read_text().split()
    return [pid, *(member for child in children for member in process_tree(child))]


def pss_mb(pid):
    """A process that hides its PSS counts with its RSS, which is no less."""
    for file, field in ("smaps_rollup", "Pss:"), ("status", "VmRSS:"):
        with suppress(OSError, IndexError):
            return int(Path(f"/proc/{pid}/{file}").read_text().partition(field)[2].split()[0]) * 1024 / 1e6
    return 0


def wait_sampling(process):
    """The process's use of resources, with that of the children it waited for, and its tree's peak PSS."""
    samples, ended = [0], threading.Event()

    def sample():
        while not ended.wait(SAMPLE_SECONDS):
            samples.append(sum(map(pss_mb, process_tree(process.pid))))

    threading.Thread(target=sample, daemon=True).start()
    _, status, usage = os.wait4(process.pid, 0)
    ended.set()
    process.returncode = os.waitstatus_to_exitcode(status)
    return usage, max(samples)


def measure(harness, shape, folder):
    with instant_model(shape) as model, running(harness.command(shape, model.url), folder) as process:
        started = time.perf_counter()
        usage, tree_mb = wait_sampling(process)
        seconds = time.perf_counter() - started
    return Cost(seconds, usage.ru_utime + usage.ru_stime, tree_mb, usage.ru_maxrss * 1024 / 1e6)


def new_folder(scratch):
    return Path(tempfile.mkdtemp(dir=scratch))


def verdict(met):
    return "met" if met else "MISSED"


def show(name, cost):
    print(
        f"  {name:<18}{cost.seconds:7.2f} s{cost.cpu_seconds:7.2f} s{cost.tree_mb:8.0f} MB"
        f"{cost.largest_mb:10.0f} MB{os.getloadavg()[0]:7.1f}",
        flush=True,
    )


def compare(harnesses, shape, repeats, scratch):
    title = f"{shape.episodes} episodes of {shape.turns}"
    print(f"\n{title:<20}{'wall':>9}{'CPU':>9}{'tree PSS':>11}{'largest RSS':>13}{'load':>7}")
    costs = {harness: [] for harness in harnesses}
    for _ in range(repeats):
        for harness in harnesses:
            costs[harness].append(measure(harness, shape, new_folder(scratch)))
            show(harness.name, costs[harness][-1])
    ours, theirs = (
        Cost(*map(statistics.median, zip(*map(astuple, runs), strict=True))) for runs in costs.values()
    )
    speed, memory, goal = theirs.seconds / ours.seconds, ours.tree_mb / theirs.tree_mb, SPEED_GOALS[shape]
    print(
        f"  speed, by medians: {speed:.2f} x Inspect's (goal {goal}: {verdict(speed >= goal)}); "
        f"by CPU time {theirs.cpu_seconds / ours.cpu_seconds:.2f} x\n"
        f"  memory, by medians: {memory:.2f} of Inspect's (goal {MEMORY_GOAL}: {verdict(memory <= MEMORY_GOAL)}); "
        f"largest process {ours.largest_mb / theirs.largest_mb:.2f}"
    )


def record_sizes(aerbench, folder):
    """A turn's record is a model event of the ledger, with all that follows it up to the next."""
    measure(aerbench, Shape(1, LONG.turns), folder)
    (ledger,) = folder.glob("run/episodes/*/ledger.jsonl")
    sizes = [0]
    for line in ledger.read_bytes().splitlines(keepends=True):
        if json.loads(line)["kind"] == "model":
            sizes.append(0)
        sizes[-1] += len(line)
    print(f"\nA turn's record: {sizes[10]} bytes at turn 10, {sizes[200]} at turn 200")


def waiting(aerbench, folder):
    shape = Shape(WAITING, SHORT.turns)
    with instant_model(shape) as model:
        model.get("/hold")
        with running(aerbench.command(shape, model.url), folder) as process:
            deadline = time.monotonic() + 300
            while (held := model.get("/counts")["endings"]) < WAITING:
                if process.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"Only {held} episodes waited at once:\n{(folder / 'output').read_text()}")
                time.sleep(SAMPLE_SECONDS)
            sizes = list(map(pss_mb, process_tree(process.pid)))
            model.get("/release")
            _, peak_mb = wait_sampling(process)
    print(
        f"{WAITING} episodes waiting at once: {sum(sizes):.0f} MB of PSS in {len(sizes)} processes "
        f"(goal {WAITING_GOAL_MB}: {verdict(sum(sizes) < WAITING_GOAL_MB)}); "
        f"at most {peak_mb:.0f} MB while they end and are graded"
    )


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("inspect", help="the path of an `inspect` executable")
    parser.add_argument("--repeats", type=int, default=3, metavar="N", help="runs of each (default: 3)")
    parser.add_argument("--tasks", type=Path, help=f"a folder of {WAITING} level 0 tasks (default: new ones)")
    options = parser.parse_args()
    if not (executable := shutil.which(options.inspect)):
        parser.error(f"{options.inspect} is not an executable. --help says how to install Inspect.")
    if options.repeats < 1:
        parser.error("--repeats must be 1 or more.")
    if not Path("/proc/thread-self/children").exists():
        parser.error("this kernel doesn't list a process's children, so a tree's memory can't be measured.")
    print(f"Inspect {output_of(executable, '--version')}, {len(os.sched_getaffinity(0))} cores")
    with tempfile.TemporaryDirectory() as scratch:
        tasks = (options.tasks or Path(scratch, "tasks")).resolve()
        if not options.tasks:
            output_of(AER, "generate", "sim", "--level", "0", "--count", str(WAITING), "--out", tasks)
        harnesses = Aerbench(tasks), Inspect(str(Path(executable).absolute()))
        # An unmeasured run leaves bytecode, and the sandbox's two compiled programs, in their caches.
        for harness in harnesses:
            measure(harness, Shape(1, 1), new_folder(scratch))
        for shape in SPEED_GOALS:
            compare(harnesses, shape, options.repeats, scratch)
        record_sizes(Aerbench(tasks), new_folder(scratch))
        waiting(Aerbench(tasks, WAITING), new_folder(scratch))


if __name__ == "__main__":
    main()
