import time

from bench import QUICK_SUITE, aer_json
from guests import episodes, events, playing
from providers import Says, bash, error, in_turn, serve


def test_a_person_pauses_and_returns_to_the_same_workspace_and_budget(tmp_path):
    args, own = (*QUICK_SUITE, "--count", 2, "--out", tmp_path / "run"), tmp_path / "own.txt"
    own.write_text("mine\n")
    with playing(*args, VISUAL="sed -i s/mine/edited/") as terminal:
        assert "./tool" in terminal.prompt()
        assert "\x1b[2J" not in terminal.type(r"printf '\033[2J\xff'")
        assert "there is no :quit" in terminal.type(":quit")
        assert "no model" in terminal.type(":ask anything")
        assert "No such file" in terminal.type(":get missing")
        assert "Not done" in terminal.type(f":put {own} tool")
        terminal.type(f":put {own} 'submission/my notes'")
        terminal.type(":edit 'submission/my notes'")
        assert "File exists" in terminal.type(f":get TASK.md {own}")
        terminal.press("touch begun; sleep 999\n")
        time.sleep(0.5)
        terminal.press("\x03")
        terminal.prompt()
        tool = terminal.type("./tool | cut -d'\"' -f4 | head -1").splitlines()[1]
        before = terminal.type(f"./tool {tool}").rpartition("min, ")[2]
        terminal.press("\x04")
        terminal.until("Paused")
    assert episodes(tmp_path / "run") == []

    with playing(*args) as terminal:
        assert terminal.prompt().endswith(before)
        assert "edited" in terminal.type("cat submission/*")
        terminal.press(":finish\n")
        terminal.until(r"\[y/N\] ")
        terminal.type("")
        terminal.hand_in("1 episode to go")
    (episode,) = episodes(tmp_path / "run")
    assert (episode["arm"], episode["spent"]["actions"], episode["isolated"]) == ("person", 1, False)
    assert own.read_text() == "mine\n"
    assert aer_json("replay", tmp_path / "run")["ok"]


def test_a_team_shares_one_meter_and_is_reported_beside_a_model(tmp_path):
    script = in_turn(
        error(400, "no"), bash("mkdir submission; echo model > submission/a"), Says("It is written.")
    )
    tasks = (*QUICK_SUITE, "--secret", "team")
    with serve(script) as server:
        model = ("--model", "openai/x", "--base-url", f"{server.url}/v1")
        with playing(*tasks, *model, "--out", tmp_path / "team") as terminal:
            terminal.prompt()
            assert "turn ended" in terminal.type(":ask first try")
            assert "[model] It is written." in terminal.type(":ask write a file")
            assert "model" in terminal.type("cat submission/a")
            terminal.hand_in()
        aer_json("run", *tasks, "--agent", "shell", *model, "--out", tmp_path / "model")
    assert events(tmp_path / "team", "end")[0]["spent"]["tokens"] == 220
    report = aer_json("report", tmp_path / "team", tmp_path / "model", "--out", tmp_path / "both.html")
    assert [[place["arm"] for place in board] for board in report["leaderboards"]] == [["team"], ["shell"]]
    assert report["verdicts"][0]["confounded_by"] == ["isolation"]


def test_work_is_handed_in_when_the_time_is_up(tmp_path):
    with playing(*QUICK_SUITE, "--max-seconds", 0, "--out", tmp_path) as terminal:
        terminal.until("The budget is spent(.|\n)*The report is")
    assert episodes(tmp_path)[0]["outcome"] == "budget_spent"
