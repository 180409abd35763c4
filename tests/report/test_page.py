"""The report, in Chromium."""

import shutil

import pytest
from bench import aer, sim_task
from playwright.sync_api import expect
from providers import KEY, Says, bash, in_turn, serve
from report.made_runs import make_run, model_arm, put, write_ledger

from aerbench.core import stored
from aerbench.core.budget import Spent
from aerbench.core.explanation import Claim, Explanation, Failure
from aerbench.lab.study import Arm, Planned
from aerbench.report.html import transcripts

GOOD, TWIN, POOR = model_arm("good"), model_arm("twin"), model_arm("poor")
FIRST = "#episode-0-e0-0"
EXPLAINED = "explanations/e0-0.json"
MARKUP = "</script><img src=x onerror=alert(1)><!--<script>\"'{{7*7}}"


@pytest.fixture
def run(tmp_path):
    return tmp_path / "run"


def texts(page, selector):
    return [" ".join(text.split()) for text in page.locator(selector).all_inner_texts()]


def test_it_opens_with_the_verdict(show, run):
    page = show(make_run(run, {POOR: 0.1, GOOD: 0.9}))
    assert texts(page, "h1")[0].startswith("good is better than poor (+0.800, interval")
    assert "model openai/good · agent shell" in texts(page, "#leaderboard td.who")[0]


def test_it_names_the_study_unless_the_folder_does(show, tmp_path):
    page = show(make_run(tmp_path / "run", {GOOD: 0.9}), make_run(tmp_path / "made", {POOR: 0.1}))
    assert [line.partition(" · 1 arm")[0] for line in texts(page, ".run")] == ["Run run · made", "Run made"]


def test_one_arm_opens_with_its_score_interval_and_denominator(show, run):
    (sentence,) = texts(show(make_run(run, {GOOD: [0.5] * 9 + [None]})), "h1")
    assert sentence.startswith("good scores 0.500 (95% interval 0.")
    assert sentence.endswith("on 9 tasks; 9 of 12 episodes scored).")


def test_a_run_without_scores_says_so_and_ranks_nobody(show, run):
    page = show(make_run(run, {GOOD: None, POOR: []}))
    assert texts(page, "h1") == ["No episode has a score yet."]
    assert texts(page, "td.rank") == ["\N{EN DASH}"] * 2


def test_arms_that_cannot_be_told_apart_share_a_rank_though_no_comparison_was_planned(show, run):
    planned = (Planned("good", "poor", ("model",)),)
    page = show(make_run(run, {POOR: 0.1, GOOD: 0.9, TWIN: 0.9}, comparisons=planned))
    assert texts(page, "td.rank") == ["=1", "=1", "3"]


def test_a_score_is_drawn_where_its_ruler_says(show, run):
    page = show(make_run(run, {GOOD: 0.5}))
    dot, label = page.locator("#leaderboard .dot"), page.locator("#leaderboard text", has_text="0.5")
    middles = [box["x"] + box["width"] / 2 for box in (dot.bounding_box(), label.bounding_box())]
    assert middles[0] == pytest.approx(middles[1], abs=2)


@pytest.mark.parametrize("unlike", [{"secret": "two"}, {"version": "9.9"}, {"count": 5}])
def test_runs_under_unlike_conditions_are_not_ranked_together(show, tmp_path, unlike):
    page = show(make_run(tmp_path / "a", {GOOD: 0.9}), make_run(tmp_path / "b", {POOR: 0.1}, **unlike))
    assert page.locator("#leaderboard table").count() == 2
    assert texts(page, "td.rank") == ["1", "1"]


def test_a_sweep_has_a_table_for_each_budget_and_a_curve(show, run):
    arms = {model_arm(f"at {n}", "openai/x", actions=n): n / 500 for n in (100, 200, 400)}
    page = show(make_run(run, arms))
    assert page.locator("#leaderboard table").count() == 3
    assert page.locator(".sweep .curve").count() == 2
    assert "slope +0.300 a doubling" in page.inner_text(".sweep")


def test_controls_and_missing_episodes_are_marked_beside_every_figure(show, run):
    page = show(make_run(run, {Arm("control", "static"): [0.2] * 8 + [None], GOOD: 0.9}))
    for part in ("header", "#leaderboard", "#differences", "#vector", "#cost", ".pareto", "#outcomes"):
        assert "control instrument check 1 without a score 3 not run" in texts(page, part)[0], part
    assert "control instrument check" in texts(page, "#rows")[0]
    assert "good instrument check" not in texts(page, "body")[0]


