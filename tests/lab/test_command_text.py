import pytest

from aerbench.core.command_text import command_label


@pytest.mark.parametrize(
    ("command", "program"),
    [
        ("/opt/hunter2/agent.py --token hunter2", "agent.py"),
        ("A=hunter2 B='x hunter2 y' C=\"x hunter2\" python3 a.py", "python3"),
        ("A=$(echo hunter2 y) mine", "shell line"),
        (r"A=x\ hunter2 mine", "shell line"),
        ("A= hunter2 mine", "shell line"),
        ("A=x/hunter2", "shell line"),
    ],
)
def test_a_label_names_the_program_and_no_value(command, program):
    assert command_label(command).rpartition(" #")[0] == program


def test_commands_that_differ_get_different_labels():
    assert command_label("mine --fast") != command_label("mine --slow")
