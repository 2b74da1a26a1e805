"""From an annotation to the codec of its schema."""

from __future__ import annotations

import dataclasses
import types
from collections.abc import Sequence
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

from ._codecs import (
    Array,
    Bool,
    Bytes,
    Codec,
    Counted,
    Fixed,
    FixedList,
    FixedRecord,
    List,
    Nullable,
    Number,
    NumPyElement,
    Record,
    Text,
)

BUILT_IN_NUMBERS = {bool: "bool", int: "int64", float: "float64", complex: "complex128"}


@dataclasses.dataclass(frozen=True)
class Dimensions:
    """In `Annotated[NDArray[...], Dimensions(3)]`: an array of that many dimensions, and not 1."""

    count: int


@dataclasses.dataclass(frozen=True)
class Length:
    """In `Annotated[NDArray[...], Length(3)]`: an array that always has that length."""

    count: int


@dataclasses.dataclass(frozen=True)
class Encoding:
    """In `Annotated[T, Encoding("Point")]`: the name that a side without schemas gives this type."""

    name: str


Element = TypeVar("Element", bound=np.generic)
Int32 = Annotated[int, np.int32]
Float32 = Annotated[float, np.float32]
Matrix = Annotated[NDArray[Element], Dimensions(2)]


def unwrap(annotation: Any) -> tuple[Any, list[Any]]:
    """The type behind `type` statements and `Annotated`, and what the latter said about it."""
    notes: list[Any] = []
    while True:
        origin = get_origin(annotation)
        if origin is Annotated:
            annotation, *more = get_args(annotation)
            notes += more
        elif hasattr(origin, "__value__"):
            annotation = origin.__value__[get_args(annotation)]
        elif hasattr(annotation, "__value__"):
            annotation = annotation.__value__
        else:
            return annotation, notes


def note_of(kind: type, notes: Sequence[Any]) -> Any:
    return next((note for note in notes if isinstance(note, kind)), None)


def element_of(annotation: Any) -> Fixed:
    """Of an array."""
    codec = codec_of(annotation)
    if not isinstance(codec, Fixed) or codec.dtype.shape:
        raise TypeError(f"{annotation} cannot be the element of an array")
    return codec


def _number_of(kind: type, notes: Sequence[Any]) -> Fixed:
    widths = [note for note in notes if isinstance(note, type) and issubclass(note, np.generic)]
    dtype = np.dtype(widths[0] if widths else BUILT_IN_NUMBERS[kind])
    if dtype.kind == "c":
        return NumPyElement(dtype, complex)
    return Bool() if dtype.kind == "b" else Number(dtype)


def _array_of(annotation: Any, notes: Sequence[Any]) -> Codec:
    item = element_of(get_args(get_args(annotation)[1])[0])
    length, dimensions = note_of(Length, notes), note_of(Dimensions, notes)
    if (length and dimensions) or (length or dimensions or Length(1)).count < 1:
        raise TypeError("an array may have either a Length or Dimensions, of at least 1")
    if length:
        return NumPyElement(np.dtype((item.dtype, (length.count,))))
    return Array(item, dimensions.count if dimensions else 1)


def _record_of(kind: Any, enclosing: tuple[type, ...]) -> Codec:
    if kind in enclosing:
        raise TypeError(f"{kind.__name__} contains itself, which no schema can say")
    hints = get_type_hints(kind, include_extras=True)
    names = getattr(kind, "_fields", None) or [field.name for field in dataclasses.fields(kind) if field.init]
    fields = {name: codec_of(hints.get(name), (*enclosing, kind)) for name in names}
    fixed = {name: field for name, field in fields.items() if isinstance(field, Fixed)}
    return FixedRecord(kind, fixed) if len(fixed) == len(fields) else Record(kind, fields)


def codec_of(annotation: Any, enclosing: tuple[type, ...] = ()) -> Codec:
    kind, notes = unwrap(annotation)
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is np.ndarray:
        return _array_of(kind, notes)
    if origin in (list, Sequence):
        item = codec_of(arguments[0], enclosing)
        return FixedList(item) if isinstance(item, Fixed) else List(item)
    if origin in (Union, getattr(types, "UnionType", Union)) and arguments[1:] == (type(None),):
        inner = codec_of(arguments[0], enclosing)
        if isinstance(inner, (Counted, List, Array)):
            return Nullable(inner)
    elif kind is str:
        return Text()
    elif kind is bytes:
        return Bytes(Number(np.dtype(np.uint8)))
    elif kind in BUILT_IN_NUMBERS:
        return _number_of(kind, notes)
    elif origin is None and isinstance(kind, type):
        if issubclass(kind, np.generic):
            layout = note_of(np.dtype, notes)
            return NumPyElement(np.dtype(kind) if layout is None else layout)
        if dataclasses.is_dataclass(kind) or hasattr(kind, "_fields"):
            return _record_of(kind, enclosing)
    raise TypeError(f"no schema can say {annotation}")
