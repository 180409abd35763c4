"""Times building and opening a report on 10,000 episodes, beside reading the same files.

A real run's episodes are copied to that number, so ledgers have their true size and content.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from aerbench.api.reporting import write_report
from aerbench.lab.records import read_run
from aerbench.report.html.findings import find

AER = Path(sys.executable).with_name("aer")
TASKS = 5_000
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def aer(*arguments):
    subprocess.run([AER, *map(str, arguments)], check=True, capture_output=True)


def multiply(small, large):
    """Ledgers are hard links, which keeps 900 MB of them off the disk and in the cache, for the peer too."""
    card = json.loads((small / "run.json").read_bytes())
    count, card["study"]["count"] = card["study"]["count"], TASKS
    large.mkdir()
    (large / "run.json").write_text(json.dumps(card))
    for path in small.glob("episodes/*/episode.json"):
        episode = json.loads(path.read_bytes())
        for place in range(episode["place"], TASKS, count):
            copy = episode | {"id": f"{episode['id']}{place}", "task": f"sim-{place}", "place": place}
            folder = large / "episodes" / copy["id"]
            folder.mkdir(parents=True)
            (folder / "episode.json").write_text(json.dumps(copy))
            os.link(path.with_name("ledger.jsonl"), folder / "ledger.jsonl")


def read_all(run):
    return sum(len(path.read_bytes()) for path in run.glob("episodes/*/*"))


def time_browser(report, plain):
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        sys.exit("Chromium is not on PATH. `make browser` installs it.")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program, args=QUIET).new_page()
        page.goto(plain.as_uri())  # Untimed: the browser is still starting.
        row("open a page of the same size that shows nothing", lambda: page.goto(plain.as_uri()))
        row("open the report, to its last byte", lambda: page.goto(report.as_uri()))
        painted = page.wait_for_function(
            "performance.getEntriesByName('first-contentful-paint')[0]?.startTime"
        )
        print(f"{'  its verdict is on the screen after':<56}{painted.json_value() / 1000:7.2f} s")
        link = page.locator("#rows a").first
        row("open a transcript", lambda: (link.dispatch_event("click"), page.wait_for_selector(".timeline")))


def row(label, work):
    print(f"{label:<56}{seconds(work):7.2f} s", flush=True)


def main():
    with tempfile.TemporaryDirectory() as scratch:
        small, large, plain = (Path(scratch, name) for name in ("small", "large", "plain.html"))
        agents = ("--agent", "investigator", "--agent", "static")
        aer("run", "sim", "--level", 1, "--count", 4, *agents, "--out", small)
        record = read_run(small)
        row("8 episodes: the first write_report of a process", lambda: write_report(find([record]), plain))
        multiply(small, large)
        row(f"10,000 episodes: read their files, {read_all(large) / 1e6:,.0f} MB", lambda: read_all(large))
        row("10,000 episodes: aer report, the whole process", lambda: aer("report", large))
        size = (large / "report.html").stat().st_size
        print(f"the report is {size / 1e6:.1f} MB")
        plain.write_text(f'<!doctype html><script type="text/plain">{"x" * size}</script>')
        time_browser(large / "report.html", plain)


if __name__ == "__main__":
    main()
