"""Answers the closed questions."""

from aerbench.models.scripted.deciding.view import View
from aerbench.models.scripted.reading.sentences import understand


def answer(question: str, view: View) -> str:
    asked = understand(question)
    if not asked.kind:
        return ""
    if "item" in asked.slots:
        rows = view.rows("holdings", item=asked["item"])
    else:
        rows = [job for job in view.rows("jobs", client=asked["client"]) if job["status"] == "open"]
    if asked.kind in ("fullest", "largest"):
        most = max(rows, key=lambda row: row["quantity"], default=None)
        return str(most["place" if asked.kind == "fullest" else "job"]) if most else ""
    return str(sum(row["quantity"] for row in rows))
