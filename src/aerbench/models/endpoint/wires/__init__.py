"""The wire formats that the endpoint speaks, by their route. `contract.Wire` is what each one keeps."""

from aerbench.models.endpoint.wires.anthropic import Anthropic
from aerbench.models.endpoint.wires.chat import Chat
from aerbench.models.endpoint.wires.contract import Wire
from aerbench.models.endpoint.wires.responses import Responses

CHAT, RESPONSES, ANTHROPIC = Chat(), Responses(), Anthropic()
WIRES: dict[str, Wire] = {wire.route: wire for wire in (CHAT, RESPONSES, ANTHROPIC)}
