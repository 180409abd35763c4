import json
import math
import signal
import subprocess
import threading

import pytest
import warm_aer
from bench import AER, SPEC, aer, aer_json, rows, sim_task
from providers import KEY, KEY_VARIABLES, Says, Stall, bash, error, in_turn, serve

from aerbench.core.files import read_tree
from aerbench.core.ledger import read_ledger

ASK_ONCE = """python3 -c 'import os, urllib.request as u
u.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", b"{}")'"""


@pytest.fixture(autouse=True)
def _fake_keys(monkeypatch):
    for name in KEY_VARIABLES:
        monkeypatch.setenv(name, KEY)
    monkeypatch.setenv("AER_RETRY_SECONDS", "0.001")


@pytest.fixture
def line(tmp_path):
    def line(server, *more, agent=("--agent", "shell")):
        model = ["--model", "openai/scripted", "--base-url", f"{server.url}/v1", "--price", "1000,1000,500"]
        return ["run", sim_task(0).save(tmp_path), *agent, *model, "--out", tmp_path / "run", *map(str, more)]

    return line


def events(run, kind):
    ledgers = sorted(run.glob("episodes/*/ledger.jsonl"))
    return [event for path in ledgers for event in read_ledger(path) if event["kind"] == kind]


def hand_in():
    """The script knows the answer: this tests the instrument."""
    return bash(
        f"mkdir submission; cat > submission/{SPEC} <<'END'\n{sim_task(0).solution[SPEC].decode()}END"
    )


def test_a_models_episode_is_graded_and_its_tokens_and_cost_are_kept(line, tmp_path):
    with serve(in_turn(bash("./target new a; env", cached_tokens=40), hand_in(), Says("Done."))) as server:
        aer_json(*line(server))
    (row,) = rows(tmp_path / "run")
    assert [row[name] for name in ("outcome", "judgment", "actions", "tokens", "cached_tokens", "cost")] == [
        "submitted",
        "1.0",
        "1",
        "330",
        "40",
        "0.31",
    ]
    assert not any(KEY.encode() in data for data in read_tree(tmp_path / "run").files.values())
    assert aer_json("replay", tmp_path / "run")["ok"]


def test_log_probabilities_give_a_worlds_token_entropy(tmp_path):
    reads = Says(calls=(("read_inbox", {}),), logprobs=(math.log(1 / 32),))
    with serve(in_turn(reads, Says("Done.", logprobs=(math.log(1 / 2),) * 3), Says("Done."))) as server:
        model = ["--model", "openai/any", "--base-url", f"{server.url}/v1", "--logprobs"]
        aer_json("run", "worlds", "--family", "closed", "--agent", "g3", *model, "--out", tmp_path)
    (row,) = rows(tmp_path)
    assert float(row["token_entropy"]) == (5 + 3) / 4
    assert row["task"].startswith("worlds-closed-")


@pytest.mark.parametrize(
    "arm",
    [
        "--agent g3 --model anthropic/any --base-url {url}",
        "--agent g3 --model scripted/careful",
        "--agent-cmd true --model openai/any --base-url {url}",
    ],
)
def test_log_probabilities_are_refused_where_none_would_be_recorded(arm, tmp_path):
    with serve(in_turn(Says())) as server:
        done = aer("run", "worlds", *arm.format(url=server.url).split(), "--logprobs", "--out", tmp_path)
    assert (done.returncode, "leave out --logprobs" in done.stderr) == (2, True)


def test_a_turns_record_doesnt_grow_with_its_number(line, tmp_path):
    with serve(in_turn(*[bash("echo hello")] * 60, Says("Done."))) as server:
        aer_json(*line(server))
    (ledger,) = tmp_path.glob("run/episodes/*/ledger.jsonl")
    sizes = [len(json.dumps(event)) for event in read_ledger(ledger) if event["kind"] == "model"]
    assert max(sizes[2:]) < 1.1 * sizes[2]


@pytest.mark.parametrize(
    ("ending", "limit", "outcome"),
    [
        (bash("true"), ["--max-tokens", 300], "budget_spent"),
        (bash("true"), ["--max-cost", 0.3], "budget_spent"),
        (Says(finish="filter"), [], "refused"),
        (error(400, "maximum context length exceeded", "context_length_exceeded"), [], "context_overflow"),
    ],
)
def test_an_ending_of_the_agents_making_is_graded_on_the_workspace(line, ending, limit, outcome):
    with serve(in_turn(hand_in(), ending)) as server:
        (episode,) = aer_json(*line(server, *limit))["episodes"]
    assert (episode["outcome"], episode["scores"]["scores"]["judgment"]) == (outcome, 1)
    assert episode["spent"]["tokens"] <= 330


