"""What the runtimes say to their model."""

from aerbench.agents.talking.prompts import Prompts

prompt = Prompts(__name__)
