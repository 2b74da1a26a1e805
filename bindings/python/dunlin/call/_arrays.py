"""Converting and copying the program's NumPy arrays."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray


def as_array(value: Any, dtype: np.dtype[Any]) -> NDArray[Any]:
    """The value itself if it has that dtype. A conversion that could lose something is refused."""
    array = np.asarray(value)
    if array is not value and isinstance(value, np.ndarray) and np.any(getattr(value, "mask", False)):
        raise ValueError("a mask cannot be sent; pass `filled(value)`, or `data`")
    if array.dtype == dtype:
        return array
    if array.dtype.kind in "iu" and dtype.kind in "iu" and not isinstance(value, (np.ndarray, np.generic)):
        # Python's own integers have no width, so their values decide.
        converted = array.astype(dtype)
        if (converted != array).any():
            raise OverflowError(f"an integer does not fit into {dtype}")
        return converted
    if array.size > 0 and (array.dtype.names != dtype.names or not np.can_cast(array.dtype, dtype)):
        raise TypeError(f"{array.dtype} cannot be converted safely to {dtype}")
    return array.astype(dtype)


def copy_fields(to: NDArray[Any], source: NDArray[Any]) -> None:
    """Leaves out the padding of records, which may hold anything, so that equal values have equal bytes."""
    if source.dtype.names:
        for name in source.dtype.names:
            copy_fields(to[name], source[name])
    else:
        to[...] = source


def padded_bytes(array: NDArray[Any]) -> bytes:
    """Its elements, with zeros as their padding."""
    if not array.dtype.names:
        return array.tobytes()
    padded = np.zeros(array.shape, array.dtype)
    copy_fields(padded, array)
    return padded.tobytes()
