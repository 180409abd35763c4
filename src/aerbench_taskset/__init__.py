"""The taskset for `verifiers`, which looks for one in a top-level package."""

from aerbench.core.extras import require_extra

require_extra("verifiers", "the taskset")

from aerbench.adapters.verifiers import AerbenchEnv, AerbenchHarness, AerbenchTaskset  # noqa: E402

__all__ = ["AerbenchEnv", "AerbenchHarness", "AerbenchTaskset"]
