"""Tools that a module answers by itself, through which the model tells the runtime something."""

from functools import cache
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ValidationError

from aerbench.agents.runtimes.calls import BrokenCall
from aerbench.core.environment import Tool


class Form(BaseModel):
    """Its fields are the tool's arguments."""

    name: ClassVar[str]
    description: ClassVar[str]

    @classmethod
    @cache
    def tool(cls) -> Tool:
        schema = cls.model_json_schema()
        return Tool(cls.name, cls.description, _inlined(schema, schema.pop("$defs", {})))

    @classmethod
    def read(cls, arguments: object) -> Self:
        try:
            return cls.model_validate(arguments)
        except ValidationError as error:
            first = error.errors()[0]
            raise BrokenCall(f"{'.'.join(map(str, first['loc']))[:200]}: {first['msg']}.") from None


def _inlined(schema: Any, definitions: dict[str, Any]) -> Any:
    """Without references, which not every server follows, or the titles and docstrings that pydantic adds."""
    if isinstance(schema, list):
        return [_inlined(each, definitions) for each in schema]
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        return _inlined(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    return {
        name: _inlined(value, definitions)
        for name, value in schema.items()
        if name not in ("title", "description", "default") or isinstance(value, dict)
    }
