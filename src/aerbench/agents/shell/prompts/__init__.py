"""What the shell agent says to its model."""

from aerbench.agents.talking.prompts import Prompts

prompt = Prompts(__name__)
