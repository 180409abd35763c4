import json
import socket
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import count
from pathlib import Path

import dask.config
import pytest
from bench import QUICK_SUITE, aer, rows, wait_until
from dask_farm import NO_AERBENCH, farming
from providers import KEY, Says, bash, error, serve
from warm_aer import killed

from aerbench.api.replaying import replay
from aerbench.api.running import arms_of, plan_run
from aerbench.api.studying import carry_out
from aerbench.core import extras
from aerbench.core.conditions import Conditions
from aerbench.core.errors import BenchError, InputError
from aerbench.core.files import read_tree
from aerbench.core.model import ModelSpec

WITH_KEY = f"import os; os.environ.update(OPENAI_API_KEY={KEY!r}, AER_CHECKPOINT_SECONDS='0')"
_NUMBERS = count()


@pytest.fixture(scope="module")
def whole_farm(tmp_path_factory):
    with farming(tmp_path_factory.mktemp("farm"), tmp_path_factory.mktemp("driver")) as farm:
        farm.shared = farm.scheduler()
        yield farm


@pytest.fixture
def farm(whole_farm):
    yield whole_farm
    whole_farm.kill(*whole_farm.running - {whole_farm.shared[0]})


@pytest.fixture
def scheduler(farm):
    return farm.shared[1]


@pytest.fixture
def out(farm):
    return farm.masked / f"run-{next(_NUMBERS)}"


def plan(cluster, arms=None, **options):
    arms = arms or arms_of(["g0"], models=[ModelSpec("scripted/careful")])
    quick = {"level": 0, "options": {"family": "closed"}, "secret": "cluster"}
    return plan_run("worlds", arms, cluster=cluster, **quick, **options)


def asking(server, **options):
    """One model call for each episode."""
    return arms_of(["g0"], models=[server.spec("chat", price=(1e4, 0), **options)])


def ledgers(run):
    return {path: path.read_bytes() for path in run.glob("episodes/*/ledger.jsonl")}


def left_on_workers(farm, run, episode=""):
    name = Path((run / "private/cluster").read_text(), episode)
    return list(farm.folder.glob(f"disk-*/*/aerbench-*/{name}"))


def test_results_equal_the_local_ones_on_workers_that_cant_see_the_driver(farm, scheduler, out):
    out.mkdir()
    blind = f"import os; assert not os.path.exists({str(out)!r})"
    for _ in range(2):
        farm.joined(farm.worker(scheduler, prelude=blind))
    line = r"mkdir -p submission/a; printf '\377' > 'submission/a/é b'"
    arms = [*arms_of(["g3"], models=[ModelSpec("scripted/careful")]), *arms_of(command=line)]
    there = carry_out(plan(scheduler, arms, count=2), out / "there")
    here = carry_out(plan(None, arms, count=2), out / "here")

    def timeless(run):
        timed = ("seconds", "cost", "efficiency")
        return [{k: v for k, v in row.items() if not k.endswith(timed)} for row in rows(run.folder)]

    def files(run):
        found = read_tree(run.folder).files
        return {name: data for name, data in found.items() if "/submission/" in name or "/tasks/" in name}

    assert there.complete
    assert there.arms[0].score > 0
    assert timeless(there) == timeless(here)
    assert files(there) == files(here)
    assert b"\xff" in files(there).values()
    assert replay(there.folder).ok
    assert not left_on_workers(farm, there.folder)


def test_a_killed_worker_costs_only_the_episode_that_it_was_running(farm, scheduler, out):
    first, finished = farm.joined(farm.worker(scheduler)), {}

    def script(request):
        if request.number == 2:
            wait_until(lambda: len(ledgers(out)) == 2)
            finished.update(ledgers(out))
            farm.kill(first)
            farm.worker(scheduler)
        return Says("done")

    with serve(script) as server:
        done = carry_out(plan(scheduler, asking(server), trials=4), out)
    assert (done.complete, len(done.episodes), len(server.requests)) == (True, 4, 5)
    assert finished.items() < ledgers(out).items()


