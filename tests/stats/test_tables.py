import pytest

from aerbench.api.analysing import Table, analyse
from aerbench.core.errors import InputError
from aerbench.stats.tables import files
from aerbench.stats.tables.columns import Columns

# In each, task a scores 0.5 and task b scores 1.
FORMS = {
    "windows": '\ufeff"task","score"\r\n"a","0.5"\r\n"b","1"\r\n',
    "european": "sep=;\nResults, final;;\n\nTask ID;Reward;\na;0,5;\n;;\nb;WAHR;\nTotal;1,5;\n",
    "tabs": "instance_id\tresolved\na\t50 %\nb\tTrue\n",
    "percent heading": "task,Score (%)\na,50\nb,100\n",
    "joined files": "task,score\na,0.5\ntask,score\nb,1\nExported on Monday\n",
    "markdown": "| task | score |\n|---|---:|\n| a | .5 |\n| b | 1 |\n",
    "aligned": "task  score\na     0.5\nb     1\n",
    "pandas index": ",task,score\n0,a,5e-1\n1,b,1.0\n",
    "json lines": '{"task_id": 0, "reward": 0.5, "info": {"reward": 0}}\n\n{"task_id": 1, "reward": true}\n',
    "json list": '[{"id": "a", "metrics": {"accuracy": "0.5"}}, {"id": "b", "metrics": {"accuracy": 1}}]',
    "json wrapper": '{"by": [{"who": 1}], "results": [{"task": "a", "score": 0.5}, {"task": "b", "score": 1}]}',
    "json columns": '{"task": {"0": "a", "1": "b"}, "score": {"0": 0.5, "1": 1}}',
    "json split": '{"columns": ["task", "score"], "data": [["a", 0.5], ["b", 1]]}',
    "json by task": '{"a": [0, 1], "b": true}',
    "json records by task": '{"a": {"reward": 0.5}, "b": {"reward": 1}}',
    "empty arm column": "task,model,score\na,,0.5\nb,,1\n",
}
FAULTS = {
    "task,score\na,1\nb,lots\n": r"line 3: 'lots' is not a score.*--score-column",
    "task,score\na,85\n": r"line 2: .*--full-score 100",
    "task,score\na,inf\n": r"line 2: 'inf' is not a score",
    "task,score\na,0,5\n": r"line 2: 3 cells under 2 headings",
    'task,score\n"a,1\nb,0\n': r"line 2: broken quoting",
    "task,score\n,1\n": r"line 2: nothing under 'task'",
    "task,score\na,\n": r"no row has a score",
    "task,score\n": r"has no rows",
    "": r"has no header",
    "task,score,reward\na,1,0\n": r"'score', 'reward'.*--score-column",
    "task,score,score\na,1,0\n": r"'score', 'score#2'",
    "task,doc_id,score\nmath,1,1\nmath,2,0\n": r"--task-column",
    "task,f1,bleu\na,1,0\n": r"'f1', 'bleu' with --score-column",
    "task,model,agent,score\na,m,x,1\na,n,x,1\na,n,y,1\n": r"--arm-column",
    "task,trial,score\na,1,1\na,1,0\n": r"line 3: .*line 2 too",
    "task,cluster,score\na,x,1\na,y,0\n": r"line 3: .*one cluster",
    '{"task": "a", "score": 1}\n{"task": "b", "sco': r"line 2: not valid JSON",
    '[{"task": "a", "score": 1}, 3]': r"record 2: not an object",
    "task,score\ncaf\udce9,1\n": r"line 2: .*--encoding",
}


@pytest.fixture
def table(tmp_path):
    def write(text, name="table.txt"):
        (tmp_path / name).write_bytes(text.encode(errors="surrogateescape"))
        return tmp_path / name

    return write


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_table_gives_the_same_figures(table, form):
    (arm,) = analyse(table(FORMS[form])).arms
    assert (arm.estimate.tasks, arm.estimate.mean, arm.unscored) == (2, 0.75, {})


@pytest.mark.parametrize("text", FAULTS)
def test_a_fault_is_named_with_its_file_and_place(table, text):
    with pytest.raises(InputError, match=rf"table\.txt.*{FAULTS[text]}"):
        analyse(table(text))


def test_rows_that_are_left_out_are_reported(table):
    assert "line 8: left out the summary row 'Total'" in analyse(table(FORMS["european"])).notes[0]
    assert "line 5: left out 'Exported" in analyse(table(FORMS["joined files"])).notes[0]


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("t1,BUSY", "'busy' and 'BUSY' were read as two arms"),
        ("t1,busy.", "'busy' and 'busy.' were read as two arms"),
        ("\N{FULLWIDTH LATIN SMALL LETTER T}1,busy", "were read as two tasks"),
    ],
)
def test_labels_that_look_alike_stay_apart_with_a_note(table, row, words):
    (note,) = analyse(table(f"task,arm,score\nt1,busy,1\nt1,lazy,0\n{row},0\n")).notes
    assert words in note


def test_flags_settle_columns_scale_and_encoding(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("Aufgabe;Punkte;model;agent\na;5;m;x\na;10;n;x\na;0;n;y\n", encoding="utf-16")
    columns = Columns("aufgabe", "Punkte", ("model", "agent"))
    arms = analyse(Table(path, scale=10), columns=columns, encoding="utf-16").arms
    assert {arm.arm: arm.estimate.mean for arm in arms} == {"m / x": 0.5, "n / x": 1, "n / y": 0}


def test_a_column_that_is_named_must_exist(table):
    with pytest.raises(InputError, match="no column 'repo'"):
        analyse(table("task,score\na,1\n"), columns=Columns(cluster="repo"))


def test_a_runs_episodes_without_a_score_are_counted_by_outcome(table):
    rows = "episode,task,arm,trial,outcome,score,raw_score,reward,solved\n"
    rows += "e1,a,g0,0,submitted,0.5,0.7,0,0\ne2,a,g0,1,provider_error,,,,\ne3,a,g1,0,bench_error,,,,\n"
    scored, lost = analyse(table(rows, "results.csv").parent).arms
    assert (scored.estimate.mean, scored.unscored) == (0.5, {"provider_error": 1})
    assert (lost.estimate.mean, lost.rank, lost.unscored) == (None, None, {"bench_error": 1})


def test_tables_with_no_task_in_common_are_not_compared(table):
    with pytest.raises(InputError, match="no task in common"):
        analyse(table("task,score\na,1\n"), table("task,score\nb,1\n", "other.csv"))


def test_a_file_over_the_limit_is_refused(table, monkeypatch):
    monkeypatch.setattr(files, "MOST_BYTES", 2**20)
    with pytest.raises(InputError, match="over 1 MiB"):
        analyse(table("task,score\n" + "a,1\n" * 2**18))
