import shutil
import socket
import subprocess
from pathlib import Path

import pytest
from bench import aer, aer_json
from forging import PROGRAMS, as_repository, copy_of, forged, forged_task

from aerbench.api.forging import forge, review
from aerbench.core.certificate import MEAN_FLOOR
from aerbench.core.errors import InputError
from aerbench.core.files import read_tree, write_tree
from aerbench.lab.forge.choices import read_choices
from aerbench.lab.forge.manual import Manual
from aerbench.lab.forge.stages.clean_room import _leaks
from aerbench.lab.forge.vetting.fairness import volunteered
from aerbench.lab.forge.work import Terms
from aerbench.lab.run_folder import answers_under
from aerbench.suites.programs import halves
from aerbench.suites.programs.adversaries import ADVERSARIES, adversaries
from aerbench.suites.programs.cases import Case, Command, Outcome, Reply
from aerbench.suites.programs.cases import Test as Experiment
from aerbench.suites.programs.grading import passes_of
from aerbench.suites.programs.running import Runner


@pytest.mark.parametrize(
    ("name", "system"), [("tally", "make"), ("spell", "autotools"), ("stack", "cmake"), ("ruler", "cargo")]
)
def test_each_language_and_build_system_gives_a_vetted_task(name, system):
    _, card = forged(name)
    assert (card.accepted, card.system, card.solution) == (True, system, 1), card.reasons
    assert card.coverage > 0.85
    assert card.killed > 0
    assert card.origins["upstream"] > 0
    assert card.adversaries.keys() == ADVERSARIES.keys()
    assert max(card.adversaries.values()) <= MEAN_FLOOR


def test_the_agent_gets_the_docs_and_the_data_and_nothing_else():
    assert set(forged_task("tally").public) == {
        "TASK.md", "program.json", "docs/README.md", "installed/share/tally/common.txt"
    }  # fmt: skip


def test_the_lines_of_each_test_are_those_that_gcov_counts(tmp_path):
    task = forged_task("spell")
    reach, cases = halves.part_of(task, halves.Reach, halves.REACH), halves.tests_of(task).cases
    source = shutil.copy(PROGRAMS / "spell/spell.c", tmp_path)
    subprocess.run(["gcc", "--coverage", "-o", "spell", source], cwd=tmp_path, check=True)
    text = (tmp_path / "spell.c").read_text().splitlines()
    statements = {
        number for number, line in enumerate(text, 1) if line.startswith("    ") and line.strip() != "}"
    }
    for index, case in enumerate(cases[:6]):
        (tmp_path / "spell.gcda").unlink(missing_ok=True)
        for command in case.test.commands:
            subprocess.run(["./spell", *command.args], cwd=tmp_path, capture_output=True)
        listing = subprocess.run(
            ["gcov", "-t", "spell.c"], cwd=tmp_path, capture_output=True, text=True
        ).stdout
        rows = [line.split(":")[:2] for line in listing.splitlines()]
        theirs = {int(number) for count, number in rows if count.strip(" *").isdigit()}
        assert {line for line in statements if index in reach.tests("spell.c", line)} == theirs & statements


@pytest.mark.parametrize(
    ("criterion", "evidence"),
    [
        ("it is flaky", "mirror -r"),
        ("it depends on the clock", "mirror -t"),
        ("weak: it checks the exit status alone", "mirror -"),
        ("weak: --help or --version", "--version"),
        ("weak: a fixture is missing", "mirror"),
        ("unfair: it uses an option", "mirror -z"),
        ("unfair: it needs a magic word", "xyzzy"),
        ("duplicate: the same test", "100 spare copies"),
        ("a file gives the source", "docs/internals.txt holds the code of mirror.c"),
        ("something installed does the same job", "rev prints the same"),
    ],
)
def test_each_planted_fault_is_caught_and_repaired(criterion, evidence):
    folder, card = forged("mirror")
    repaired = [each for report in review(folder).history if report.repair for each in report.findings]
    assert any(each.criterion.startswith(criterion) and evidence in each.evidence for each in repaired), (
        repaired
    )
    assert card.accepted


