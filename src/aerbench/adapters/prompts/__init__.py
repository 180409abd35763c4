"""What a guest's model is told."""

from aerbench.agents.talking.prompts import Prompts

prompt = Prompts(__package__)
