"""Language models: one client for every provider, with its prices and its retries."""

from aerbench.models.client import open_model

__all__ = ["open_model"]
