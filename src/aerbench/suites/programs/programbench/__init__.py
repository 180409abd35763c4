"""The files of ProgramBench (package `programbench` 1.2.5): its results, and its tasks in and out."""

OWN_BRANCH = "main"
"""It keeps a task's tests in branches. Ours have one."""
