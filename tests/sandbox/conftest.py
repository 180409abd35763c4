"""The conformance suite's fixtures. A new kind of sandbox joins the suite with one line in `SANDBOXES`."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing

import pytest

from aerbench.core.sandbox import Limits, Sandbox, View
from aerbench.sandbox.bubblewrap import open_bubblewrap

SANDBOXES = {"bubblewrap": open_bubblewrap}


@pytest.fixture(params=SANDBOXES)
def make(request: pytest.FixtureRequest) -> Iterator[Callable[..., Sandbox]]:
    with ExitStack() as stack:

        def opened(view: View = View(), **limits: int) -> Sandbox:
            return stack.enter_context(closing(SANDBOXES[request.param](view, Limits(**limits))))

        yield opened


@pytest.fixture
def sandbox(make: Callable[..., Sandbox]) -> Sandbox:
    return make()


@pytest.fixture
def shell() -> Callable[[Sandbox, str], str]:
    """The output of a command that must succeed."""

    def output(sandbox: Sandbox, command: str) -> str:
        result = sandbox.exec(command, seconds=60)
        assert result.status == 0, result
        return result.stdout.decode().strip()

    return output


@pytest.fixture
def python(shell: Callable[[Sandbox, str], str]) -> Callable[[Sandbox, str], str]:
    return lambda sandbox, code: shell(sandbox, f"python3 - <<'END'\n{code}\nEND")


@pytest.fixture
def processes(shell: Callable[[Sandbox, str], str]) -> Callable[[Sandbox], int]:
    """How many processes are left from earlier commands."""
    return lambda sandbox: int(shell(sandbox, "set -- /proc/[0-9]*; echo $(($# - 2))"))
