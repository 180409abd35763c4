"""A suite of any other kind: its tasks, its environment and its grader."""

from aerbench.plugin import Baseline, Observation, Probes, Scores, Suite, Tool


class Balance:
    tools = (
        Tool(
            "weigh",
            "Says whether the parcel is heavier than so many grams.",
            {"type": "object", "properties": {"grams": {"type": "integer"}}, "required": ["grams"]},
        ),
    )

    def __init__(self, weight):
        self.weight = weight

    def call(self, name, arguments):
        if not isinstance(arguments.get("grams"), int):
            return Observation.refusal("weigh: `grams` must be an integer.")
        return Observation(b"heavier" if self.weight > arguments["grams"] else b"not heavier")

    def next_episode(self):
        pass

    def close(self):
        pass


class Scales(Suite):
    summary = "find a parcel's weight with a balance"
    baseline = Baseline(solver="weigher")

    def make(self, key, settings):
        weight = key.stream("weight").between(2, 10**9)
        return self.task(
            key,
            settings,
            brief="A parcel weighs up to a billion grams. `./tool` lists your tools. "
            "Write its weight in grams to `submission/weight.txt`.",
            solution={"weight.txt": b"%d" % weight},
            controls={"random": {"weight.txt": b"1"}},
        )

    def open(self, task, seed):
        return Balance(int(task.solution["weight.txt"]))

    def probes(self, task, stream):
        weight = int(task.solution["weight.txt"])
        return Probes(
            near_misses={"a gram too much": {"weight.txt": b"%d" % (weight + 1)}},
            equivalents={"with a line break": {"weight.txt": b"%d\r\n" % weight}},
        )

    def grade(self, task, record, *, hidden=()):
        right = record.submission.files.get("weight.txt", b"").strip() == task.solution["weight.txt"]
        return Scores(
            score=float(right), scores={"correct": float(right)}, measures={}, solved=right, problems=()
        )
