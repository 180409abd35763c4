"""The options that only some suites take.

A line here is a flag of `aer generate` and `aer run`, a key under a study's `tasks`, and a name that a study
can sweep. The suite checks the value, in its `settled`.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class SuiteOption:
    kind: type[str] | type[int] | type[float]
    metavar: str
    help: str
    is_path: bool = False


SUITE_OPTIONS = {
    "family": SuiteOption(
        str,
        "NAME",
        "For worlds: what they ask. For versions and clone: the program. Several, with commas, take turns.",
    ),
    "domain": SuiteOption(str, "NAME", "For worlds: the kind of work.  [default: any]"),
    "horizon": SuiteOption(int, "N", "For worlds: about how many calls the work takes."),
    "series": SuiteOption(int, "N", "For worlds: how many linked episodes."),
    "volatility": SuiteOption(float, "X", "For worlds: how fast they change, from 0 to 1."),
    "evidence": SuiteOption(str, "KIND", "For worlds: strong, false, weak or mixed."),
    "forged": SuiteOption(str, "TASK", "For programs: the forged task that is mutated.", is_path=True),
    "questions": SuiteOption(str, "TABLE", "For documents: the questions and their answers.", is_path=True),
    "documents": SuiteOption(str, "FOLDER", "For documents: the text files to search.", is_path=True),
    "tolerance": SuiteOption(
        float, "X", "For documents: the relative error allowed in a number.  [default: 0]"
    ),
    "encoding": SuiteOption(str, "NAME", "For documents: the table's.  [default: utf-8]"),
    "decimal": SuiteOption(str, "MARK", "For documents: point or comma, where the table leaves doubt."),
}
