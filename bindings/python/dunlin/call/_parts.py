"""The elements of a distributed array that one rank has."""

from __future__ import annotations

import ctypes
import weakref
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._errors import error_of

Order = Literal["C", "F"]
ORDERS: tuple[Order, Order] = ("C", "F")


class Axis(NamedTuple):
    """`length` of the `total` indices of an axis, from `first` on, in blocks that start `stride` apart."""

    total: int
    first: int
    length: int
    block: int = 0
    stride: int = 0

    @staticmethod
    def range(total: int, start: int, stop: int) -> Axis:
        return Axis(total, start, max(stop - start, 0))

    @staticmethod
    def whole(total: int) -> Axis:
        return Axis(total, 0, total)

    @staticmethod
    def even(total: int, rank: int, ranks: int) -> Axis:
        """One of `ranks` blocks, of which the first `total % ranks` are one longer."""
        length, longer = divmod(total, ranks)
        return Axis(total, length * rank + min(rank, longer), length + (rank < longer))

    @staticmethod
    def cyclic(total: int, block: int, rank: int, ranks: int) -> Axis:
        """Blocks of this length are dealt to `ranks` ranks in turn."""
        if block < 1:
            raise ValueError(f"a block cannot have {block} indices")
        rounds, rest = divmod(total, ranks * block)
        length = rounds * block + min(max(rest - rank * block, 0), block)
        return Axis(total, rank * block, length, block, ranks * block)

    @property
    def indices(self) -> NDArray[np.int64]:
        local = np.arange(self.length, dtype=np.int64)
        if self.block:
            local = local // self.block * self.stride + local % self.block
        return local + self.first


class Part:
    """A box, a block-cyclic part or a mixture of them, with one axis for each dimension; or see `listed`.

    `order` is that of the arrays that are made to receive the part.
    """

    handle: int
    order: Order
    axes: tuple[Axis, ...]  # a list has none
    global_shape: tuple[int, ...]
    local_shape: tuple[int, ...]  # a list's is its length

    def __init__(self, *axes: Axis, order: Order = "C") -> None:
        table = (_native.Axis * len(axes))(*(_native.Axis(*axis) for axis in axes))
        self._adopt(_new(_native.part_new, len(axes), table, _number_of(order)))

    @staticmethod
    def listed(shape: Sequence[int], indices: ArrayLike, order: Order = "C") -> Part:
        """These elements in this sequence. Indices count through the array, as `ravel_multi_index` does."""
        flat = np.asarray(indices)
        if flat.ndim != 1 or (flat.size > 0 and flat.dtype.kind not in "iu"):
            raise TypeError(f"indices must be integers in one dimension, not {flat.dtype} in {flat.ndim}")
        flat = np.ascontiguousarray(flat, np.int64)
        totals = (ctypes.c_int64 * len(shape))(*shape)
        made = _new(_native.part_new_list, len(shape), totals, _number_of(order), flat.size, flat.ctypes.data)
        return adopt(made)

    @property
    def index(self) -> tuple[NDArray[np.int64], ...]:
        """The elements' global indices along each axis, so that `whole[part.index]` is this part's data."""
        if self.axes:
            return tuple(np.ix_(*(axis.indices for axis in self.axes)))
        start = _native.Part.from_address(self.handle).indices or 0
        flat = np.frombuffer(_native.MEMORY[start : start + 8 * self.local_shape[0]], np.int64)
        return np.unravel_index(flat, self.global_shape, self.order)

    def __repr__(self) -> str:
        return f"<Part {self.local_shape} of {self.global_shape}>"

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError("a Part cannot be copied or pickled; it never changes, so share it")

    def _adopt(self, handle: int) -> None:
        finalizer: Any = weakref.finalize(self, _native.part_free, handle)
        finalizer.atexit = False  # an exit handler may still call
        part = _native.Part.from_address(handle)
        axes = tuple(Axis(a.total, a.first, a.count, a.block, a.stride) for a in part.axes[: part.dimensions])
        self.handle = handle
        self.order = ORDERS[part.order]
        self.axes = () if part.indices else axes
        self.global_shape = tuple(axis.total for axis in axes)
        self.local_shape = tuple(axis.length for axis in self.axes) or (part.count,)


def adopt(handle: int) -> Part:
    """Takes over one share of the library's part."""
    part = Part.__new__(Part)
    part._adopt(handle)
    return part


def _number_of(order: Order) -> int:
    if order not in ORDERS:
        raise ValueError(f"order must be 'C' or 'F', not {order!r}")
    return ORDERS.index(order)


def _new(constructor: Any, *arguments: object) -> int:
    made = ctypes.c_size_t()
    failure = constructor(*arguments, ctypes.byref(made))
    if failure:
        raise ValueError(error_of(failure).failures[0].message)
    return made.value
