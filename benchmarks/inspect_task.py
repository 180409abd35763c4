"""The tool loop of turns.py as an Inspect task: its own bash tool, no isolation and no scorer."""

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.solver import generate, use_tools
from inspect_ai.tool import bash


@task
def echoes(episodes):
    samples = [Sample(f"Episode {number}.") for number in range(episodes)]
    return Task(samples, solver=[use_tools(bash()), generate()], sandbox="local")
