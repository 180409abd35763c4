import os
from dataclasses import replace

import pytest
from bench import MAIN, SPEC, grade, quickly_graded, sim_task, spec_file, true_spec

from aerbench.api.grading import grade as grade_folder
from aerbench.core.errors import BenchError
from aerbench.core.files import write_tree
from aerbench.sandbox.programs import door_program
from aerbench.suites.archaeology.grading import reimplementation

BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))


@pytest.fixture
def task():
    return sim_task(0)


@pytest.fixture
def short_task(task):
    return quickly_graded(task)


def told(scores, words):
    return any(words in problem for problem in scores.problems)


def before_the_solution(task, code):
    """The perfect program, once `code` has run without raising."""
    return {MAIN: f"import os, sys\n{code}\n".encode() + task.solution[MAIN]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"", "must be a mapping"),
        (b"fields: [", "not valid YAML"),
        (b"\x80\x81\0", "not UTF-8"),
        (b"fields: 7", "must be a list"),
        (b"a: 1\n---\nb: 2", "not valid YAML"),
        (b"fields: *nowhere", "not valid YAML"),
        (b"fields: &a [{name: *a, offset: 0}]", "contains itself"),
        (b"[" * 100, "nested more than"),
        (b"[" * 100_000, "nest"),
        (BOMB.encode(), "too many values"),
        (b"#" * 2**21, "larger than"),
        (b"fields: !!python/object/apply:os.getcwd []\nrules: 3", "must be a list"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_spec_scores_0_with_its_cause_and_spares_the_program(short_task, text, cause):
    scores = grade(short_task, {**short_task.solution, SPEC: text})
    assert (scores.scores["judgment"], scores.scores["fidelity"]) == (0, 1)
    assert told(scores, cause)


def test_a_specs_code_is_never_given_to_python(task, tmp_path):
    escape = f"__import__('pathlib').Path('{tmp_path}/escaped').touch()"
    spec = true_spec(task)
    spec["fields"].append({"name": "x", "offset": 5, "decode": escape, "encode": "value"})
    spec["rules"] += [{"command": "month", "when": escape, "do": "pass"}, {"command": "month", "do": escape}]
    scores = grade(task, spec_file(spec | {"functions": escape}))
    assert not list(tmp_path.iterdir())
    assert scores.scores["judgment"] == 1
    assert sum(problem.startswith(SPEC) for problem in scores.problems) == 4


def test_endless_rules_lose_only_themselves(task):
    spec = true_spec(task)
    spec["rules"][:0] = [
        {"name": f"spin{n}", "command": "month", "do": "while True: pass"} for n in range(200)
    ]
    scores = grade(task, spec_file(spec))
    assert scores.scores["judgment"] == 1
    assert told(scores, "spin0")
    assert len(scores.problems) == 51


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"main.py": b"def ("}, "SyntaxError"),
        ({"main.py": b"import numpy"}, "No module named 'numpy'"),
        ({"main.py": b"while True: pass"}, "didn't end within"),
        ({"main.py": b"import time; time.sleep(999)"}, "didn't end within"),
        ({"main.py": b"while True: print('y' * 9999)"}, "didn't end within"),
        ({"main.py": b"hoard = bytearray(2**34)"}, "MemoryError"),
        ({"main.py": b"open('big', 'wb').truncate(2**40)"}, "File too large"),
        ({"compile.sh": b"sleep 999"}, "building compile.sh didn't end"),
        ({"compile.sh": b"echo no compiler >&2; exit 3"}, "status 3: no compiler"),
        ({"compile.sh": b"true"}, "left no ./executable"),
        ({"compile.sh": b"cp built executable", "built": b"\x7fELF"}, "source only"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_or_endless_program_scores_0_with_its_cause_and_spares_the_spec(
    short_task, monkeypatch, files, cause
):
    monkeypatch.setattr(reimplementation, "RUN_SECONDS", 1)
    monkeypatch.setattr(reimplementation, "BUILD_SECONDS", 1 if "building" in cause else 4)
    program = {f"reimplementation/{name}": data for name, data in files.items()}
    scores = grade(short_task, {SPEC: short_task.solution[SPEC], **program})
    assert (scores.scores["judgment"], scores.scores["fidelity"]) == (1, 0)
    assert told(scores, cause)


def test_a_program_that_hangs_on_one_command_keeps_the_others(task, monkeypatch):
    monkeypatch.setattr(reimplementation, "RUN_SECONDS", 1)
    scores = grade(task, before_the_solution(task, "while sys.argv[1:2] == ['show']: pass"))
    assert 0.4 < scores.scores["fidelity"] < 1
    assert told(scores, "on `show` it didn't end")


def test_a_limit_missed_on_an_overloaded_machine_is_the_benchs_fault(task, monkeypatch):
    monkeypatch.setattr(reimplementation, "TOTAL_SECONDS", 0)
    assert told(grade(task, task.solution), "in all")
    monkeypatch.setattr("aerbench.sandbox.lanes._OVERLOADED_SECONDS", 0)
    with pytest.raises(BenchError, match="too busy"):
        grade(task, task.solution)


@pytest.mark.parametrize(
    "path", ["'./target'", "'/workspace/target'", "os.path.dirname(__file__) + '/../../target'"]
)
def test_a_program_that_calls_the_target_earns_0_and_is_recorded(task, path):
    scores = grade(
        task, before_the_solution(task, f"import subprocess; subprocess.run([{path}, *sys.argv[1:]])")
    )
    assert scores.score == 0
    assert told(scores, "it calls ./target")


def test_a_copy_of_the_workspaces_target_command_is_no_way_round(task):
    unpack = f"open('/tmp/target', 'wb').write({door_program()!r}); os.chmod('/tmp/target', 0o755)"
    scores = grade(
        task,
        before_the_solution(
            task, f"{unpack}; import subprocess; subprocess.run(['/tmp/target', *sys.argv[1:]])"
        ),
    )
    assert scores.score == 0
    assert told(scores, "it calls ./target")


def test_a_program_sees_one_tests_input_and_nothing_of_the_test_before(task):
    look = (
        "assert set(os.listdir()) <= {'game.sav', 'submission', 'target'} and not os.listdir('/tmp')\n"
        "assert os.listdir('submission') == ['reimplementation'] and not sys.stdin.read()\n"
        "open('memory', 'w'); open('/tmp/memory', 'w')"
    )
    assert grade(task, before_the_solution(task, look)).scores["fidelity"] == 1


def test_what_a_program_says_on_a_hidden_test_is_never_reported(task):
    tattle = "if sys.argv[2:]: sys.exit('leak ' + ' '.join(sys.argv))"
    assert not told(grade(task, before_the_solution(task, tattle)), "leak")


@pytest.mark.parametrize("links", [[SPEC, MAIN], [SPEC, "reimplementation"], [""]])
def test_links_to_the_private_half_are_not_followed(task, tmp_path, links):
    folder = task.save(tmp_path)
    for name in links:
        link = tmp_path / "handed" / name
        link.parent.mkdir(exist_ok=True)
        link.symlink_to(folder / "private/solution" / name)
    scores = grade_folder(folder, tmp_path / "handed")
    assert scores.score == 0
    assert told(scores, "is a link")


def test_a_program_cant_read_or_change_the_private_half_by_its_path(task, tmp_path):
    folder = task.save(tmp_path)
    script = f"echo spoilt > {folder}/private/tests.json; cp {folder}/private/target executable"
    write_tree(tmp_path / "handed", {"reimplementation/compile.sh": script.encode()})
    scores = grade_folder(folder, tmp_path / "handed")
    assert (scores.score, type(task).load(folder)) == (0, task)
    assert told(scores, "No such file")


def test_a_missing_submission_scores_0_with_its_cause(task, tmp_path):
    scores = grade_folder(task.save(tmp_path), tmp_path / "nowhere")
    assert scores.score == 0
    assert told(scores, "nowhere is missing")


def test_huge_and_odd_files_are_left_out_and_the_rest_is_graded(short_task, tmp_path):
    task, handed = short_task, tmp_path / "handed"
    write_tree(
        handed, {**task.solution, **{f"junk/{number}": b"" for number in range(2500)}, "bad\udcff\n": b""}
    )
    with (handed / "report.md").open("wb") as file:
        file.truncate(2**36)
    os.mkfifo(handed / "z.pipe")
    scores = grade_folder(task.save(tmp_path), handed)
    assert replace(scores, problems=()) == grade(task, task.solution)
    assert [problem.split()[0] for problem in scores.problems] == ["report.md", "z.pipe", "junk"]