def test_a_killed_driver_loses_and_repeats_nothing_that_its_workers_finish(farm, scheduler, out):
    for _ in range(2):
        farm.joined(farm.worker(scheduler))
    is_dead = threading.Event()

    def script(request):
        if request.number >= 2:
            is_dead.wait(60)
        return Says("done")

    with serve(script) as server:
        spec = server.spec("chat")
        model = ["--agent", "g0", "--model", spec.name, "--base-url", spec.base_url, "--price", "10000,0"]
        line = ["run", *QUICK_SUITE, "--trials", 8, *model, "--cluster", scheduler, "--out", out]
        with killed(*line):
            wait_until(lambda: len(ledgers(out)) == 2 and len(server.requests) == 4)
        finished = ledgers(out)
        is_dead.set()
        resumed = aer(*line, "--json")
    assert resumed.returncode == 0, resumed.stderr
    assert (len(json.loads(resumed.stdout)["episodes"]), len(server.requests)) == (8, 8)
    assert finished.items() < ledgers(out).items()


def test_a_job_that_kills_each_worker_is_a_bench_error_and_its_neighbours_are_scored(farm, scheduler, out):
    fatal = (
        "import os, aerbench.lab.sites as s; run = s.run_episode\n"
        "s.run_episode = lambda job, *rest: run(job, *rest) if job.trial else os._exit(1)"
    )
    with ThreadPoolExecutor(1) as pool:
        worker = farm.joined(farm.worker(scheduler, prelude=fatal))
        running = pool.submit(carry_out, plan(scheduler, trials=3), out)
        while not running.done():
            if "(zombie)" in Path(f"/proc/{worker}/status").read_text():
                worker = farm.worker(scheduler, prelude=fatal)
            time.sleep(0.05)
    first, *others = running.result().episodes
    assert (first.outcome, first.scores, running.result().complete) == ("bench_error", None, False)
    assert "each worker that was given this job died" in first.error
    assert [bool(each.scores) for each in others] == [True, True]


def test_keys_are_the_workers_and_costs_and_checkpoints_last_over_attempts(farm, scheduler, out, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-the-drivers-own-key")
    farm.joined(farm.worker(scheduler, prelude=WITH_KEY))
    with serve(lambda _: bash("true")) as server:
        arms = arms_of(["shell"], models=[server.spec("chat", price=(1e4, 0))])
        for limit, calls in ((3, 3), (5, 5)):
            done = carry_out(plan(scheduler, arms, trials=2, max_cost=limit), out)
            assert (len(server.requests), done.complete) == (calls, False)
            assert f"the run has cost ${limit}.00" in done.stopped
        server.script = lambda _: Says("done")
        assert any(each.resumed for each in carry_out(plan(scheduler, arms, trials=2), out).episodes)
    assert {request.headers["authorization"] for request in server.requests} == {f"Bearer {KEY}"}
    lines = (out / "private/spending").read_text().split(";")[:-1]
    assert sum(int(line.split()[0]) for line in lines) == 7 * 110


def test_what_a_worker_lacks_is_one_error_that_names_it(farm, scheduler, out):
    lacking = (
        "import os, aerbench.sandbox.toolkits as t, aerbench.lab.cluster.needs as n, aerbench.suites as s\n"
        "os.environ.pop('ANTHROPIC_API_KEY', None); t.PROGRAM_FOLDERS = ('/nowhere',)\n"
        "n.suite_named = lambda name: s.suite_named(name.replace('vm', 'a-plug-in'))"
    )
    farm.joined(farm.worker(scheduler, prelude=lacking))
    (mount := out.with_suffix(".mount")).mkdir()
    debugging = arms_of(["nothing"], conditions=Conditions(tools="T2"))
    with serve(lambda _: error(401, "Incorrect API key", "invalid_api_key")) as server:
        for words, planned in {
            "it has no .*mount, which doesn't travel": plan(
                scheduler, arms_of(command="true", mounts=[mount])
            ),
            "no key for anthropic": plan(scheduler, arms_of(["g0"], models=[ModelSpec("anthropic/claude")])),
            "T2 needs gdb": plan_run("sim", debugging, cluster=scheduler),
            "unknown suite": plan_run("vm", arms_of(["nothing"]), cluster=scheduler),
            "key": plan(scheduler, asking(server), trials=20),
        }.items():
            with pytest.raises(InputError, match=f"^the worker tcp://127.0.0.1:.*{words}"):
                carry_out(planned, out)
            assert not list(out.iterdir())
        assert 1 <= len(server.requests) < 20


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (
            "import aerbench.lab.cluster.door as d; d.version = lambda _: '0.0.1'",
            r"has aerbench 0\.0\.1 .* and the driver has aerbench",
        ),
        (
            "import aerbench.lab.cluster.needs as n\n"
            "def none(): raise n.InputError('no sandbox works')\n"
            "n.chosen_sandbox = none",
            "no sandbox works",
        ),
        (NO_AERBENCH, "can't run aerbench"),
    ],
    ids=["another version", "no sandbox", "no aerbench"],
)
def test_an_unfit_worker_that_joins_late_is_one_error_and_runs_nothing(farm, scheduler, out, fault, words):
    farm.joined(farm.worker(scheduler))
    is_over = threading.Event()

    def script(request):
        if request.number == 1:
            farm.worker(scheduler, prelude=fault)
            is_over.wait(20)
        return Says("done")

    with serve(script) as server:
        with pytest.raises(InputError, match=words):
            carry_out(plan(scheduler, asking(server), trials=6), out)
        assert (len(rows(out)), len(server.requests)) == (1, 2)
        assert not left_on_workers(farm, out, rows(out)[0]["episode"])
        is_over.set()


