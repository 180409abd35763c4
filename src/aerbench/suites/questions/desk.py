"""The tools with which a question is answered, and the limits on each."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from aerbench.core.environment import Arguments, Observation, Tool
from aerbench.suites.questions.calculator import GRAMMAR, MAX_CHARACTERS, calculated

_MAX_ANSWER_CHARACTERS = 500


@dataclass(frozen=True)
class Service:
    """What one tool does, whatever it is called."""

    description: str
    properties: Mapping[str, Mapping[str, Any]]
    required: tuple[str, ...]
    serve: Callable[..., str]
    """Raises ValueError, with a message for the agent."""
    allowance: str = ""
    """The limit that its calls count against."""
    effect: Literal["reads", "finishes"] = "reads"


def text(most: int) -> Mapping[str, Any]:
    return {"type": "string", "maxLength": most}


def number(most: int) -> Mapping[str, Any]:
    return {"type": "integer", "minimum": 1, "maximum": most}


class Desk:
    """A call that fails uses up an action, and nothing of its tool's allowance."""

    def __init__(
        self,
        services: Sequence[Service],
        names: Sequence[str],
        allowances: Mapping[str, int],
        close: Callable[[], None] = lambda: None,
    ) -> None:
        """`names` are for the services, then the calculator, and last the tool that takes the answer."""
        calculator = Service(
            f"Works out an arithmetic expression of {GRAMMAR}.",
            {"expression": text(MAX_CHARACTERS)},
            ("expression",),
            calculated,
            "calculations",
        )
        answering = Service(
            "Hands in your answer, and ends the task.",
            {"answer": text(_MAX_ANSWER_CHARACTERS)},
            ("answer",),
            self._answer,
            effect="finishes",
        )
        self._services = dict(zip(names, [*services, calculator, answering], strict=True))
        self._allowances, self._used, self._is_over, self._close = allowances, Counter[str](), False, close
        self.tools = [_tool(name, service) for name, service in self._services.items()]

    def call(self, name: str, arguments: Arguments) -> Observation:
        if name not in self._services:
            return Observation.refusal(
                f"unknown tool {name[:80]!r}. Choose from {', '.join(self._services)}."
            )
        service = self._services[name]
        most = self._allowances.get(service.allowance)
        try:
            if self._is_over:
                raise ValueError("the answer has been handed in.")
            if most is not None and self._used[service.allowance] >= most:
                raise ValueError(f"all {most} {service.allowance} are used up.")
            result = service.serve(**_checked(service, arguments))
        except ValueError as error:
            return Observation(stderr=f"{error}\n".encode(errors="backslashreplace"), status=1)
        self._used[service.allowance] += 1
        return Observation(result.encode(errors="backslashreplace"))

    def _answer(self, answer: str) -> str:
        self._is_over = True
        return "Your answer was handed in."

    def next_episode(self) -> None:
        """There is one."""

    def close(self) -> None:
        self._close()


def _tool(name: str, service: Service) -> Tool:
    schema = {
        "type": "object",
        "properties": service.properties,
        "required": list(service.required),
        "additionalProperties": False,
    }
    return Tool(name, service.description, schema, service.effect)


def _checked(service: Service, arguments: Arguments) -> dict[str, object]:
    """A null stands for an argument that is left out, and a number may stand for its text."""
    if not isinstance(arguments, Mapping) or not arguments.keys() <= service.properties.keys():
        raise ValueError(f"it takes an object with only: {', '.join(service.properties)}.")
    given = {name: value for name, value in arguments.items() if value is not None}
    if missing := [name for name in service.required if name not in given]:
        raise ValueError(f"it needs `{missing[0]}`.")
    for name, value in given.items():
        schema = service.properties[name]
        if schema["type"] == "integer":
            if type(value) is not int or not 1 <= value <= schema["maximum"]:
                raise ValueError(f"`{name}` must be an integer from 1 to {schema['maximum']}.")
        elif type(value) not in (str, int, float) or len(str(value)) > schema["maxLength"]:
            raise ValueError(f"`{name}` must be a string of at most {schema['maxLength']} characters.")
        else:
            given[name] = str(value)
    return given