def test_seen_secrets_and_confounded_comparisons_are_marked(show, tmp_path):
    seen = make_run(tmp_path / "a", {GOOD: 0.9}, repeatable=True)
    other = model_arm("other", actions=5)
    page = show(seen, make_run(tmp_path / "b", {other: 0.1}, repeatable=True, secret_spent=True))
    assert texts(page, "#leaderboard .warn") == ["repeatable tasks", "spent secret"]
    assert texts(page, "#differences .warn") == ["confounded by budget"]
    assert "Confounded" in page.inner_text("h1")


@pytest.mark.parametrize(("unit", "cost"), [("dollars", 0.5), ("tokens", None)])
def test_the_pareto_front_uses_the_best_cost_that_was_measured(show, run, unit, cost):
    spent = {"good": Spent(tokens=100, cost=cost), "poor": Spent(tokens=900, cost=cost and 2.0)}
    page = show(make_run(run, {GOOD: 0.9, POOR: 0.1}, spent=spent))
    assert f"{unit} an episode" in page.text_content(".pareto svg")
    assert page.text_content(".pareto g:has(.hollow) title").startswith("poor")


def test_the_list_pages_filters_and_sorts(show, run):
    page = show(make_run(run, {GOOD: 0.9, POOR: [0.1] * 11 + [None]}))
    page.click("#next")
    assert page.inner_text("#shown") == "21 to 24 of 24"
    page.select_option("#order", "lowest")
    assert "0.100" in texts(page, "#rows tr")[0]
    page.select_option("#arm", label="poor")
    page.select_option("#outcome", "provider_error")
    assert ["no score" in row for row in texts(page, "#rows tr")] == [True]
    page.fill("#search", "nothing like it")
    assert page.inner_text("#shown") == "No episode matches."


