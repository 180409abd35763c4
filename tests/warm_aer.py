"""Runs `aer` in a fork of a process that has imported it, since the imports cost more than most commands."""

import atexit
import gc
import json
import os
import pkgutil
import signal
import subprocess
import sys
import tempfile
import traceback
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from pathlib import Path

SECONDS = 400


def run(args, cwd=None):
    with tempfile.TemporaryDirectory() as folder:
        status = _ask("wait", _start(args, cwd, folder))
        return subprocess.CompletedProcess(args, status, *(Path(folder, name).read_text() for name in "12"))


@contextmanager
def killed(*args):
    """Runs during the block, and gets SIGKILL at its end.

    A fork skips Python's shutdown, so a test of a gentler ending needs a process of its own.
    """
    with tempfile.TemporaryDirectory() as folder:
        child = _start(list(map(str, args)), None, folder)
        try:
            yield
        finally:
            os.kill(child, signal.SIGKILL)
            _ask("wait", child)


def _start(args, cwd, folder):
    return _ask("start", args, str(cwd or Path.cwd()), dict(os.environ), folder)


def _ask(*request):
    print(json.dumps(request), file=_server().stdin, flush=True)
    return int(_server().stdout.readline())


@cache
def _server():
    server = subprocess.Popen(
        [sys.executable, __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )
    atexit.register(server.communicate)
    return server


def _serve():
    from aerbench.cli import main

    _warm_up()
    gc.freeze()
    for kind, *details in map(json.loads, sys.stdin):
        if kind == "wait":
            print(os.waitstatus_to_exitcode(os.waitpid(*details, 0)[1]), flush=True)
        elif child := os.fork():
            print(child, flush=True)
        else:
            os._exit(_command(main, *details))


def _warm_up():
    """One run builds the validators and loads the templates that every other would."""
    import bench

    from aerbench import api
    from aerbench.api.running import arms_of, plan_run
    from aerbench.api.studying import carry_out
    from aerbench.lab.episode import run_episode
    from aerbench.lab.job import Job
    from aerbench.lab.study import Arm
    from aerbench.suites import SUITES

    for module in pkgutil.iter_modules(api.__path__, "aerbench.api."):
        import_module(module.name)
    list(SUITES.values())
    for name in ("aerbench.report.run_text", "aerbench.models.chat", "genai_prices.data"):
        import_module(name)
    with tempfile.TemporaryDirectory() as folder:
        carry_out(plan_run("worlds", arms_of(["nothing"]), level=0, options={"family": "closed"}), folder)
    # A run leaves making and playing to its workers, so what they prepare would be lost with them.
    for task in bench.fresh_task("sim", 0), bench.fresh_task("worlds", 0):
        with tempfile.TemporaryDirectory() as folder:
            run_episode(Job(task, Arm("warm", command="./target; ./check")), Path(folder))


def _command(main, args, cwd, environment, folder):
    signal.alarm(SECONDS)
    for descriptor, path in enumerate((os.devnull, f"{folder}/1", f"{folder}/2")):
        os.dup2(os.open(path, os.O_RDWR | os.O_CREAT), descriptor)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = ["aer", *args]
    try:
        main()
    except SystemExit as ending:
        return ending.code or 0
    except BaseException:
        traceback.print_exc()
        return 1
    finally:
        sys.stdout.flush()
        sys.stderr.flush()


if __name__ == "__main__":
    _serve()
