"""Lets what is observed rewrite the goals."""

from aerbench.agents.runtimes.knowledge import Finding
from aerbench.agents.runtimes.module import Module
from aerbench.agents.runtimes.prompts import prompt


class WriteBack(Module):
    guide, needs = prompt("write_back/guide"), ("appraisal",)

    def end_turn(self) -> None:
        self.work.step.count("goal_rewrites", 0)

    def learn(self, finding: Finding) -> None:
        if (finding.layer, finding.fate) != ("goal", "open"):
            return
        known, report = self.work.known, finding.report
        goal = known.goal(report.goal)
        if report.is_on_a_goal and goal is None:
            return
        if goal and report.effect in ("replace_goal", "drop_goal"):
            goal.dropped = True
        if report.effect in ("add_goal", "replace_goal") or goal is None:
            known.add_goal(report.text)
        elif not goal.dropped:
            goal.amendments.append(report.text)
        finding.fate = "written to the goal"
        self.work.step.count("goal_rewrites")
