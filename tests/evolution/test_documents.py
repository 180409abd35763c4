import csv
import io
import json
from contextlib import closing

import pytest
from bench import aer, aer_json, rows
from hypothesis import given
from hypothesis import strategies as st

from aerbench.api.evolving import Setup, carry_through, plan_challenge
from aerbench.core.errors import InputError
from aerbench.core.files import write_tree
from aerbench.core.keys import Key
from aerbench.lab.evolution.terms import BySplit
from aerbench.lab.presenting import presented, surfaces_of
from aerbench.lab.tasks import draws_of, make_task, settled
from aerbench.suites import SUITES
from aerbench.suites.questions.documents.pages import PAGE_CHARACTERS, pages_of
from aerbench.suites.questions.documents.table import read_questions
from aerbench.suites.questions.matching import matches
from aerbench.transforms.written.grammar import moves_of

SUITE = SUITES["documents"]
HEADER = ["uid", "question", "answer", "source_docs", "source_files", "difficulty"]
ROWS = [
    [
        "Q1",
        'What did "Norland" spend on ferries, in 1941?',
        "2,602",
        "https://example.org/a",
        "bulletin_1941.txt",
        "hard",
    ],
    [
        "Q2",
        "What did Süland spend on canals?\nRound it; be brief.",
        "17.5",
        "",
        "bulletin_1941.txt\nBULLETIN_1942.txt",
        "easy",
    ],
]
DOCUMENTS = {
    "bulletin_1941.txt": b"# Spending\n\n(in millions of dollars)\n\n| item | amount |\n|---|---|\n| "
    b"Norland ferries | 2,602 |\n\nNote: net of refunds.\n\nThe end.\n",
    "later/bulletin_1942.txt": "Süland canals cost 17.5\nferries were idle (außer)\n".encode(),
    ".hidden/answers.txt": b"\xff",
    "scan.pdf": b"\xff",
}


