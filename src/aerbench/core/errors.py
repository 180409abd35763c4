"""Failures, sorted by whose they are."""


class AerError(Exception):
    """A failure whose message names its cause and, where there is one, the remedy."""


class InputError(AerError):
    """The user's input or machine can't be used as it is. The command line exits with 2."""


class BenchError(AerError):
    """The bench itself failed. The episode gets no score, never a 0."""


class AgentCrashed(AerError):
    """The agent failed. What its workspace holds is still graded."""


class AgentNotFound(AgentCrashed):
    """The agent's command failed at once, as a mistyped one does."""


class BudgetSpent(AerError):
    """The episode has used up one of its four budgets."""


class ProviderError(AerError):
    """The model's provider kept failing. The episode gets no score, and is tried again on resume."""


REJECTED = "the provider rejected the request"
"""Opens a ProviderError that no retry would mend."""


class ContextOverflow(AerError):
    """The request is longer than the model takes."""


class ContentRefused(AerError):
    """The model, or a filter in front of it, refused."""


class RunStopped(AerError):
    """The run as a whole may go no further. Episodes that it cuts short go on when it is resumed."""
