"""The public functions, the examples and the example plug-in."""

import os
import re
import subprocess
import sys
from importlib.metadata import EntryPoint

import pytest
from guests import BIN, ROOT, finished

import aerbench
from aerbench import InputError
from aerbench.core import plugins
from aerbench.suites import SUITES, _adopted


def test_each_public_name_resolves():
    assert all(getattr(aerbench, name).__name__ == name for name in aerbench.__all__)


@pytest.mark.parametrize(
    ("example", "printed"), [("compare.py", "'transcripts.jsonl'"), ("rollouts.py", "worlds-closed-l1-")]
)
def test_an_example_runs(tmp_path, example, printed):
    assert printed in finished(sys.executable, ROOT / "examples" / example, tmp_path)


def test_the_example_plug_in_adds_a_family_a_suite_an_agent_and_a_transform(tmp_path):
    site = tmp_path / "site"
    install = ("--quiet", "--offline", "--no-build-isolation", "--python", sys.executable, "--target", site)
    finished(BIN / "uv", "pip", "install", *install, ROOT / "examples" / "plugin")
    script = f"""
import aerbench
from aerbench.api.listing import catalogue

(task,) = aerbench.generate("kiln", out="tasks", level=1, secret="plug-in")
print(*(aerbench.grade(task, task / "private" / each).score for each in ("solution", "controls/memoriser")))
peek = "cat {site}/aerbench_kiln/scales.py && mkdir submission && touch submission/seen; true"
for arm in aerbench.run("scales", agent=["weigher", "random"], agent_cmd=peek, mount="{site}", out="run").arms:
    print(arm.arm, arm.score, *arm.outcomes)
print(aerbench.replay("run").ok, aerbench.certify("run/private/tasks").certified)
print(aerbench.run("syn-ledger", agent="nothing", transform="backwards", out="other").complete)
print(catalogue().suites[-1].name)
"""
    printed = finished(
        sys.executable, "-c", script, cwd=tmp_path, env={**os.environ, "PYTHONPATH": str(site)}
    )
    assert printed.splitlines() == [
        "1.0 0.0",
        "weigher 1.0 submitted",
        "random 0.0 submitted",
        "command 0.0 gave_up",
        "True True",
        "True",
        "scales",
    ]


@pytest.mark.parametrize(
    ("targets", "message"),
    [
        (["no_such_package:Thing"], "can't be imported: ModuleNotFoundError"),
        (["json:loads"], "must be a subclass of aerbench.plugin.Family"),
        (["aerbench.plugin:Family"], "give it `summary`"),
        (["one:Thing", "two:Thing"], "Uninstall one"),
    ],
)
def test_a_broken_plug_in_is_named_and_harms_no_other_suite(monkeypatch, targets, message):
    points = [EntryPoint(name, target, "aerbench.suites") for target in targets for name in ("mine", "sim")]
    monkeypatch.setattr(plugins, "entry_points", lambda group: points)
    suites = plugins.Registry("suite", {"sim": lambda: SUITES["sim"]}, _adopted)
    assert (list(suites), suites["sim"]) == (["sim", "mine"], SUITES["sim"])
    with pytest.raises(InputError, match=message):
        suites["mine"]


def test_nothing_needs_an_extra_but_what_names_it(tmp_path):
    script = """
import sys
sys.modules.update(dict.fromkeys(["dask", "distributed", "inspect_ai", "mcp", "pyarrow", "verifiers"]))
import aerbench, aerbench.plugin, aerbench.rl
from aerbench.cli import main

for name in aerbench.__all__:
    getattr(aerbench, name)
open("a.eval", "w")
sys.stderr = sys.stdout
for line in sys.argv[1:]:
    sys.argv = ["aer", *line.split()]
    try:
        main()
    except SystemExit as ending:
        print("status", ending.code or 0)
import aerbench_taskset
"""
    lines = {
        "run syn-ledger --agent nothing --out run": None,
        "export run --out lines": None,
        "export run --out columns --format parquet": "parquet",
        "mcp sim --out served": "mcp",
        "stats a.eval": "inspect",
        "run sim --agent nothing --out far --cluster 127.0.0.1:1": "cluster",
    }
    done = subprocess.run(
        [sys.executable, "-c", script, *lines], cwd=tmp_path, capture_output=True, text=True
    )
    assert re.findall(r"^status (\d)", done.stdout, re.M) == [
        "2" if extra else "0" for extra in lines.values()
    ]
    assert re.findall(r"pip install '\.\[(\w+)\]'", done.stdout) == [
        *filter(None, lines.values()),
        "verifiers",
    ]