def saved(table, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(table)
    return text.getvalue()


def read(tmp_path, text, encoding="utf-8", decimal=None):
    (tmp_path / "q.csv").write_bytes(text.encode(encoding) if isinstance(text, str) else text)
    return [
        (each.uid, each.question, each.answer, each.sources)
        for each in read_questions(tmp_path / "q.csv", encoding, decimal)
    ]


CLEAN = saved([HEADER, *ROWS])
FORMS = {
    "semicolons": saved([HEADER, *ROWS], delimiter=";"),
    "tabs": saved([HEADER, *ROWS], delimiter="\t"),
    "a mark and quotes": "\ufeff" + saved([HEADER, *ROWS], quoting=csv.QUOTE_ALL, lineterminator="\n"),
    "a title and empty rows": saved(
        [
            ["Our questions, 2026"],
            [],
            [name.upper().replace("_", " ") for name in HEADER],
            ROWS[0],
            [""] * 6,
            ROWS[1],
            [],
        ]
    ),
    "other columns' order": saved([["", *row[::-1], ""] for row in [HEADER, *ROWS]]),
    "a separator's hint": "sep=,\n" + CLEAN,
    "json lines": "\n".join(json.dumps(dict(zip(HEADER, row, strict=True))) for row in ROWS),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_table_is_the_same_however_it_was_saved(tmp_path, form):
    expected = [(row[0], row[1], row[2], tuple(row[4].split("\n"))) for row in ROWS]
    assert read(tmp_path, FORMS[form]) == expected


def test_another_encoding_and_a_decimal_comma_are_read_when_they_are_named(tmp_path):
    text = "question;answer\nSüd?;1.234,5\nb?;2.602\nc?;1 000,25\n"
    assert [row[1:3] for row in read(tmp_path, text, "utf-16", "comma")] == [
        ("Süd?", "1,234.5"),
        ("b?", "2,602"),
        ("c?", "1000.25"),
    ]


@pytest.mark.parametrize(("decimal", "answer"), [("comma", "2.5"), ("point", "17,5")])
def test_a_number_that_belies_the_named_mark_is_refused_and_a_date_is_left(tmp_path, decimal, answer):
    with pytest.raises(InputError, match=f"line 2: '{answer}' is no number with a decimal {decimal}"):
        read(tmp_path, f"question;answer\nx?;{answer}\n", decimal=decimal)
    assert read(tmp_path, "question;answer\nx?;03.08.1986\n", decimal=decimal)[0][2] == "03.08.1986"


def test_json_lines_may_hold_one_question(tmp_path):
    assert read(tmp_path, '{"question": "x?", "answer": 5}\n') == [("x?", "x?", "5", ())]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("uid,question,answer\na,x?,1\nb,y?,2\nA,z?,3\n", "line 4: line 2 has the id 'A' too"),
        ("question,answer\nx?,1\nx?,2\n", "line 3: line 2 has the question"),
        ("uid,question,answer\na,x?,\n", "line 2: the answer is empty"),
        ("uid,question,answer,notes\na,x?,2,602,\n", "line 2: 5 cells under 4 headings"),
        ("uid,question,answer\na,x?,1\nand a second line\n", "line 3: the question is empty"),
        ('uid,question,answer\na,"x?,1\nb,y?,2\n', "line 2: broken quoting"),
        ("question;answer\nx?;17,5\n", "line 2: '17,5' could have a decimal point or"),
        ("question;answer\nx?;2.602\n", "line 2: '2.602' could have"),
        ("question;answer\nx?;0,125\n", "'0,125' could have"),
        ("question;answer\nx?;1.234.567\n", "could have"),
        ("question,answer\n# of staff?,1,200\ny?,2\n", "line 2: .* one cell for each heading"),
        ('[{"prompt": [{"role": "user"}], "answer": 5}]', "a JSON list stands for the question"),
        ("question,answer\nx?,NaN\n", "a missing value"),
        ("question,answer\nx?,#WERT!\n", "a spreadsheet's error"),
        ("question,answer\nx?,(7.5%)\n", "negative or not"),
        ("question,answer\nx?,9.35851E+11\n", "drops digits"),
        ("question,answer\nx?,Aug-86\n", "a date"),
        ("question,answer\nx?,#NAME?\n", "a spreadsheet's error"),
        ("question,answer\nx?,(75)\n", "negative or not"),
        ("question,answer,Answer\nx?,1,2\n", "the answer could be any of"),
        ("question,reply\nx?,1\n", "no column `answer`"),
        ("question,answer\n", "has 0 rows"),
        ("question,answer\nSüd?,1\n".encode("cp1252"), "line 2: this is not utf-8"),
        (b"PK\x03\x04", "a workbook"),
    ],
)
def test_what_could_be_misread_is_refused_with_its_row(tmp_path, text, words):
    with pytest.raises(InputError, match=words):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("answer", "truth", "right"),
    [
        ("543", "543 million", True),
        ("$543 millions", "543", True),
        ("543,000,000", "543 million", True),
        ("0.543 billion", "543 million", True),
        ("543 billion", "543 million", False),
        ("2602.0", "2,602", True),
        ("2603", "2,602", False),
        ("2602 or 2603", "2,602", False),
        ("0.096, -184.143", "[0.096, \N{MINUS SIGN}184.143]", True),
        ("[184.143, 0.096]", "[0.096, 184.143]", False),
        ("[28,244]", "[28, 244]", True),
        ("75", "-75", False),
        ("1608.8 percent", "1608.80%", True),
        ("august, 1986", "August 1986", True),
        ("1986", "August 1986", False),
        ("Paris or Rome", "Paris", False),
        ("", "the", False),
        ("543 bn", "543 million", False),
        ("543k", "543 million", False),
        ("5 million", "$5M", True),
        ("4a", "4b", False),
        ("negative 5", "5", False),
        ("minus 5", "-5", True),
        ("\N{NON-BREAKING HYPHEN}5", "5", False),
        ("1e-05", "0.00001", True),
        ("0,125", "125", False),
        ("Rs.500", "500", True),
        ("[28, 244]", "[28,244]", True),
        ("1" * 30, "1" * 29 + "2", False),
        ("Vitamin", "vitamin A", False),
        ("(a)", "A", True),
        ("C#", "C++", False),
        ("<5", ">5", False),
        ("कि", "का", False),
    ],
)
def test_answers_match_by_their_numbers_and_words(answer, truth, right):
    assert matches(answer, truth) == right


def test_a_tolerance_is_relative_and_spares_dates():
    assert [matches(answer, "200", 0.01) for answer in ("198", "202", "202.1")] == [True, True, False]
    for date in ("August 1986", "August 3, 1986", "1986-08-03"):
        assert not matches(date.replace("86", "87"), date, 0.01)


@given(
    st.lists(
        st.tuples(st.sampled_from(["a", " ", "\n", "\n\n", "\n| 1 |"]), st.integers(1, 4000)), max_size=12
    )
)
def test_pages_are_bounded_and_join_to_the_document(runs):
    text = "".join(piece * count for piece, count in runs)
    pages = pages_of(text)
    assert "".join(pages) == text
    assert max(map(len, pages)) <= PAGE_CHARACTERS


@pytest.fixture
def options(tmp_path):
    write_tree(tmp_path / "My Docs", DOCUMENTS)
    (tmp_path / "Questions.csv").write_text(CLEAN)
    return {"questions": tmp_path / "Questions.csv", "documents": tmp_path / "My Docs"}


