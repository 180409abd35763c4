"""One episode, served to an MCP client over standard input and output."""

import threading
from importlib.metadata import version
from typing import Any

import anyio
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from aerbench.adapters.guest import BASH, FINISH, instructions
from aerbench.adapters.prompts import prompt
from aerbench.adapters.visit import Visit
from aerbench.core.environment import Tool
from aerbench.core.errors import AerError

_TOOLS = (Tool("brief", prompt("brief"), FINISH.schema), BASH, FINISH)


def serve(visit: Visit) -> None:
    """Returns when the client has gone."""

    async def list_tools(*_: Any) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[
                types.Tool(name=t.name, description=t.description, input_schema=dict(t.schema))
                for t in _TOOLS
            ]
        )

    def answer(call: types.CallToolRequestParams) -> tuple[str, bool]:
        with busy:
            return _answer(visit, call.name, call.arguments or {})

    async def call_tool(_: Any, call: types.CallToolRequestParams) -> types.CallToolResult:
        async with turn:
            try:
                text, failed = await anyio.to_thread.run_sync(answer, call, abandon_on_cancel=True)
            except anyio.get_cancelled_exc_class():
                if visit.guest and call.name == BASH.name:
                    visit.guest.interrupt()
                raise
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=failed)

    async def run() -> None:
        async with stdio_server() as streams:
            await server.run(*streams, server.create_initialization_options())

    turn, busy = anyio.Lock(), threading.Lock()
    server = Server(
        "aerbench",
        version=version("aerbench"),
        instructions=prompt("mcp"),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    anyio.run(run)
    # A call that the client didn't wait for, such as a long grading, still has the episode's folder.
    busy.acquire()


def _answer(visit: Visit, name: str, arguments: dict[str, Any]) -> tuple[str, bool]:
    if name not in (names := [tool.name for tool in _TOOLS]):
        return f"There is no tool {name[:80]!r}. Choose from {', '.join(names)}.", True
    try:
        guest = visit.seat()
        if name == BASH.name:
            text = guest.bash(arguments.get("command"))
            guest.save()
            return text, not isinstance(arguments.get("command"), str)
        if name == FINISH.name:
            text = guest.finish()
            return text + (f" Its score is {guest.grade()[1].score:.3f}." if guest.episode else ""), False
        resumed = [prompt("resumed")] * guest.is_resumed
        return "\n\n".join([instructions(), *resumed, guest.brief]), False
    except AerError as error:
        return f"The bench failed, so this episode has no score: {error}", True
