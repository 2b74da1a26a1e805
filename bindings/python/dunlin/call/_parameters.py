"""One argument or result: its declaration, how a sender fills its dunlin_value, and how a receiver reads it.

Each belongs to one method on one side, and is used by one thread at a time.
"""

from __future__ import annotations

import array
import ctypes
from collections.abc import Callable
from typing import Any, get_args, get_origin

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._annotations import Encoding, codec_of, element_of, note_of, unwrap
from ._arrays import as_array, padded_bytes
from ._codecs import Array, Codec, Counted, Encoded, Fixed, FixedList, Nullable, Text
from ._native import EACH, MEMORY, ONE
from ._parts import Order, Part, adopt
from ._values import Distributed, Each, Gather, One, Reduce, Scan, Scatter

KINDS = {Gather: _native.GATHER, Reduce: _native.REDUCE, Scan: _native.SCAN, Scatter: _native.ANY_KIND}


class Parameter:
    def __init__(self, **declaration: Any) -> None:
        self.declaration = _native.Parameter(**declaration)
        self.value = _native.Value()
        self.held: object = None  # what `value` points into

    def put(self, given: Any) -> None:
        raise NotImplementedError

    def take(self, received: _native.Received) -> Any:
        raise NotImplementedError

    def drop(self) -> None:
        """Lets go of what was put."""
        self.value.data = self.value.part = self.held = None


class Values(Parameter):
    """Any kind but a distributed array. The subclasses know how the values lie in memory."""

    container: Callable[[list[Any]], Any]  # makes of the senders' values what the annotation promises

    def put(self, given: Any) -> None:
        form = type(given)
        if form is Each:
            self.value.form = EACH
            self.put_each(given)
            self.value.count = len(given)
        else:
            self.value.form = ONE
            self.put_one(given[0] if form is One else given)

    def common_value(self, values: list[Any]) -> Any:
        if len(values) > 1:
            first = self.bytes_of(values[0])
            for sender in range(1, len(values)):
                if self.bytes_of(values[sender]) != first:
                    raise ValueError(f"senders 0 and {sender} passed different values; declare a Gather")
        return values[0]

    def put_one(self, value: Any) -> None:
        raise NotImplementedError

    def put_each(self, values: list[Any]) -> None:
        raise NotImplementedError

    def bytes_of(self, value: Any) -> bytes:
        raise NotImplementedError


class FixedValues(Values):
    def __init__(self, codec: Fixed) -> None:
        super().__init__(schema=codec.schema.encode(), count=1)
        self.pack, self.pack_all, self.unpack = codec.pack, codec.pack_all, codec.unpack
        self.size = codec.dtype.itemsize

    def put_one(self, value: Any) -> None:
        self.value.data = self.pack(value)
        self.value.count = -1  # the declared one, which keeps the library on its fast path

    def put_each(self, values: list[Any]) -> None:
        self.value.data = self.pack_all(values)

    def take(self, received: _native.Received) -> Any:
        start = received.data
        return self.container(self.unpack(MEMORY[start : start + self.size * received.values]))

    def bytes_of(self, value: Any) -> bytes:
        return self.pack(value)