def first_task(options):
    settings = settled("documents", 2, base=False, scale=1, options=options)
    return make_task(draws_of("documents", settings, 1, Key.from_secret("any"))[0])


def test_a_missing_document_is_named_with_its_row_and_the_table_may_not_be_one(options):
    options["questions"].write_text(CLEAN.replace("1942", "1950"))
    with pytest.raises(InputError, match=r"line 3: there is no document 'BULLETIN_1950\.txt'"):
        first_task(options)
    options["questions"] = options["questions"].rename(options["documents"] / "q.csv")
    with pytest.raises(InputError, match="could read the answers"):
        first_task(options)


@pytest.mark.parametrize("query", ["außer", "SU\N{COMBINING DIAERESIS}LAND"])
def test_a_word_beyond_ascii_is_found(options, query):
    with closing(SUITE.open(first_task(options), 0)) as desk:
        assert b"bulletin_1942" in desk.call("search", {"query": query}).stdout


def test_every_move_keeps_the_words_and_figures_within_reach(options):
    task = first_task(options)
    assert SUITE.certify(task).certified
    met = {}
    for name in ["", *(move.name for move in moves_of(SUITE.presentation(task).knobs))]:
        desk = SUITE.open(presented(task, (), surfaces_of([task], [name] * bool(name), ())[0]), 0)
        search, opening, *_ = (tool.name for tool in desk.tools)
        found = desk.call(search, {"query": 'idle ferries" OR NEAR( *'}).stdout.decode()
        path = next(
            each
            for each in ("doc-1.txt", "archive/current/bulletin_1941.txt", "bulletin_1941.txt")
            if each in found
        )
        page = desk.call(opening, {"path": path}).stdout.decode()
        desk.close()
        assert all(
            part in page
            for part in ("bulletin 1941", "(in millions of dollars)", "2,602", "Note: net of refunds.")
        ), name
        met[name] = search, found, page
    assert len(set(met.values())) == len(met) - 1  # With two results, by their titles is best last.
    assert met[""][1].index("1942") < met[""][1].index("1941")
    assert "2,602 |\nFor the table above: (in millions of dollars)" in met["units:below"][2]
    assert "For the table below: Note: net of refunds.\n| item" in met["notes:above"][2]


def test_a_challenge_is_not_resumed_on_an_edited_table_and_says_when_it_is_too_small(options, tmp_path):
    def challenge(last):
        options["questions"].write_text(
            "question,answer\n" + "".join(f"{n}?,1\n" for n in (1, 2, 3, 4, last))
        )
        setup = Setup(tasks="documents", options=options, trials=BySplit(1, 1, 1, 1), jobs=1)
        return carry_through(
            plan_challenge("nothing", "g3", setup, transforms=["units:below"]), tmp_path / "c"
        )

    result = challenge(5)
    assert "at most 3 tasks, and the test needs at least 5" in result.problems[0]
    assert "nothing showed no gain over g3" in (tmp_path / "c/report.html").read_text()
    with pytest.raises(InputError, match="begun on other terms: task_ids"):
        challenge(6)


def test_a_table_runs_whole_is_indexed_once_and_pairs_with_a_study(options, tmp_path, tmp_path_factory):
    flags = [word for name, path in options.items() for word in (f"--{name}", path)]
    done = aer_json(
        "run",
        "documents",
        *flags,
        "--agent",
        "g3",
        "--agent",
        "nothing",
        "--model",
        "scripted/careful",
        "--out",
        tmp_path / "run",
    )
    assert [arm["score"] for arm in done["arms"]] == [1, 0]
    indexes = {
        path: path.stat().st_mtime_ns for path in tmp_path_factory.getbasetemp().glob("cache*/**/*.sqlite")
    }
    (tmp_path / "study.yaml").write_text(
        "tasks: {suite: documents, questions: Questions.csv, documents: My Docs}\n"
        "arms: [{agent: g3, model: scripted/careful, transforms: 'ranking:best-last'}]"
    )
    assert aer_json("study", tmp_path / "study.yaml", "--out", tmp_path / "study")["arms"][0]["score"] < 1
    assert {row["task"] for row in rows(tmp_path / "study")} == {
        row["task"] for row in rows(tmp_path / "run")
    }
    assert indexes
    assert indexes == {path: path.stat().st_mtime_ns for path in indexes}
    assert aer_json("replay", tmp_path / "study")["ok"]
    assert "Give more tasks" in aer("evolve", *flags, "--out", tmp_path / "evolution").stderr
    mounted = aer(
        "run", "documents", *flags, "--agent-cmd", "true", "--mount", tmp_path, "--out", tmp_path / "shown"
    )
    assert "would show the agent the answers" in mounted.stderr
