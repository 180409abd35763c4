"""The `--price` option."""

import re
from typing import TYPE_CHECKING, Annotated

from typer import Option

from aerbench.core.errors import InputError

if TYPE_CHECKING:
    from aerbench.core.model import Price

PriceText = Annotated[
    str | None, Option(metavar="IN,OUT[,CACHED]", help="Dollars for a million tokens, where not known.")
]


def price_of(text: str | None) -> "Price | None":
    if text is None:
        return None
    amount = r"\s*\$?(\d*\.?\d+)\s*"
    if not (found := re.fullmatch(f"{amount},{amount}(?:,{amount})?", text)):
        raise InputError(
            f"--price {text!r} isn't two or three amounts. Write IN,OUT or IN,OUT,CACHED, such as 3,15,0.3."
        )
    fresh, output = float(found[1]), float(found[2])
    return (fresh, output) if found[3] is None else (fresh, output, float(found[3]))
