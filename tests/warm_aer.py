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
from functools import cache
from importlib import import_module
from pathlib import Path

SECONDS = 400


def run(args, cwd=None):
    server = _server()
    with tempfile.TemporaryDirectory() as folder:
        print(
            json.dumps([args, str(cwd or Path.cwd()), dict(os.environ), folder]),
            file=server.stdin,
            flush=True,
        )
        status = int(server.stdout.readline())
        return subprocess.CompletedProcess(args, status, *(Path(folder, name).read_text() for name in "12"))


@cache
def _server():
    server = subprocess.Popen(
        [sys.executable, __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )
    atexit.register(server.communicate)
    return server


def _serve():
    from aerbench import api
    from aerbench.cli import main

    for module in pkgutil.iter_modules(api.__path__, "aerbench.api."):
        import_module(module.name)
    import_module("aerbench.report.run_text")
    gc.freeze()
    for request in sys.stdin:
        if child := os.fork():
            print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
        else:
            os._exit(_command(main, *json.loads(request)))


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
