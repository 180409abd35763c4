"""Renders the text files that ship with the suite."""

from functools import partial

from aerbench.core.templates import render_from

render = partial(render_from, __package__)
