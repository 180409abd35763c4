"""Real `dask scheduler` and `dask worker` processes on 127.0.0.1, from which the driver's folder is masked.

They are forks of one process that has done their imports, which cost more than the tests.
"""

import gc
import json
import os
import signal
import subprocess
import sys
import traceback
from contextlib import contextmanager
from pathlib import Path

SETTINGS = {
    "DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "1",
    "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
    "DASK_DISTRIBUTED__ADMIN__TICK__INTERVAL": "1s",
    "DASK_DISTRIBUTED__ADMIN__SYSTEM_MONITOR__INTERVAL": "60s",
}
NO_AERBENCH = "import sys; sys.modules.update({name: None for name in sys.modules if 'aerbench' in name})"
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class Farm:
    def __init__(self, folder, masked):
        self.folder, self.masked, self.running, self._started = folder, masked, set(), 0
        wrap = ["bwrap", "--dev-bind", "/", "/", "--tmpfs", masked, "--die-with-parent"]
        self._server = subprocess.Popen(
            [*wrap, sys.executable, __file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env={**os.environ, **SETTINGS},
        )

    def scheduler(self):
        """Its process and its scheduler file. It can't import aerbench."""
        file = self.folder / f"scheduler-{self._started}.json"
        process = self._start("scheduler", ["--port", "0", "--scheduler-file", file], NO_AERBENCH)
        self._wait_for(process, lambda: file.exists() and file.read_text().endswith("}"))
        return process, str(file)

    def worker(self, scheduler, prelude=""):
        """`prelude` is Python that runs first, to give it a fault."""
        line = ["--scheduler-file", scheduler, "--no-nanny", "--nthreads", 1, "--memory-limit", 0]
        disk = self.folder / f"disk-{self._started}"
        return self._start("worker", [*line, "--local-directory", disk], prelude)

    def joined(self, worker):
        self._wait_for(worker, lambda: "Registered to" in self._log(worker))
        return worker

    def kill(self, *processes):
        for process in processes:
            self.running.remove(process)
            os.kill(process, signal.SIGKILL)

    def close(self):
        self.kill(*self.running)
        self._server.communicate()

    def _start(self, kind, arguments, prelude=""):
        self._started += 1
        request = [kind, [*LOOPBACK, *map(str, arguments)], prelude, str(self.folder)]
        print(json.dumps(request), file=self._server.stdin, flush=True)
        process = int(self._server.stdout.readline())
        self.running.add(process)
        return process

    def _log(self, process):
        log = self.folder / f"{process}.log"
        return log.read_text() if log.exists() else ""

    def _wait_for(self, process, condition):
        from bench import wait_until

        wait_until(lambda: condition() or "Traceback" in self._log(process))
        assert condition(), self._log(process)


@contextmanager
def farming(folder, masked):
    farm = Farm(folder, masked)
    try:
        yield farm
    finally:
        farm.close()


def _serve():
    from importlib import import_module

    from distributed.cli import dask_scheduler, dask_worker
    from distributed.versions import get_versions

    for name in ("aerbench.lab.cluster.worker", "aerbench.models.chat", "distributed.http.worker.prometheus"):
        import_module(name)
    get_versions()
    gc.freeze()
    children = []
    for kind, arguments, prelude, folder in map(json.loads, sys.stdin):
        if child := os.fork():
            children.append(child)
            print(child, flush=True)
            continue
        log = os.open(Path(folder, f"{os.getpid()}.log"), os.O_WRONLY | os.O_CREAT)
        for descriptor, opened in enumerate((os.open(os.devnull, os.O_RDONLY), log, log)):
            os.dup2(opened, descriptor)
        try:
            signal.alarm(600)
            exec(prelude, {})
            {"scheduler": dask_scheduler, "worker": dask_worker}[kind].main(arguments)
        except Exception:
            traceback.print_exc()
        finally:
            os._exit(0)
    # Only now, so that the id of one that has died can't pass to another process before a test kills it.
    for child in children:
        os.waitpid(child, 0)


if __name__ == "__main__":
    _serve()
