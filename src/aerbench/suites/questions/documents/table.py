"""A table of questions, however a spreadsheet saved it. What could mean two things is refused, with its row."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from aerbench.core.errors import InputError
from aerbench.stats.tables.columns import plain
from aerbench.stats.tables.delimited import read_delimited
from aerbench.stats.tables.files import is_json, read_text
from aerbench.stats.tables.json_records import read_json
from aerbench.stats.tables.sheet import Kind, Row, Sheet, listed, quoted

MAX_QUESTIONS = 100_000
_MAX_CHARACTERS = {"uid": 200, "question": 20_000, "answer": 500}
_HEADINGS = {
    "uid": ("uid", "id qid questionid taskid"),
    "question": ("question", "questions query prompt questiontext"),
    "answer": ("answer", "answers expected expectedanswer groundtruth gold goldanswer target correctanswer"),
    "sources": ("sourcefiles", "sourcefile sources documents files"),
}
"""Those in the second string count only where the first is missing. OfficeQA's `source_docs` are web addresses."""
_SPOILT = (
    (re.compile(r"#[^\s\d][^\s]*[!?]|#N/?[ADV]|#{3,}|Err:\d+"), "is a spreadsheet's error"),
    (re.compile(r"NaN|nan|<NA>"), "stands for a missing value"),
    (re.compile(r"-?\d([.,]\d+)?[Ee][+-]\d+"), "is in a spreadsheet's short form, which drops digits"),
    (
        re.compile(r"[A-Z][a-z]{2}-\d\d|\d\d?-[A-Z][a-z]{2}(-\d\d)?"),
        "is a date that a spreadsheet has rewritten",
    ),
    (re.compile(r"=.+"), "is a formula"),
    (re.compile(r"\W?\s?\(\W?\d[\d.,]*\s?%?\)\s?(%|thousand|\w+illion)?"), "could be negative or not"),
    (re.compile(r"\d[\d.,]*-"), "has its sign at the end"),
)
_SPACED = re.compile(r"(?<![\d.,])\d{1,3}(?:[ '\u2019\u00a0\u202f]\d{3})+(?!\d)")
_MARKED = re.compile(r"\d[\d.,]*[.,]\d+")
_WITH_A_POINT = re.compile(r"(\d+|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?")
_DOTTED = re.compile(r"(?![1-9]\d{0,2}(\.\d{3})+$)\d+(\.\d+){2,}")
"""A date or a section's number, and not thousands."""
_OTHER_MARKS = str.maketrans(".,", ",.")
_EITHER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


@dataclass(frozen=True)
class Question:
    place: str
    uid: str
    question: str
    answer: str
    sources: tuple[str, ...]


def read_questions(path: Path, encoding: str, decimal: str | None) -> list[Question]:
    sheet = _sheet(path, read_text(path, encoding, _KIND))
    columns = {role: _column(sheet, role) for role in _HEADINGS}
    if missing := [role for role in ("question", "answer") if not columns[role]]:
        raise InputError(
            f"{path} has no column `{missing[0]}`, only {listed(sheet.columns)}. Give one that heading."
        )
    if not 0 < len(sheet.rows) <= MAX_QUESTIONS:
        raise InputError(f"{path} has {len(sheet.rows):,} rows. Give from 1 to {MAX_QUESTIONS:,} questions.")
    questions = list(_questions(sheet, columns, decimal))
    first: dict[str, Question] = {}
    for each in questions:
        if (earlier := first.setdefault(each.uid.casefold(), each)) is not each:
            what = "id" if columns["uid"] else "question"
            raise InputError(
                f"{path}, {each.place}: {earlier.place} has the {what} {quoted(each.uid)} too. Change or remove one."
            )
    return questions


def _sheet(path: Path, text: str) -> Sheet:
    if not is_json(path, text):
        sheet = read_delimited(path, text, _KIND)
        if sheet.notes:
            raise InputError(f"{sheet.notes[0]} Remove it, or give it one cell for each heading.")
        return sheet
    sheet = read_json(path, text)
    # The reader takes a lone object for scores by task.
    is_one_line = text.lstrip().startswith("{") and "\n" not in text.strip()
    return read_json(path, f"[{text}]") if is_one_line and sheet.columns == ("task", "score") else sheet


