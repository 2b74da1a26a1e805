"""The kinds of arguments and results."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from ._parts import Part

T = TypeVar("T")
Element = TypeVar("Element", bound=np.generic)


class Gather(list[T]):
    """The senders' values, in rank order."""

    __slots__ = ()


class Reduce(list[T]):
    """The senders' values, for the receiver to fold: with `sum`, `min` or `reduce`."""

    __slots__ = ()

    def reduce(self, operation: Callable[[T, T], T], start: T) -> T:
        return functools.reduce(operation, self, start)


class Scan(list[T]):
    """The values of the senders below the receiver's rank, for it to fold."""

    __slots__ = ()

    def scan(self, operation: Callable[[T, T], T], start: T) -> T:
        return functools.reduce(operation, self, start)


class Scatter(Gather[T], Reduce[T], Scan[T]):
    """What `one` and `each` make. As an annotation it leaves the kind to the other side."""

    __slots__ = ()


class One(Scatter[T]):
    __slots__ = ()


class Each(Scatter[T]):
    __slots__ = ()


def one(value: T) -> Scatter[T]:
    """One value for all receivers."""
    return One((value,))


def each(values: Iterable[T]) -> Scatter[T]:
    """One value for each receiver."""
    return Each(values)


@dataclass(eq=False)
class Distributed(Generic[Element]):
    """One rank's part of a distributed array. `data` has the part's local shape, and may be any view."""

    data: NDArray[Element]
    part: Part