def test_it_waits_aloud_for_a_worker_and_outlives_its_scheduler(farm, scheduler, out, caplog):
    process, mortal = farm.scheduler()
    is_over = threading.Event()

    def script(request):
        if request.number == 1:
            wait_until(lambda: ledgers(out))
            farm.kill(process)
            is_over.wait(20)
        return Says("done")

    with serve(script) as server, ThreadPoolExecutor(1) as pool:
        planned = plan(mortal, asking(server), trials=3)
        running = pool.submit(carry_out, planned, out)
        wait_until(lambda: "has no workers" in caplog.text)
        worker = farm.worker(mortal)
        with pytest.raises(BenchError, match=r"the scheduler at .* stopped answering"):
            running.result()
        farm.kill(worker)
        is_over.set()
        finished = ledgers(out)
        farm.joined(farm.worker(scheduler))
        assert carry_out(replace(planned, cluster=scheduler), out).complete
    assert len(finished) == 1
    assert finished.items() < ledgers(out).items()
    assert Counter(record.name for record in caplog.records) == {"aerbench.lab.cluster.crew": 1}


def test_a_cluster_that_cant_be_reached_is_one_error(tmp_path):
    with socket.socket() as closed, dask.config.set({"distributed.comm.timeouts.connect": "100ms"}):
        closed.bind(("127.0.0.1", 0))
        port = closed.getsockname()[1]
        for address, words in {
            f"tcp://127.0.0.1:{port}": "no Dask scheduler could be reached",
            f"tls://127.0.0.1:{port}": "settings for TLS",
            "pigeon://127.0.0.1": "no Dask scheduler could be reached",
            str(tmp_path / "scheduler.json"): "is missing, or is no scheduler file",
            "": "--cluster is empty",
        }.items():
            with pytest.raises(InputError, match=words):
                carry_out(plan(address), tmp_path / "run")
            assert not list((tmp_path / "run").iterdir())


def test_a_study_takes_a_cluster_too(tmp_path):
    (tmp_path / "study.yaml").write_text("tasks: {suite: worlds, count: 1}\narms: [{agent: nothing}]")
    done = aer("study", "study.yaml", "--cluster", "missing.json", "--out", "run", cwd=tmp_path)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "missing.json is missing" in done.stderr


def test_the_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda _: None)
    with pytest.raises(InputError, match=r"--cluster needs the extra `cluster`"):
        carry_out(plan("tcp://127.0.0.1:1"), tmp_path)
