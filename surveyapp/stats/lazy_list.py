"""A list whose items are made when they are first read. A page shows few of a large report's rows and groups."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar, overload

Item = TypeVar("Item")

_is_lazy = ContextVar("lists are lazy", default=False)


@contextmanager
def lazily() -> Iterator[None]:
    """Around the making of what only a page reads. Everybody else gets plain lists, as `dataclasses.asdict` needs."""
    outer = _is_lazy.set(True)
    try:
        yield
    finally:
        _is_lazy.reset(outer)


def list_of(make: Callable[[Any], Item], sources: Sequence[Any]) -> Sequence[Item]:
    return LazyList(make, sources) if _is_lazy.get() else [make(source) for source in sources]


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
