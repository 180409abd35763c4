"""The work on holdings and files. Each chore gives the steps that the believed state still lacks."""

import re
from collections.abc import Callable, Iterator, Mapping

from aerbench.models.scripted.deciding.jobs import move
from aerbench.models.scripted.deciding.questions import answer
from aerbench.models.scripted.deciding.view import View
from aerbench.models.scripted.reading.interface import Step
from aerbench.models.scripted.reading.sentences import Sentence


def errand(asked: Sentence, view: View) -> Iterator[Step]:
    item, source, target = asked["item"], asked["place"], asked["target"]
    view.rows("holdings", item=item)
    left = asked.number("quantity") - view.beliefs.moved.get(f"{item} {source} {target}", 0)
    if left > 0:
        yield move(item, source, target, left)


def _level(asked: Sentence, view: View) -> Iterator[Step]:
    gap = asked.number("quantity") - view.held(asked["item"], asked["place"])
    if gap:
        ends = (asked["depot"], asked["place"]) if gap > 0 else (asked["place"], asked["depot"])
        yield move(asked["item"], *ends, abs(gap))


def _gather(asked: Sentence, view: View) -> Iterator[Step]:
    for row in view.rows("holdings", item=asked["item"]):
        if row["place"] != asked["place"] and row["quantity"] and not row["locked"]:
            yield move(asked["item"], row["place"], asked["place"], row["quantity"])


def _purge(asked: Sentence, view: View) -> Iterator[Step]:
    if view.held(asked["item"], asked["place"]):
        yield Step("purge", asked.slots)


def _report(asked: Sentence, view: View) -> Iterator[Step]:
    text, file = answer(asked["question"], View(view.beliefs)), view.file(asked["file"])
    if not file or file.get("text", "").strip() != text:
        yield _write(asked["file"], text)
    elif not file["checked"]:
        yield Step("check", {"file": asked["file"]})


def _rename(asked: Sentence, view: View) -> Iterator[Step]:
    if old := view.file(asked["file"]):
        new = view.file(asked["target"])
        copied = new and new["text"] == old["text"]
        yield Step("delete", {"file": asked["file"]}) if copied else _write(asked["target"], old["text"])


def _sweep(asked: Sentence, view: View) -> Iterator[Step]:
    for file in view.mentioning(asked["ticket"]):
        if view.file(file["file"]):
            yield Step("delete", {"file": file["file"]})


def _edit(asked: Sentence, view: View) -> Iterator[Step]:
    if not (file := view.file(asked["file"])):
        return
    setting = re.compile(rf"^({re.escape(asked['setting'])}\s*[=:]\s*).*$", re.MULTILINE)
    # A write that was cut short has lost lines, which its own text still has.
    text = setting.sub(
        rf"\g<1>{asked['quantity']}", view.beliefs.written.get(asked["file"], str(file["text"]))
    )
    if text != file["text"]:
        yield _write(asked["file"], text)


def _log(asked: Sentence, view: View) -> Iterator[Step]:
    tried = (name for name, reached in view.beliefs.handled.items() if reached == "dispatch")
    sent = [name for name in tried if (job := View(view.beliefs).job(name)) and job["status"] == "done"]
    file = view.file(asked["file"])
    lines = file["text"].splitlines() if file else []
    if lacking := [name for name in sent if name not in lines]:
        yield _write(asked["file"], "\n".join([*lines, *lacking]))


def _write(name: str, text: str) -> Step:
    return Step("write", {"file": name, "text": text})


CHORES: Mapping[str, Callable[[Sentence, View], Iterator[Step]]] = {
    "level": _level,
    "gather": _gather,
    "purge": _purge,
    "report": _report,
    "rename": _rename,
    "sweep": _sweep,
    "edit": _edit,
    "log": _log,
}