def test_a_providers_failure_has_no_score_and_is_tried_again_on_resume(line, tmp_path):
    with serve(in_turn(error(503, "down"))) as server:
        assert aer(*line(server)).returncode == 1
    assert [(row["outcome"], row["score"]) for row in rows(tmp_path / "run")] == [("provider_error", "")]
    with serve(in_turn(hand_in(), Says("Done."))) as server:
        aer_json(*line(server))
    assert [(row["outcome"], row["judgment"]) for row in rows(tmp_path / "run")] == [("submitted", "1.0")]


def test_a_wrong_key_is_one_error_and_leaves_the_folder_free(line, tmp_path):
    with serve(in_turn(error(401, f"Incorrect API key {KEY}", "invalid_api_key"))) as server:
        done = aer(*line(server, "--trials", 30, "--jobs", 2))
    assert (done.returncode, done.stderr.count("aer: ")) == (2, 1)
    assert KEY not in done.stderr
    assert len(server.requests) <= 2
    assert not (tmp_path / "run/run.json").exists()


def test_the_runs_cost_limit_holds_across_attempts_until_it_is_raised(line, tmp_path):
    with serve(in_turn(Says("Done."))) as server:
        for _ in range(2):
            done = aer(*line(server, "--trials", 5, "--jobs", 1, "--max-run-cost", 0.3))
            assert (done.returncode, len(server.requests)) == (1, 3)
            assert "Raise --max-run-cost" in done.stderr
            assert len(rows(tmp_path / "run")) == 3
        assert len(aer_json(*line(server, "--trials", 5, "--max-run-cost", 9))["episodes"]) == 5
        assert len(server.requests) == 5


def test_a_price_with_a_decimal_comma_is_refused_even_in_a_dry_run():
    model = ["--model", "openai/any", "--price", "0,15,6"]
    done = aer("run", "sim", "--agent", "shell", *model, "--dry-run")
    assert (done.returncode, "a point for decimals" in done.stderr) == (2, True)


def test_a_key_in_an_agents_command_is_refused(line, tmp_path):
    with serve(in_turn(Says())) as server:
        done = aer(*line(server, agent=("--agent-cmd", f"TOKEN={KEY} true")))
    assert (done.returncode, (tmp_path / "run").exists()) == (2, False)
    assert KEY not in done.stderr


def test_a_killed_episode_goes_on_from_its_checkpoint(line, tmp_path, monkeypatch):
    reached, killed = threading.Event(), threading.Event()
    first = in_turn(
        bash("./target new a; echo kept > note; chmod +x note; : >shut; chmod 0 shut", text="\ud83d"),
        hand_in(),
    )

    def script(request):
        if request.number < 2:
            return first(request)
        reached.set()
        killed.wait(60)
        return Says("Too late.")

    with serve(script) as server:
        monkeypatch.setenv("AER_CHECKPOINT_SECONDS", "0")
        with warm_aer.killed(*line(server)):
            assert reached.wait(120)
        monkeypatch.delenv("AER_CHECKPOINT_SECONDS")
        killed.set()
    with serve(
        in_turn(bash("test -x note && tr a-z A-Z < note; ./target show a; ./evidence"), Says("Done."))
    ) as server:
        aer_json(*line(server))
    assert "echo kept" in server.requests[0].text
    assert all(words in server.requests[1].text for words in ("KEPT", "1: target new a", "2: target show a"))
    (row,) = rows(tmp_path / "run")
    assert [row[name] for name in ("resumed", "judgment", "actions", "tokens")] == ["1", "1.0", "2", "440"]
    assert len({call["seed"] for call in events(tmp_path / "run", "model")}) == 4
    assert aer_json("replay", tmp_path / "run")["ok"]