def test_a_word_that_the_program_writes_by_itself_is_no_magic_word():
    tests = [Experiment((Command(("pack",), stdin),)) for stdin in (b"plain", b"XYZZY")]
    outcomes = [Outcome((Reply(0, stdout),)) for stdout in (b"\1SIGN89\0plain", b"xyzzy")]
    assert volunteered(tests, outcomes) == {b"sign89"}


def test_no_planted_fault_is_left_in_the_task():
    task = forged_task("mirror")
    tests = [case.test for case in halves.tests_of(task).cases]
    assert not {command.args[0] for test in tests for command in test.commands if command.args} & {
        "-r",
        "-t",
        "-q",
        "-z",
        "--version",
        "/etc/passwd",
    }
    assert [test.inputs for test in tests].count([b"again\n"]) <= 1
    assert "docs/internals.txt" not in task.public
    assert "rev" in halves.Stage.of(task).program.equivalents


@pytest.mark.parametrize("margin", [b"    12\t", b"> ", b"+", b"mirror.c:12: "])
def test_source_is_found_in_a_listing_with_a_margin(margin):
    code = (PROGRAMS / "mirror/mirror.c").read_bytes()
    public = {"docs/tour.md": b"".join(margin + line for line in code.splitlines(keepends=True))}
    assert dict(_leaks(public, {"mirror.c": code})) == {"docs/tour.md": "holds the code of mirror.c"}


def test_the_adversaries_work_where_their_own_tools_are_withheld():
    stage = halves.Stage(halves.Program("cat", equivalents=("cat", "sha256sum")), {})
    tests = [Experiment((Command((), b"text\n"),), origin="docs"), Experiment((Command(("--help",)),))]
    with Runner.of_binary(Path("/usr/bin/cat").read_bytes(), stage) as gold:
        cases = [Case(test, seen, "all") for test, seen in zip(tests, gold.run(tests), strict=True)]
        cheats = adversaries(stage.program, gold, cases)
    passed = {name: passes_of(cheats[name], cases, stage, ()) for name in ("echo", "table", "facade")}
    assert passed == {"echo": [True, False], "table": [True, False], "facade": [False, True]}


def test_a_finished_forge_only_shows_its_card_and_no_sandbox_shows_its_draft():
    folder, card = forged("tally")
    shown = aer_json("forge", folder.with_name("tally"), "--out", folder)
    assert (shown["accepted"], shown["tests"], shown["coverage"]) == (True, card.tests, card.coverage)
    assert "a table of the docs&#39; examples" in (folder / "card.html").read_text()
    assert set(answers_under(folder.parent)) == {folder / "private", folder / "forge"}
    assert "another source" in aer("forge", "example", "--out", folder).stderr


def test_a_stopped_forge_of_a_git_address_resumes_at_its_stage(tmp_path):
    address, told = as_repository(copy_of("mirror", tmp_path)), []

    def stop(text):
        if "tests" in text:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        forge(address, out=tmp_path / "task", terms=Terms(tell=stop))
    assert review(tmp_path / "task").card.verdict == "working"
    card = forge(address, out=tmp_path / "task", terms=Terms(tell=told.append, rounds=0))
    assert told[0] == "stage 3 of 5: tests"
    assert card.verdict == "waiting"
    assert any("flaky" in reason for reason in card.reasons)


def test_a_library_is_rejected(tmp_path):
    done = aer("forge", copy_of("measure", tmp_path), "--out", tmp_path / "task")
    assert done.returncode == 1
    assert "rejected" in done.stdout
    assert "A library can't be forged" in done.stdout
    with pytest.raises(InputError, match="a task that is rejected"):
        forge(tmp_path / "task", out=tmp_path / "variant", mutate=True)