def test_a_real_episode_shows_its_turns_commands_and_actions(show, run, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    script = in_turn(
        bash("./target new a.sav", reasoning="Try a new game.", input_tokens=1234), Says("Done.")
    )
    with serve(script) as server:
        model = ("--agent", "shell", "--model", "openai/x", "--base-url", f"{server.url}/v1")
        done = aer("run", sim_task(0).save(run.parent), *model, "--out", run)
    assert (run / "report.html").is_file(), done.stderr
    page = show(run)
    assert page.locator(".event").count() == 0
    page.click("#rows a")
    for text in (
        "Try a new game.",
        "1,234 in",
        "calls bash",
        "result of bash",
        "semantic_spec.yaml is missing",
    ):
        expect(page.locator("#viewer")).to_contain_text(text)
    page.locator(".event.action summary").first.click()
    expect(page.locator(".event.action").first).to_contain_text("left a.sav, in hex")
    page.keyboard.press("Escape")
    expect(page.locator("#viewer")).to_be_hidden()


def test_the_truth_appears_only_once_the_run_is_revealed(show, run):
    make_run(run, {GOOD: 0.5})
    claims = (
        Claim("field", "gold: offset 12", "gold: offset 12", True),
        Claim("field", "fame: offset 14", "fame: offset 3", False),
        Claim("field", "", "spare: offset 9", None),
        Claim("field", "luck: offset 16", "", False),
    )
    failure = Failure(
        "rule debts", "./target month", "exit 0\ngold = 5\nfame = 1", "exit 0\ngold = 7\nfame = 1"
    )
    put(run / "private" / EXPLAINED, stored.dump(Explanation(claims, failure)))
    page = show(run, address=FIRST)
    assert "offset" not in page.inner_text("#viewer")
    shutil.move(run / "private", run / "revealed")
    page.goto("about:blank")
    page = show(run, address=FIRST)
    assert texts(page, ".claims summary") == ["Fields 1 of 3 right"]
    assert texts(page, ".claims tbody tr") == [
        "✗ wrong fame: offset 14 fame: offset 3",
        "✗ wrong luck: offset 16 no claim",
        "✓ right gold: offset 12 gold: offset 12",
        "not scored nothing like it spare: offset 9",
    ]
    assert texts(page, ".diff span") == ["exit 0", "- gold = 5", "+ gold = 7", "fame = 1"]


def test_a_wrong_claim_that_reads_like_the_truth_is_explained(show, run):
    claims = (Claim("field", "gold: 1", "gold: 2", False), Claim("rule", "gold += 5", "gold += 5", False))
    put(make_run(run, {GOOD: 0.5}) / "revealed" / EXPLAINED, stored.dump(Explanation(claims, None)))
    page = show(run, address=FIRST)
    assert texts(page, ".claims tbody tr")[1] == "✗ wrong gold += 5 the same text"
    assert "when another claim disturbs it" in page.inner_text("#viewer")


@pytest.mark.parametrize(
    ("data", "words"), [(b"{", "is damaged"), (b" " * 2**21, "is too large to show")], ids=["cut", "huge"]
)
def test_an_explanation_that_cant_be_shown_is_named(show, run, data, words):
    put(make_run(run, {GOOD: 0.5}) / "revealed" / EXPLAINED, data)
    assert texts(show(run, address=FIRST), "#viewer .warn")[0] == f"run/revealed/{EXPLAINED} {words}."


def test_a_ledger_that_links_to_a_private_file_is_not_read(show, run):
    put(make_run(run, {GOOD: 0.5}) / "private/secret", b'{"kind":"note","text":"hush"}\n')
    (run / "episodes/e0-0/ledger.jsonl").symlink_to(run / "private/secret")
    assert texts(show(run, address=FIRST), "#viewer .warn") == [
        "run/episodes/e0-0/ledger.jsonl can't be read."
    ]


def test_a_damaged_ledger_loses_only_its_damaged_lines(show, run):
    path = write_ledger(make_run(run, {GOOD: 0.5}), "e0-0", [("note", {"text": "sound"})])
    path.write_bytes(b'\xff\x00\nnull\n{"kind":"model"}\n' + path.read_bytes() + b'{"n":1,"ki')
    page = show(run, address=FIRST)
    assert texts(page, ".event code") == ["sound"]
    assert ["is damaged here" in text for text in texts(page, ".timeline .warn")] == [True, True]


def test_a_long_ledger_keeps_its_ends_and_names_the_file_with_the_rest(show, run):
    notes = [("note", {"text": f"{n} " + "x" * 50_000}) for n in range(100)]
    write_ledger(make_run(run, {GOOD: 0.5}), "e0-0", notes)
    page = show(run, address=FIRST)
    kept = [int(text.split()[0]) for text in texts(page, ".event code")]
    assert kept == [*range(10), *range(90, 100)]
    assert "cut here. run/episodes/e0-0/ledger.jsonl has the rest" in page.inner_text(".timeline .warn")


def test_when_room_runs_out_a_rare_outcome_keeps_its_transcript(show, run, monkeypatch):
    monkeypatch.setattr(transcripts, "MOST_IN_ALL", 50_000)
    make_run(run, {GOOD: [0.5] * 11 + [None]})
    for place in range(12):
        write_ledger(run, f"e0-{place}", [("note", {"text": "x" * 20_000})])
    page = show(run, address="#episode-0-e0-5")
    assert "no room for this transcript. It is in run/episodes/e0-5/ledger.jsonl" in page.inner_text(
        "#viewer"
    )
    page.click("#close")
    page.click("#rows tr:last-child")
    expect(page.locator(".event")).to_have_count(1)


def test_markup_in_names_transcripts_and_files_stays_text(show, tmp_path):
    run = tmp_path / "<img src=x onerror=alert(2)>"
    make_run(run, {model_arm(MARKUP, agent=MARKUP): 0.9, POOR: 0.1}, problems=(MARKUP,), version=MARKUP)
    reply = {"text": MARKUP, "reasoning": MARKUP, "calls": [{"name": MARKUP, "arguments": MARKUP}]}
    write_ledger(run, "e0-0", [("model", {"usage": {}, "reply": reply}), (MARKUP, {"text": MARKUP})])
    explanation = Explanation((Claim(MARKUP, MARKUP, MARKUP, False),), Failure(MARKUP, MARKUP, "", MARKUP))
    put(run / "revealed" / EXPLAINED, stored.dump(explanation))
    page = show(run, address=FIRST)
    page.wait_for_selector(".timeline")
    for part in (
        "h1",
        "caption",
        "#rows",
        "#viewer-title",
        "#viewer .warn",
        ".claims td code",
        ".diff",
        ".reasoning",
    ):
        assert MARKUP in page.locator(part).first.text_content(), part
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 3)
    assert page.get_attribute("meta[http-equiv]", "content").startswith("default-src 'none'")


def test_it_fits_a_phone_and_follows_the_dark_setting(show, run):
    page = show(make_run(run, {model_arm("long" * 30): 0.9, POOR: 0.1}), width=360, scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(14, 17, 23)"
