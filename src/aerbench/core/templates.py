"""Renders the text files that ship inside a package."""

import shlex
from functools import cache

import jinja2


@cache
def _environment(package: str) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(package, "."),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["shell"] = shlex.quote
    return environment


def render_from(package: str, template: str, /, **values: object) -> str:
    return _environment(package).get_template(template).render(**values)