def test_an_outside_agent_is_metered_and_stopped(line, tmp_path):
    ask = (
        "import json, os, urllib.request as u\n"
        "body = json.dumps({'model': 'any', 'messages': [{'role': 'user', 'content': str(os.environ)}]}).encode()\n"
        "while True: u.urlopen(u.Request(os.environ['OPENAI_BASE_URL'] + '/chat/completions', body)).read()"
    )
    with serve(in_turn(Says("More."))) as server:
        agent = ("--agent-cmd", f"python3 - <<'END'\n{ask}\nEND")
        (episode,) = aer_json(*line(server, "--max-tokens", 1000, agent=agent))["episodes"]
    assert episode["outcome"] == "budget_spent"
    assert episode["spent"]["tokens"] == 110 * len(server.requests) <= 1100
    assert KEY not in server.requests[0].text


def test_the_time_limit_ends_a_call_in_flight(line, tmp_path):
    with serve(in_turn(Stall())) as server:
        done = aer_json(*line(server, "--agent-cmd", ASK_ONCE, "--max-seconds", 8, "--jobs", 2))
    assert [(each["outcome"], each["scores"]["score"]) for each in done["episodes"]] == [
        ("budget_spent", 0)
    ] * 2
    calls = events(tmp_path / "run", "model")
    assert len(server.requests) == len(calls) == 2
    assert all(call["estimated"] and call["usage"]["input_tokens"] for call in calls)
    assert sum("interrupted" in call for call in calls) == 1


def test_ctrl_c_doesnt_wait_for_a_call_in_flight(line):
    stall = Stall()
    with (
        serve(in_turn(stall)) as server,
        subprocess.Popen(
            [AER, *line(server)],
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as driver,
    ):
        assert stall.begun.wait(120)
        driver.send_signal(signal.SIGINT)
        assert stall.hung_up.wait(60)
        assert "again to resume" in driver.stderr.read()
    assert len(server.requests) == 1


def test_every_arm_gets_a_trials_seed_and_one_that_hands_in_nothing_gives_up(line, tmp_path):
    with serve(in_turn(Says("I can't.", input_tokens=0, output_tokens=0))) as server:
        aer_json(*line(server, "--agent-cmd", ASK_ONCE, "--trials", 2))
    run = tmp_path / "run"
    seeds = {(start["trial"], start["seed"]) for start in events(run, "start")}
    sent = sorted(request.body["seed"] for request in server.requests)
    assert len(seeds) == len(set(sent)) == 2
    assert (
        sent
        == sorted(2 * [seed for _, seed in seeds])
        == sorted(call["seed"] for call in events(run, "model"))
    )
    assert all(call["estimated"] for call in events(run, "model"))
    assert [(row["outcome"], row["score"]) for row in rows(run)] == [("gave_up", "0.0")] * 4


def test_a_wait_for_the_provider_doesnt_use_up_an_outside_agents_time(line):
    agent = ("--agent-cmd", ASK_ONCE)
    with serve(in_turn(error(429, "slow down", headers={"Retry-After": "9"}), Says("Hello."))) as server:
        (episode,) = aer_json(*line(server, "--max-seconds", 8, agent=agent))["episodes"]
    assert (episode["outcome"], episode["spent"]["tokens"]) == ("gave_up", 110)


@pytest.mark.parametrize(
    ("limits", "words"),
    [
        ((), "60 tokens, plus"),
        (("--max-cost", 5), "60 tokens and $30.00, plus"),
        (("--max-cost", 5, "--max-run-cost", 12), "60 tokens and $12.00, plus"),
    ],
)
def test_a_dry_run_gives_the_most_that_a_run_can_cost(limits, words):
    arm = ("--agent", "shell", "--model", "openai/x", "--price", "3,15", "--max-tokens", 10)
    printed = aer("run", "sim", "--count", 3, "--trials", 2, *arm, *limits, "--dry-run").stdout
    assert printed.startswith("6 episodes: 1 arm x 3 tasks x 2 trials.")
    assert words in printed


def test_models_may_be_listed_with_commas_and_share_one_address():
    line = ("run", "syn-ledger", "--agent", "shell", "--model", "openai/a, openai/b", "--dry-run")
    found = aer_json(*line, "--base-url", "http://127.0.0.1:1", "--count", 5)
    assert (found["arms"], found["smallest_effect"]) == (["shell openai/a", "shell openai/b"], 1)
    done = aer(*line, "--base-url", "http://127.0.0.1:1", "--base-url", "http://127.0.0.1:2")
    assert (done.returncode, "serves every model" in done.stderr) == (2, True)
