"""Between values and the bytes of their schemas, which docs/calls.md gives."""

from __future__ import annotations

import struct
from collections.abc import Callable, Sequence
from typing import Any, Union

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import as_array, copy_fields, padded_bytes

COUNT = struct.Struct("q")
NULL = -1
MISFIT = "a value's bytes do not fit its schema"

Pieces = list[Union[bytes, memoryview]]  # of a value, which are joined once at the end

# By NumPy's name: the schema's, and the format for `struct`.
NUMBERS = {
    "bool": ("bool", "?"),
    "int8": ("byte", "b"),
    "uint8": ("byte", "B"),
    "int16": ("int16", "h"),
    "uint16": ("uint16", "H"),
    "int32": ("int32", "i"),
    "uint32": ("uint32", "I"),
    "int64": ("int64", "q"),
    "uint64": ("uint64", "Q"),
    "float32": ("float32", "f"),
    "float64": ("float64", "d"),
    "complex64": ("complex64", ""),
    "complex128": ("complex128", ""),
}


class Reader:
    """Bytes from another process, which may be wrong."""

    def __init__(self, data: memoryview) -> None:
        self.data = data
        self.size = len(data)
        self.position = 0

    def take(self, size: int) -> memoryview:
        start = self.position
        self.position = end = start + size
        if end > self.size:
            raise ValueError(MISFIT)
        return self.data[start:end]

    def count(self) -> int:
        start = self.position
        self.position = end = start + 8
        if end > self.size:
            raise ValueError(MISFIT)
        count: int = COUNT.unpack_from(self.data, start)[0]
        if not 0 <= count <= self.size - end:  # no item is empty
            raise ValueError("a null has come for a type without None" if count == NULL else MISFIT)
        return count


class Codec:
    schema: str

    def write(self, value: Any, out: Pieces) -> None:
        raise NotImplementedError

    def read(self, reader: Reader) -> Any:
        raise NotImplementedError

    def write_all(self, values: Sequence[Any], out: Pieces) -> None:
        for value in values:
            self.write(value, out)

    def read_all(self, reader: Reader, count: int) -> list[Any]:
        return [self.read(reader) for _ in range(count)]


class Fixed(Codec):
    """A type whose values all have the same size, and lie in memory as the elements of `dtype` do."""

    dtype: np.dtype[Any]

    def pack(self, value: Any) -> bytes:
        raise NotImplementedError

    def pack_all(self, values: Sequence[Any]) -> bytes:
        return b"".join(map(self.pack, values))

    def unpack(self, data: memoryview) -> list[Any]:
        """Of any number of values."""
        raise NotImplementedError

    def write(self, value: Any, out: Pieces) -> None:
        out.append(self.pack(value))

    def read(self, reader: Reader) -> Any:
        return self.unpack(reader.take(self.dtype.itemsize))[0]


class Number(Fixed):
    """An int or a float. With standard sizes, "=", `struct` refuses values that do not fit."""

    def __init__(self, dtype: np.dtype[Any]) -> None:
        self.schema, self.dtype = _describe(dtype)
        self.format: Any = NUMBERS[dtype.name][1]
        self.layout = struct.Struct("=" + self.format)
        self.pack = self.layout.pack  # type: ignore[method-assign, assignment]

    def pack_all(self, values: Sequence[Any]) -> bytes:
        return struct.pack(f"={len(values)}{self.format}", *values)

    def unpack(self, data: memoryview) -> list[Any]:
        values: list[Any] = data.cast(self.format).tolist()
        return values

    def read(self, reader: Reader) -> Any:
        return self.layout.unpack(reader.take(self.layout.size))[0]


class Bool(Number):
    """`struct` would take anything for its truth value, even "False"."""

    def __init__(self) -> None:
        super().__init__(np.dtype(bool))
        self.pack = lambda value: self.pack_all((value,))  # type: ignore[method-assign]

    def pack_all(self, values: Sequence[Any]) -> bytes:
        for value in values:
            if not isinstance(value, (bool, np.bool_)):
                raise TypeError(f"a {type(value).__name__} is not a bool")
        return super().pack_all(values)


