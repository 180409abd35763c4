"""What an agent may not ask of a provider, since it would reach past the sandbox or the meter."""

from collections.abc import Iterable

from aerbench.models.endpoint.untrusted import Json, mapping, mappings, string

_LINKS = ("image_url", "file_url", "video_url", "audio_url")
_NESTING = ("content", "output", "source", "file")


class Refusal(Exception):
    """A request that is answered with an error, and never passed on."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status


def refuse_fields(body: Json, names: Iterable[str]) -> None:
    """An empty object counts, since `web_search_options: {}` turns searching on."""
    for name in names:
        if body.get(name) not in (None, False, [], ""):
            raise Refusal(f"`{name}` would reach past the sandbox or its meter. Leave it out.")


def refuse_tool(kind: str) -> Refusal:
    return Refusal(f"a tool of type {kind[:80]!r} runs at the provider, outside the sandbox. Leave it out.")


def refuse_links(content: object) -> None:
    """A provider fetches what a part links to, from the network or from the key's own stored files."""
    for part in mappings(content) or mappings([content]):
        addresses = [string(part.get(name)) or string(mapping(part.get(name)).get("url")) for name in _LINKS]
        outside = any(address and not address.startswith("data:") for address in addresses)
        if outside or part.get("type") == "url" or part.get("file_id"):
            raise Refusal(
                "the provider would fetch a link or a stored file. Send the data itself, as base64."
            )
        for name in _NESTING:
            refuse_links(part.get(name))
