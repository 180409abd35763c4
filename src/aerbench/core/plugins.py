"""What other packages add by entry point."""

import threading
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from importlib.metadata import EntryPoint, entry_points
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

from aerbench.core.errors import InputError

T = TypeVar("T")


class Registry(Mapping[str, T]):
    """Ours, and then those of installed packages, which can't replace ours. Each is made only when named."""

    def __init__(self, kind: str, own: Mapping[str, Callable[[], T]], adopt: Callable[[str, Any], T]) -> None:
        """`adopt` is given the name and what its entry point holds. Its TypeError says what that must be."""
        self._kind, self._own, self._adopt = kind, own, adopt
        self._made: dict[str, T] = {}
        # Two threads that enter one cycle of imports at different places can see half-made modules.
        self._making = threading.RLock()

    @cached_property
    def _points(self) -> dict[str, list[EntryPoint]]:
        points: dict[str, list[EntryPoint]] = {}
        for point in sorted(entry_points(group=f"aerbench.{self._kind}s"), key=lambda point: point.name):
            if point.name not in self._own:
                points.setdefault(point.name, []).append(point)
        return points

    def __getitem__(self, name: str) -> T:
        if name not in self._made:
            with self._making:
                # Another thread may have made it while this one waited.
                if name not in self._made:
                    own = self._own.get(name)
                    self._made[name] = own() if own else self._load(*self._points[name])
        return self._made[name]

    def __contains__(self, name: object) -> bool:
        return name in self._own or name in self._points

    def __iter__(self) -> Iterator[str]:
        return iter([*self._own, *self._points])

    def __len__(self) -> int:
        return len(self._own) + len(self._points)

    def source_of(self, name: str) -> tuple[Path, ...]:
        """Where a plug-in's code lies. None of ours is listed."""
        specs = (
            () if name in self._own else (find_spec(p.module.partition(".")[0]) for p in self._points[name])
        )
        return tuple(
            Path(place)
            for spec in specs
            if spec
            for place in spec.submodule_search_locations or [spec.origin or ""]
        )

    def _load(self, point: EntryPoint, *rivals: EntryPoint) -> T:
        named = f"the {self._kind} {point.name} ({point.value})"
        if rivals:
            raise InputError(
                f"{named} has the same name as {rivals[0].value}. Uninstall one of their packages."
            )
        try:
            loaded = point.load()
        except Exception as error:
            raise InputError(f"{named} can't be imported: {error!r}.") from None
        try:
            return self._adopt(point.name, loaded)
        except TypeError as error:
            raise InputError(f"{named} can't be used: {error}.") from None
