"""OpenAI's Responses, Anthropic's messages and Gemini, through pydantic-ai. Importing this takes seconds."""

from aerbench.models.hosted.requesting import HostedBackend

__all__ = ["HostedBackend"]