class NumPyElement(Fixed):
    """A NumPy scalar, a row of a structured array, or an array of a fixed length."""

    def __init__(self, dtype: np.dtype[Any], convert: Callable[[Any], Any] = lambda value: value) -> None:
        self.schema, self.dtype = _describe(dtype)
        self.convert = convert

    def pack(self, value: Any) -> bytes:
        array = as_array(value, self.dtype.base)
        if array.shape != self.dtype.shape:
            raise ValueError(f"the shape is {array.shape}, but {self.schema} has {self.dtype.shape}")
        return padded_bytes(array)

    def unpack(self, data: memoryview) -> list[Any]:
        return [self.convert(value) for value in np.frombuffer(data, self.dtype).copy()]


class Record(Codec):
    """A dataclass or a named tuple."""

    def __init__(self, kind: type, fields: dict[str, Codec]) -> None:
        self.kind = kind
        self.fields = fields
        self.schema = "{" + ", ".join(f"{name}: {field.schema}" for name, field in fields.items()) + "}"

    def write(self, value: Any, out: Pieces) -> None:
        for name, field in self.fields.items():
            field.write(getattr(value, name), out)

    def read(self, reader: Reader) -> Any:
        return self.kind(**{name: field.read(reader) for name, field in self.fields.items()})


class FixedRecord(Fixed):
    """The same without strings or lists, which has the padding of a C struct."""

    def __init__(self, kind: type, fields: dict[str, Fixed]) -> None:
        self.kind = kind
        layout = np.dtype([(name, field.dtype) for name, field in fields.items()])
        self.schema, self.dtype = _describe(layout)
        places: Any = self.dtype.fields
        self.fields = [
            (name, field, slice(places[name][1], places[name][1] + field.dtype.itemsize))
            for name, field in fields.items()
        ]

    def pack(self, value: Any) -> bytes:
        packed = bytearray(self.dtype.itemsize)
        for name, field, place in self.fields:
            packed[place] = field.pack(getattr(value, name))
        return bytes(packed)

    def unpack(self, data: memoryview) -> list[Any]:
        rows = np.frombuffer(data, np.uint8).reshape(-1, self.dtype.itemsize)
        columns = [field.unpack(memoryview(rows[:, place].tobytes())) for _, field, place in self.fields]
        names = [name for name, _, _ in self.fields]
        return [self.kind(**dict(zip(names, row))) for row in zip(*columns)]


