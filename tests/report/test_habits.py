"""What the report shows of worlds."""

import re

import pytest
from bench import aer
from playwright.sync_api import expect
from report.made_runs import add_measures, make_run, model_arm, write_ledger

from aerbench.api.reporting import make_report
from aerbench.lab.summary import Measured
from aerbench.report.habits import GROUPS
from aerbench.suites.worlds.metrics import costs, measures
from aerbench.suites.worlds.trace import Trace

ARM = model_arm("steady")


@pytest.fixture
def run(tmp_path):
    run = make_run(tmp_path / "run", {ARM: [1.0, 1.0, 0.0, None]}, count=4)
    for place, returned in enumerate((1.0, 0.5, None)):
        spent = {"token_cost": 30_000, "tool_cost": 10, "total_cost": 40}
        add_measures(run, f"e0-{place}", return_rate=returned, revision_rate=None, **spent)
    return run


def cells(table, selector):
    return [" ".join(text.split()) for text in table.locator(selector).all_inner_texts()]


def test_a_mean_stands_on_the_episodes_to_which_its_measure_applies(run):
    (arm,) = make_report([run], None).arms
    assert arm.measures["return_rate"] == Measured(0.75, 2)
    assert "revision_rate" not in arm.measures
    assert arm.pass_k_per_cost == pytest.approx({1: 2 / 3 / 40})


def test_every_metric_has_a_place_in_the_report():
    shown = {name for group in GROUPS for name in group.columns} | {part.column for part in costs.PARTS}
    assert set(measures(Trace((), (), (), (), (), ()), None, ())) - shown == {"total_cost", "efficiency"}


def test_the_terminal_shows_return_beside_revision(run):
    assert re.search(r"agent +returns +revises .*\n.*\nsteady +0\.75 +- .* 40\.00", aer("report", run).stdout)


def test_revision_stands_beside_return_even_where_it_does_not_apply(show, run):
    table = show(run).locator("#habits table")
    expect(table).to_have_count(1)
    assert cells(table, "th")[1:3] == ["Returns after a distraction", "Revises on evidence"]
    assert cells(table, "td")[1:3] == ["0.75 2", "\N{EN DASH}"]


def test_costs_are_drawn_weighted_and_listed_raw(show, run):
    section = show(run).locator("#total-cost")
    tokens, calls = (section.locator(f"rect.{part}_cost").bounding_box() for part in ("token", "tool"))
    assert tokens["width"] == pytest.approx(3 * calls["width"], abs=1)
    assert calls["x"] == pytest.approx(tokens["x"] + tokens["width"], abs=1)
    assert cells(section, "td")[1:4] == ["30,000", "\N{EN DASH}", "10.0"]
    expect(section).to_contain_text("pass^1 over cost 0.0167")


def test_wide_tables_do_not_widen_a_phones_page(show, run):
    assert show(run, width=380).evaluate("document.documentElement.scrollWidth") == 380


def test_another_suites_run_gets_none_of_it(tmp_path):
    run = make_run(tmp_path / "run", {ARM: 0.5})
    add_measures(run, "e0-0", coverage=0.5)
    assert "revises" not in aer("report", run).stdout
    assert not re.search('id="(habits|total-cost)"', (run / "report.html").read_text())


def test_a_series_shows_its_typed_calls_and_where_its_episodes_meet(show, run):
    def call(tool, arguments, status=0, stdout="", stderr=""):
        output = {"status": status, "stdout": stdout, "stderr": stderr, "files": {}}
        return "action", {"evidence": 1, "tool": tool, "input": arguments, "output": output}

    events = [
        call("list_orders", {"customer": "<b>", "page": 2}, stdout='{"rows":[{"id":1},{"id":2}]}'),
        ("next_episode", {"outcome": "submitted", "spent": {"actions": 1}, "carry": {"notes.md": "ab"}}),
        call("ship_order", {}, status=1, stderr="no such order"),
    ]
    write_ledger(run, "e0-0", events)
    page = show(run, address="#episode-0-e0-0")
    gists = ['list_orders(customer: "<b>", page: 2)', "submitted, carrying notes.md", "ship_order()"]
    assert cells(page, ".event summary code") == gists
    assert cells(page, ".event.failed summary code") == gists[2:]
    page.locator(".event summary").first.click()
    result = page.locator(".event pre").nth(1).inner_text()
    assert result == '{\n  "rows": [\n    {"id":1},\n    {"id":2}\n  ]\n}'
