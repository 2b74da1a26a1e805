"""dunlin/call.h and bindings/python/native for ctypes. Pointers are plain integers."""

from __future__ import annotations

import ctypes
import sys
from ctypes import CFUNCTYPE, POINTER, c_bool, c_char_p, c_double, c_int, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mpi4py import MPI

ONE, EACH, FAILED, PART = 0, 1, 3, 4
GATHER, REDUCE, SCAN, ARRAY, ANY_KIND = 1, 2, 3, 4, 5
VARYING = -1
MPI_CHAR, MPI_BYTE = 0x243, 0x247  # fixed by the standard ABI

# The process's memory, indexed by address. Slicing it is several times quicker than a cast in ctypes.
MEMORY = memoryview((ctypes.c_char * sys.maxsize).from_address(0)).cast("B")

# Gives the address of writeable memory, with `from_buffer`.
Nothing = ctypes.c_char * 0

Release = CFUNCTYPE(None, c_void_p)


class Callbacks(ctypes.Structure):
    _fields_ = tuple((name, ctypes.py_object) for name in ("allocate", "choose", "run", "failed"))


class Failure(ctypes.Structure):
    _fields_ = (
        ("cause", c_int),
        ("side", c_int),
        ("rank", c_int),
        ("earlier", c_bool),
        ("method", c_char_p),
        ("message", c_char_p),
        ("text", c_char_p),
        ("next", c_void_p),
    )


class Axis(ctypes.Structure):
    _fields_ = tuple((name, c_int64) for name in ("total", "first", "count", "block", "stride"))


class Part(ctypes.Structure):
    _fields_ = (
        ("dimensions", c_int),
        ("order", c_int),
        ("axes", POINTER(Axis)),
        ("count", c_int64),
        ("indices", c_void_p),
    )


class Value(ctypes.Structure):
    _fields_ = (
        ("form", c_int),
        ("data", c_char_p),  # takes an address, or bytes, which it keeps alive
        ("count", c_int64),
        ("counts", c_char_p),
        ("first", c_int64),
        ("total", c_int64),
        ("part", c_void_p),
        ("steps", c_char_p),
        ("is_kept", c_bool),
        ("release", Release),
        ("owner", c_void_p),
    )


class Received(ctypes.Structure):
    _fields_ = (
        ("data", c_size_t),
        ("capacity", c_int64),
        ("counts", POINTER(c_int64)),
        ("count", c_int64),
        ("values", c_int),
        ("first", c_int64),
        ("total", c_int64),
        ("memory", c_void_p),
        ("memory_size", c_size_t),
        ("part", c_void_p),
        ("steps", c_char_p),
    )


class Parameter(ctypes.Structure):
    _fields_ = (
        ("kind", c_int),
        ("type", c_void_p),
        ("count", c_int64),
        ("op", c_void_p),
        ("start", c_void_p),
        ("encoding", c_char_p),
        ("schema", c_char_p),
        ("order", c_int),
        ("choose", c_void_p),
        ("allocate", c_void_p),
        ("context", c_void_p),
        ("filled", c_void_p),
    )


class Method(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("argument_count", c_int),
        ("arguments", POINTER(Parameter)),
        ("result_count", c_int),
        ("results", POINTER(Parameter)),
        ("run", c_void_p),
    )


class Service(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("method_count", c_int),
        ("methods", POINTER(Method)),
        ("state", c_void_p),
    )


# This file is lib/dunlin/python/dunlin/call/_native.py.
_path = str(Path(__file__).resolve().parents[4] / "libdunlin_call_python.so")
_library = ctypes.CDLL(_path)  # releases the GIL in every call
_library_with_gil = ctypes.PyDLL(_path)


def _declare(name: str, result: Any, *arguments: Any, library: ctypes.CDLL = _library) -> Any:
    function = library[name]
    function.restype, function.argtypes = result, arguments
    return function


ALLOCATE, CHOOSE, RUN = (
    ctypes.cast(_library[f"python_{name}"], c_void_p).value for name in ("allocate", "choose", "run")
)
pack_strings = _declare("python_pack_strings", ctypes.py_object, ctypes.py_object, library=_library_with_gil)
unpack_strings = _declare(
    "python_unpack_strings",
    c_size_t,
    c_void_p,
    c_size_t,
    ctypes.py_object,
    c_size_t,
    library=_library_with_gil,
)

failure_free = _declare("dunlin_failure_free", None, c_void_p)
part_new = _declare("dunlin_part_new", c_void_p, c_int, c_void_p, c_int, c_void_p)
part_new_list = _declare(
    "dunlin_part_new_list", c_void_p, c_int, c_void_p, c_int, c_int64, c_void_p, c_void_p
)
part_share = _declare("dunlin_part_share", c_void_p, c_void_p)
part_free = _declare("dunlin_part_free", None, c_void_p)
received_free = _declare("dunlin_received_free", None, c_void_p)
serve = _declare("dunlin_serve", c_void_p, c_void_p, c_int, c_void_p)
give_results = _declare("dunlin_return", c_size_t, c_void_p, c_void_p)
cancelled = _declare("dunlin_cancelled", c_bool, c_void_p)
choose_again = _declare("dunlin_choose_again", None, c_void_p)
connect = _declare("dunlin_connect", c_void_p, c_void_p, c_void_p)
bind = _declare("dunlin_bind", c_void_p, c_void_p, c_void_p, c_void_p)
want = _declare("dunlin_want", c_void_p, c_void_p, c_int, c_int, c_void_p)
set_time_limit = _declare("dunlin_set_time_limit", c_void_p, c_void_p, c_double)
call = _declare("dunlin_call", c_void_p, c_void_p, c_int, c_void_p, c_void_p)
start = _declare("dunlin_start", c_void_p, c_void_p, c_int, c_void_p)
test_for = _declare("dunlin_test_for", c_bool, c_void_p, c_double)
cancel = _declare("dunlin_cancel", None, c_void_p)
wait = _declare("dunlin_wait", c_void_p, c_void_p, c_void_p)
stop = _declare("dunlin_stop", c_void_p, c_void_p)
_comm_from_integer = _declare("MPI_Comm_fromint", c_void_p, c_int)


def communicator(intercomm: MPI.Intercomm) -> int:
    """The standard ABI's handle. One made at run time has the same integer in all of Dunlin's ABIs."""
    from mpi4py import MPI  # importing it starts MPI, which is for the program to do

    version = MPI.Get_library_version()
    if not version.startswith("Dunlin"):
        raise RuntimeError(
            f"mpi4py runs on {version.splitlines()[0]}; start Python with Dunlin's mpiexec or dunlin-run"
        )
    if not isinstance(intercomm, MPI.Comm) or not intercomm or not intercomm.Is_inter():
        raise TypeError(f"calls need an intercommunicator, and {intercomm!r} is none")
    return int(_comm_from_integer(intercomm.py2f()))
