"""The five stages, in order."""

from aerbench.lab.forge.stages import build, clean_room, source, tests, trial

STAGES = {each.STAGE.name: each.STAGE for each in (source, build, tests, clean_room, trial)}
