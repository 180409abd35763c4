"""A transform in a user's file."""

from dataclasses import replace
from pathlib import Path

from aerbench.core.errors import InputError
from aerbench.core.plugins import Registry
from aerbench.core.presentation import Written

MAX_BYTES = 64 * 2**10


def names_a_transform_file(name: str) -> bool:
    return name.lower().endswith(".py")


def _adopted(name: str, path: object) -> Written:
    if not isinstance(path, Path):
        raise TypeError("it must be the `pathlib.Path` of a transform's .py file")
    return replace(read_transform(path), name=name)


INSTALLED = Registry[Written]("transform", {}, _adopted)


def read_transform(path: Path) -> Written:
    if not path.is_file():
        raise InputError(f"there is no transform file {path}. Check its path, or name a transform.")
    with path.open("rb") as file:
        return transform_in(path.name, file.read(MAX_BYTES + 1))


def transform_in(name: str, data: bytes) -> Written:
    if len(data) > MAX_BYTES:
        raise InputError(f"{name} is larger than {MAX_BYTES:,} bytes. Shorten it.")
    try:
        return Written(Path(name).stem, data.decode("utf-8-sig").replace("\r\n", "\n"))
    except UnicodeDecodeError:
        raise InputError(f"{name} is not UTF-8 text. Save it as that.") from None
