"""The parts of a sandbox that differ without root. test_opening.py runs this with no cache folder."""

import os
import tempfile
from contextlib import closing
from pathlib import Path

from aerbench.core.environment import Observation
from aerbench.core.files import write_tree
from aerbench.core.sandbox import Limits, View
from aerbench.sandbox import open_sandbox

FORKS = "import os, time\nfor _ in range(30):\n if not os.fork(): time.sleep(999)"


def check(folder: Path) -> None:
    write_tree(folder, {"data": b"shown", "private/truth": b"secret"})
    view = View(("target",), {"fixed/file": b"fixed"}, mounts=(folder,), hidden=(folder / "private",))
    with closing(open_sandbox(view, Limits(processes=20, disk_bytes=2**20))) as sandbox:
        sandbox.expose(lambda request: Observation(request.files["in"], files={"out": b"back"}))
        for command, output in {
            "./target in out; cat out": b"sentback",
            f"cat {folder}/data; ls -A {folder}/private": b"shown",
            f"echo >{folder}/data; cat {folder}/data": b"shown",
            "chmod 777 fixed/file; echo >fixed/file; mv fixed away; cat fixed/file": b"fixed",
            "grep -h ^Cap /proc/{1,self}/status | cut -f2 | sort -u": b"0000000000000000\n",
            "cat /proc/1/environ || touch / || touch /dev || touch /dev/pts || echo closed": b"closed\n",
            "head -c 2M /dev/zero >/tmp/big || echo full": b"full\n",
            f"python3 -c '{FORKS}' || echo limited": b"limited\n",
            "mkdir -p a/b/c; chmod 0 a/b a /tmp .": b"",
            "ls": b"fixed\nin\ntarget\n",
        }.items():
            result = sandbox.run(["bash", "-c", command], {"in": b"sent"}, seconds=60)
            assert result.stdout == output, (command, result)


if __name__ == "__main__":
    assert os.getuid() != 0
    with tempfile.TemporaryDirectory() as name:
        check(Path(name))