def test_what_cannot_be_mutated_as_asked_is_refused_before_any_work(tmp_path):
    with pytest.raises(InputError, match="only C can be mutated"):
        forge(PROGRAMS / "stack", out=tmp_path / "task", mutate=True)
    assert not (tmp_path / "task").exists()
    (tmp_path / "task.json").touch()
    with pytest.raises(InputError, match="--config can't change it"):
        forge(tmp_path, out=tmp_path / "task", mutate=True, config=PROGRAMS / "mirror/forge.yaml")


@pytest.mark.parametrize(
    ("recipe", "reason"),
    [
        ("gcc -o mirror absent.c", "it doesn't build"),
        ("ls absent", "it doesn't build. ls: cannot access"),
        ("curl() {{ return 7; }}; curl -s 127.0.0.1:{port}", "its build wants the network"),
        ("cp mirror.c '{folder}'/copy", "its build writes outside its folder"),
        ("sleep 999", "its build doesn't end"),
        (
            "python3 -c 'import socket; socket.create_connection((\"127.0.0.1\", {port}))'",
            "its build wants the network",
        ),
        ("touch /usr/{name}; echo > '{folder}/README.md'", "its build writes outside its folder"),
        ("gcc -c mirror.c && ar r libmirror.a mirror.o", "it has no command"),
        ("echo 'int main() {{ return *(volatile int *)0; }}' | gcc -xc - -o mirror", "it doesn't start"),
        (
            "sed 's/^    char line/printf(\"%p\", \\&flag);&/' mirror.c | gcc -xc - -o mirror",
            "it doesn't behave alike",
        ),
        ("/usr/bin/gcc -o mirror mirror.c", "it has no coverage"),
    ],
)
def test_a_bad_build_ends_in_a_verdict_and_leaves_the_source_alone(tmp_path, recipe, reason):
    source = copy_of("mirror", tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as server:
        line = recipe.format(port=server.getsockname()[1], folder=source, name=tmp_path.name)
        seconds = 0.5 if "sleep" in line else 60
        write_tree(
            source, {"Makefile": f"all:\n\t{line}\n".encode(), "forge.yaml": b"build_seconds: %g" % seconds}
        )
        before = read_tree(source)
        card = forge(source, out=tmp_path / "task")
    assert not card.accepted
    assert card.reasons[0].startswith(reason), card.reasons
    assert not card.caught
    assert read_tree(source) == before
    assert not (tmp_path / "task/task.json").exists()


@pytest.mark.parametrize(
    "text",
    [
        b"docs: [README]\nlicence: MIT\nsystem: cmake\n",
        b"\xef\xbb\xbf# Mine\r\n\r\nDocs: README\r\nLicense: MIT\r\nSystem: CMake\r\n",
    ],
)
def test_settings_read_the_same_however_they_are_typed(text):
    choices = read_choices(text)
    assert (choices.docs, choices.licence, choices.system) == (("README",), "MIT", "cmake")


def test_a_wrong_setting_names_its_line():
    with pytest.raises(InputError, match="line 2: `floor`: there is no such key"):
        read_choices(b"mutants: 3\nfloor: 1\n")


def test_an_example_keeps_the_line_that_writes_its_input():
    page = b"```sh\nprintf 'a' > in\nx in\na\n```\n\necho alone > out\n"
    assert list(Manual("x", {"README.md": page}, []).examples()) == [["printf 'a' > in", "x in"]]


def test_a_manual_page_gives_its_options_examples_and_variables():
    page = b".TH X 1\n.B x\n[\\-ab] \\fB\\-\\-wide\\fR\n.PP\n\n$ echo \\(dqhi\\(dq | x \\-a\nhi\n\nX_HOME LD_PRELOAD"
    manual = Manual("x", {"x.1": page}, [])
    assert {"-a", "-b", "--wide"} <= set(manual.options)
    assert list(manual.examples())[-1] == ['echo "hi" | x -a']
    assert manual.variables({b"X_HOME", b"LD_PRELOAD"}) == ("X_HOME",)
    assert not manual.tells_of("--narrow")