def _named(headings: Sequence[str], role: str) -> list[str]:
    found = ([each for each in headings if plain(each) in names.split()] for names in _HEADINGS[role])
    return next(filter(None, found), [])


_KIND = Kind(
    lambda headings: sum(bool(_named(headings, role)) for role in ("question", "answer")),
    "uid,question,answer",
    is_strict=True,
)


def _column(sheet: Sheet, role: str) -> str:
    found = _named(sheet.columns, role)
    if len({tuple(row[name] for row in sheet.rows) for name in found}) > 1:
        raise InputError(f"{sheet.path}: the {role} could be any of {listed(found)}. Rename all but one.")
    return found[0] if found else ""


def _questions(sheet: Sheet, columns: dict[str, str], decimal: str | None) -> Iterator[Question]:
    is_unsure = sheet.separator not in (",", "") and not _shows_points(
        row[columns["answer"]] for row in sheet.rows
    )
    for row in sheet.rows:
        cells = {role: row[name].replace("\r\n", "\n") if name else "" for role, name in columns.items()}
        for role, most in _MAX_CHARACTERS.items():
            if columns[role] and not 0 < len(cells[role]) <= most:
                state = f"is over {most:,} characters" if cells[role] else "is empty"
                raise sheet.error(row, f"the {role} {state}. Mend it, or remove the row.")
            if re.search("[\ud800-\udfff]", cells[role]):
                raise sheet.error(row, f"the {role} is not valid Unicode. Type it again.")
        if role_of_list := next((role for role, cell in cells.items() if cell == "[...]"), None):
            raise sheet.error(
                row, f"a JSON list stands for the {role_of_list}. Write one string, with `;` between sources."
            )
        sources = tuple(filter(None, map(str.strip, re.split(r"[;\n\r]", cells["sources"]))))
        answer = _answer(sheet, row, cells["answer"], decimal, is_unsure)
        yield Question(row.place, cells["uid"] or cells["question"], cells["question"], answer, sources)


def _answer(sheet: Sheet, row: Row, text: str, decimal: str | None, is_unsure: bool) -> str:
    """With a decimal point. A spreadsheet that writes a decimal comma puts no comma between cells."""
    text = re.sub(r"^'(?=[-+\d])", "", text)
    for pattern, cause in _SPOILT:
        if pattern.fullmatch(text):
            raise sheet.error(
                row, f"the answer {quoted(text)} {cause}. Write it out in a cell formatted as text."
            )
    text = _SPACED.sub(lambda found: re.sub(r"\D", "", found[0]), text) if _is_one_number(text) else text

    def with_a_point(found: re.Match[str]) -> str:
        number = found[0]
        is_in_a_list = decimal == "point" and text.startswith("[")
        if is_in_a_list or _DOTTED.fullmatch(number):
            return number
        read = number.translate(_OTHER_MARKS) if decimal == "comma" else number
        if _WITH_A_POINT.fullmatch(read) and not (is_unsure and not decimal and _EITHER.fullmatch(number)):
            return read
        raise sheet.error(
            row,
            f"{quoted(number)} is no number with a decimal {decimal}. Mend it; in a list, put a space after each comma."
            if decimal
            else f"{quoted(number)} could have a decimal point or a decimal comma. "
            "Add --decimal point or --decimal comma.",
        )

    return _MARKED.sub(with_a_point, text)


def _is_one_number(text: str) -> bool:
    return len(re.findall(r"\d[\d.,]*", _SPACED.sub("0", text))) == 1


def _shows_points(answers: Iterable[str]) -> bool:
    """Some answer can be read only with a decimal point."""
    numbers = (number for answer in answers for number in _MARKED.findall(answer))
    return any(
        "." in each and _WITH_A_POINT.fullmatch(each) and not _EITHER.fullmatch(each) for each in numbers
    )
