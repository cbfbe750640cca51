"""A list whose items are made when they are first read. A page shows few of a large report's rows and groups."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, TypeVar, overload

Item = TypeVar("Item")


class LazyList(Sequence[Item]):
    """Reads like `[make(source) for source in sources]`."""

    def __init__(self, make: Callable[[Any], Item], sources: Sequence[Any]) -> None:
        self._places, self._item_at = range(len(sources)), cache(lambda at: make(sources[at]))

    def __len__(self) -> int:
        return len(self._places)

    @overload
    def __getitem__(self, at: int) -> Item: ...

    @overload
    def __getitem__(self, at: slice) -> list[Item]: ...

    def __getitem__(self, at: int | slice) -> Item | list[Item]:
        if isinstance(at, slice):
            return list(map(self._item_at, self._places[at]))
        return self._item_at(self._places[at])

    def __iter__(self) -> Iterator[Item]:
        return map(self._item_at, self._places)

    def __eq__(self, other: object) -> bool:
        return list(self) == other

    def __repr__(self) -> str:
        return repr(list(self))

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy, or a pickle, is a plain list."""
        return list, (list(self),)
