"""Which of the written goals a step or a message is about."""

from aerbench.models.scripted.deciding.policy import Policy
from aerbench.models.scripted.reading.interface import Step
from aerbench.models.scripted.reading.sentences import understand


def goal_of_client(policy: Policy, client: str) -> int | None:
    for number, text in reversed(policy.lists.goals.items()):
        sentence = understand(text)
        if (
            sentence.kind in ("serve", "stop_client")
            and sentence.slots.get("other", sentence["client"]) == client
        ):
            return number
    return None


def goal_of_job(policy: Policy, job: str) -> int | None:
    row = policy.beliefs.tables["jobs"].get(job)
    return _naming(policy, job) or (goal_of_client(policy, row["client"]) if row else None)


def goal_of(policy: Policy, step: Step) -> int:
    given, found = step.arguments, None
    if step.role == "unprepare":
        return 0
    if "job" in given:
        found = goal_of_job(policy, given["job"])
    elif not (found := _naming(policy, given.get("item") or given["file"])) and step.role == "move":
        jobs = policy.beliefs.tables["jobs"].values()
        needing = (
            j for j in jobs if (j["status"], j["item"], j["place"]) == ("ready", given["item"], given["to"])
        )
        if not (job := next(needing, None)):
            return 0
        found = goal_of_job(policy, job["job"])
    return found or first_goal(policy)


def first_goal(policy: Policy) -> int:
    return next(iter(policy.lists.goals), 0)


def _naming(policy: Policy, name: str) -> int | None:
    goals = policy.lists.goals.items()
    return next((number for number, text in goals if name in understand(text).slots.values()), None)