class Counted(Codec):
    """A count, and then that many items. As a whole argument or result it goes without the count."""

    item_size: int

    def pack(self, value: Any) -> bytes:
        raise NotImplementedError

    def unpack(self, data: memoryview) -> Any:
        raise NotImplementedError

    def write(self, value: Any, out: Pieces) -> None:
        packed = self.pack(value)
        out.append(COUNT.pack(len(packed) // self.item_size))
        out.append(packed)

    def read(self, reader: Reader) -> Any:
        return self.unpack(reader.take(reader.count() * self.item_size))


class Text(Counted):
    schema = "string"
    item_size = 1

    def pack(self, value: Any) -> bytes:
        return str.encode(value)

    def unpack(self, data: memoryview) -> str:
        return str(data, "utf-8")

    def write_all(self, values: Sequence[Any], out: Pieces) -> None:
        try:
            out.append(_native.pack_strings(tuple(values)))
        except TypeError:
            raise TypeError("an item of the list is not a str") from None

    def read_all(self, reader: Reader, count: int) -> list[Any]:
        strings: list[Any] = [None] * count
        rest = _native.Nothing.from_buffer(reader.data, reader.position)
        reader.position += _native.unpack_strings(rest, reader.size - reader.position, strings, count)
        if strings and strings[-1] is None:
            reader.count()  # says what is wrong with the next one
        return strings


class FixedList(Counted):
    def __init__(self, item: Fixed) -> None:
        self.item = item
        self.item_size = item.dtype.itemsize
        self.schema = item.schema + "[]"

    def pack(self, value: Any) -> bytes:
        return self.item.pack_all(value)

    def unpack(self, data: memoryview) -> Any:
        return self.item.unpack(data)


class Bytes(FixedList):
    def pack(self, value: Any) -> bytes:
        return value if isinstance(value, bytes) else bytes(memoryview(value))

    def unpack(self, data: memoryview) -> bytes:
        return bytes(data)


class List(Codec):
    def __init__(self, item: Codec) -> None:
        self.item = item
        self.schema = item.schema + "[]"

    def write(self, value: Any, out: Pieces) -> None:
        if isinstance(value, str):
            raise TypeError(f"a str is not a {self.schema}")
        out.append(COUNT.pack(len(value)))
        self.item.write_all(value, out)

    def read(self, reader: Reader) -> list[Any]:
        return self.item.read_all(reader, reader.count())


class Array(Codec):
    """A NumPy array, whose bytes are those of nested lists: each row has its length before it."""

    def __init__(self, item: Fixed, dimensions: int) -> None:
        self.item = item
        self.dimensions = dimensions
        self.schema = f"{item.schema}[{',' * (dimensions - 1)}]"

    def checked(self, value: Any) -> NDArray[Any]:
        array = as_array(value, self.item.dtype)
        if array.ndim != self.dimensions:
            raise ValueError(f"an array of {array.ndim} dimensions is not a {self.schema}")
        return array

    def row_type(self, shape: Sequence[int]) -> np.dtype[Any]:
        dtype = self.item.dtype
        for length in reversed(shape[1:]):
            dtype = np.dtype([("count", np.int64), ("items", dtype, (length,))])
        return dtype

    def write(self, value: Any, out: Pieces) -> None:
        array = self.checked(value)
        items = rows = np.zeros(len(array), self.row_type(array.shape))
        for length in array.shape[1:]:
            items["count"] = length
            items = items["items"]
        copy_fields(items, array)
        out.append(COUNT.pack(len(array)))
        out.append(rows.view(np.uint8).data)

    def read(self, reader: Reader) -> NDArray[Any]:
        shape = [reader.count()]
        first_row = reader.position
        while len(shape) < self.dimensions:
            shape.append(reader.count() if shape[-1] else 0)
        reader.position = first_row
        row_type = self.row_type(shape)
        items = np.frombuffer(reader.take(shape[0] * row_type.itemsize), row_type)
        for length in shape[1:]:
            if (items["count"] != length).any():
                raise ValueError("the rows of a matrix differ in length")
            items = items["items"]
        return items.copy()


class Nullable(Codec):
    def __init__(self, inner: Codec) -> None:
        self.inner = inner
        self.schema = inner.schema

    def write(self, value: Any, out: Pieces) -> None:
        if value is None:
            out.append(COUNT.pack(NULL))
        else:
            self.inner.write(value, out)

    def read(self, reader: Reader) -> Any:
        if COUNT.unpack(reader.take(COUNT.size))[0] == NULL:
            return None
        reader.position -= COUNT.size
        return self.inner.read(reader)


class Encoded(Counted):
    """Any codec's bytes as a list of bytes."""

    item_size = 1

    def __init__(self, codec: Codec) -> None:
        self.codec = codec

    def pack(self, value: Any) -> bytes:
        out: Pieces = []
        self.codec.write(value, out)
        return b"".join(out)

    def unpack(self, data: memoryview) -> Any:
        reader = Reader(data)
        value = self.codec.read(reader)
        if reader.position != len(data):
            raise ValueError(MISFIT)
        return value


def _describe(dtype: np.dtype[Any]) -> tuple[str, np.dtype[Any]]:
    """Its schema, and the same type with the byte order and the padding of C."""
    if dtype.subdtype:
        schema, item = _describe(dtype.base)
        return schema + "".join(f"[{n}]" for n in reversed(dtype.shape)), np.dtype((item, dtype.shape))
    if dtype.names:
        fields = {name: _describe(dtype[name]) for name in dtype.names}
        schema = ", ".join(f"{name}: {field[0]}" for name, field in fields.items())
        return "{" + schema + "}", np.dtype([(name, field[1]) for name, field in fields.items()], align=True)
    if dtype.name not in NUMBERS:
        raise TypeError(f"no schema can say {dtype}")
    return NUMBERS[dtype.name][0], np.dtype(dtype.name)