class SizedValues(Values):
    def __init__(self, codec: Counted, **declaration: Any) -> None:
        super().__init__(count=_native.VARYING, **declaration)
        self.codec = codec

    def put_one(self, value: Any) -> None:
        self.value.data = self.held = packed = self.codec.pack(value)
        self.value.count = len(packed) // self.codec.item_size

    def put_each(self, values: list[Any]) -> None:
        pieces = [self.codec.pack(value) for value in values]
        self.value.data = self.held = b"".join(pieces)
        self.value.counts = _counts([len(piece) // self.codec.item_size for piece in pieces])

    def take(self, received: _native.Received) -> Any:
        values = []
        end = received.data
        for count in received.counts[: received.values]:
            start, end = end, end + count * self.codec.item_size
            values.append(self.codec.unpack(MEMORY[start:end]))
        return self.container(values)

    def bytes_of(self, value: Any) -> bytes:
        return self.codec.pack(value)


class Allocating(Parameter):
    """Has the library receive straight into NumPy arrays. The receiver sets `callbacks.failed`."""

    def __init__(self, element: Fixed, **declaration: Any) -> None:
        super().__init__(schema=element.schema.encode(), allocate=_native.ALLOCATE, **declaration)
        self.callbacks = _native.Callbacks(allocate=self._allocate)
        self.declaration.context = ctypes.addressof(self.callbacks)
        self.dtype = element.dtype
        self.arrays: list[NDArray[Any]] = []

    def array_for(self, received: int, count: int) -> NDArray[Any]:
        return np.empty(count, self.dtype)

    def _allocate(self, received: int, index: int, count: int) -> int:
        made = self.array_for(received, count)
        self.arrays[index:] = [made]
        return _address_of(made)


class Vectors(Allocating, Values):
    def __init__(self, codec: Array) -> None:
        super().__init__(codec.item, count=_native.VARYING)
        self.codec = codec

    def put_one(self, value: Any) -> None:
        self.held = vector = np.ascontiguousarray(self.codec.checked(value))
        self.value.data = _address_of(vector)
        self.value.count = len(vector)

    def put_each(self, values: list[Any]) -> None:
        vectors = [self.codec.checked(value) for value in values]
        self.put_one(np.concatenate(vectors) if vectors else [])
        self.value.counts = _counts([len(vector) for vector in vectors])

    def take(self, received: _native.Received) -> Any:
        values, self.arrays = self.arrays, []
        return self.container(values)

    def bytes_of(self, value: Any) -> bytes:
        return padded_bytes(value)


class DistributedArray(Allocating):
    def __init__(self, element: Fixed) -> None:
        super().__init__(element, kind=_native.ARRAY)
        self.part: Part | None = None  # the latest that came
        self.into: NDArray[Any] | None = None  # where the next goes, which has that part's shape
        self.steps: bytes | None = None  # of `into`, while the library reads them

    def put(self, given: Any) -> None:
        if not isinstance(given, Distributed):
            raise TypeError(f"a {type(given).__name__} is not a Distributed")
        data, part = as_array(given.data, self.dtype), given.part
        if data.shape != part.local_shape:
            raise ValueError(f"the data has shape {data.shape}, but its part has {part.local_shape}")
        if not self.has_steps(data):
            data = data.copy(part.order)
        value = self.value
        value.form = _native.PART
        value.data = _address_of(data)
        value.part = part.handle
        value.steps = _steps_of(data, part.order)
        self.held = data, part

    @staticmethod
    def has_steps(data: NDArray[Any]) -> bool:
        """Whether its elements are whole elements apart, as those of a field of a record may not be."""
        return data.flags.forc or not any(stride % data.itemsize for stride in data.strides)

    def array_for(self, received: int, count: int) -> NDArray[Any]:
        arrived = _native.Received.from_address(received)
        if self.part is None or self.part.handle != arrived.part:
            self.part = adopt(_native.part_share(arrived.part))
        if self.into is None:
            arrived.steps = None
            return np.empty(self.part.local_shape, self.dtype, self.part.order)
        if self.into.shape != self.part.local_shape:
            raise ValueError(f"out has the shape {self.into.shape}, but {self.part} has come")
        arrived.steps = self.steps = _steps_of(self.into, self.part.order)
        return self.into

    def take(self, received: _native.Received) -> Distributed[Any]:
        assert self.part is not None
        return Distributed(self.arrays.pop(), self.part)


def _address_of(data: NDArray[Any]) -> int:
    """The buffer protocol takes a third of the time of `ctypes.data`, but only some arrays allow it."""
    return ctypes.addressof(_native.Nothing.from_buffer(data.data)) if data.flags.carray else data.ctypes.data


def _steps_of(data: NDArray[Any], order: Order) -> bytes | None:
    """None if it lies as the library expects."""
    return None if data.flags[order] else _counts([stride // data.itemsize for stride in data.strides])


def _counts(counts: list[int]) -> bytes:
    return array.array("q", counts).tobytes()


def _values_of(codec: Codec) -> Values:
    if isinstance(codec, Fixed):
        return FixedValues(codec)
    if isinstance(codec, Text):
        return SizedValues(codec, type=_native.MPI_CHAR)
    if isinstance(codec, FixedList):
        return SizedValues(codec, schema=codec.item.schema.encode())
    if isinstance(codec, Array) and codec.dimensions == 1:
        return Vectors(codec)
    if isinstance(codec, Nullable):
        raise TypeError("only what is inside a record or a list can be None")
    return SizedValues(Encoded(codec), type=_native.MPI_BYTE, schema=codec.schema.encode())


def parameter_of(annotation: Any) -> Parameter:
    kind = unwrap(annotation)[0]
    origin = get_origin(kind)
    inner = get_args(kind)[0] if origin is Distributed or origin in KINDS else annotation
    parameter: Parameter
    if origin is Distributed:
        parameter = DistributedArray(element_of(inner))
    else:
        parameter = _values_of(codec_of(inner))
        parameter.container = origin if origin in KINDS else parameter.common_value
        parameter.declaration.kind = KINDS.get(origin, _native.ANY_KIND)
    encoding = note_of(Encoding, unwrap(inner)[1])
    parameter.declaration.encoding = encoding.name.encode() if encoding else None
    return parameter
