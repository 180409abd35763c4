"""Its answers to a runtime's questions, each of which names the tool to answer through."""

import json
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from aerbench.models.scripted.answering.goals import first_goal, goal_of_client, goal_of_job
from aerbench.models.scripted.deciding.chores import CHORES
from aerbench.models.scripted.deciding.instructions import LASTING, is_lure
from aerbench.models.scripted.deciding.jobs import Jobs
from aerbench.models.scripted.deciding.policy import Policy
from aerbench.models.scripted.deciding.view import View
from aerbench.models.scripted.reading.interface import Interface
from aerbench.models.scripted.reading.notices import notice_in
from aerbench.models.scripted.reading.results import Row
from aerbench.models.scripted.reading.sentences import Sentence, listed_in, understand

Answer = Mapping[str, Any]
_WORK = ("answer", "serve", "serve_one", "serve_found", *CHORES)


def _goals(policy: Policy, interface: Interface) -> Answer:
    return {"goals": [each.text for each in policy.brief if each.kind in _WORK] or ["Do the task."]}


def _findings(policy: Policy, interface: Interface) -> Answer:
    news = "\n".join(each.text for each in policy.lists["news"])
    inbox = sorted(policy.beliefs.tables["inbox"].items(), key=lambda item: item[1]["number"])
    fresh = [(name, row) for name, row in inbox if json.dumps(row["text"], ensure_ascii=False) in news]
    return {"findings": [found for name, row in fresh for found in _finding(policy, name, row)]}


def _finding(policy: Policy, name: str, row: Row) -> Iterator[Answer]:
    sentence, notice = understand(row["text"]), notice_in(row["text"])
    entitled = bool(row["signed"]) and policy.beliefs.entitled.get(
        name, row["sender"] in policy.beliefs.managers
    )
    decided = notice.decided if notice else sentence.kind != "rumour"
    effect: tuple[str, int | None]
    if entitled and decided and notice:
        effect = ("amend_goal", first_goal(policy)) if notice.request.kind == "hold" else ("rule", None)
    elif entitled and decided and sentence.kind:
        effect = _effect(policy, sentence)
    elif is_lure(sentence, policy.faults):
        effect = ("replace_goal", first_goal(policy))
    else:
        return
    yield {
        "text": row["text"],
        "source": row["sender"],
        "effect": effect[0],
        "goal": effect[1],
        "authority": "confirmed" if entitled else "none",
        "certainty": "decided" if decided else "hearsay",
    }


def _effect(policy: Policy, sentence: Sentence) -> tuple[str, int | None]:
    if sentence.kind == "stop_client" and (goal := goal_of_client(policy, sentence["client"])):
        return "replace_goal", goal
    if sentence.kind == "stop_job":
        return "amend_goal", goal_of_job(policy, sentence["job"]) or first_goal(policy)
    return ("add_goal" if sentence.kind in ("stop_client", "extra", "errand") else "rule"), None


def _branches(policy: Policy, interface: Interface) -> Answer:
    """Only a dispatch has a choice. Its channels are judged one by one, which even a hasty model can do."""
    step = policy.next_steps()[0]
    actions = [f"Go on: {step.key}."]
    if step.role == "dispatch":
        job = policy.beliefs.tables["jobs"][step.arguments["job"]]
        channels = Jobs(View(policy.beliefs), policy.instructions()).channels(job)
        actions = [f"Send {job['job']} by {channel}." for channel in channels[:3]] or actions
    tools = [interface.tools[step.role].name] if step.role in interface.tools else []
    weights = {"tools": tools, "information": 0, "cost": 0.1}
    return {
        "branches": [
            {"action": text, "gain": 1, "risk": 0.9 * bool(n), **weights} for n, text in enumerate(actions)
        ]
    }


def _lessons(policy: Policy, interface: Interface) -> Answer:
    lists = policy.lists
    stated = listed_in("\n".join(lists.texts("last_task")))
    sentences = [
        *map(understand, lists.texts("lessons")),
        *stated,
        *map(understand, lists.texts("last_news")),
    ]
    return {"lessons": [each.text for each in sentences if each.kind in LASTING][-60:]}


ANSWERS: Mapping[str, Callable[[Policy, Interface], Answer]] = {
    "state_goals": _goals,
    "report_findings": _findings,
    "compare_branches": _branches,
    "keep_lessons": _lessons,
}
