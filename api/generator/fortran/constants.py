"""Writes the constants and the handle types of the standard ABI in Fortran.

What mpif.h shares with the modules starts in column 7 and ends by column 72, to suit both source forms.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..kinds import HANDLE_TYPES
from ..model import Constants, Table
from .interfaces import NOTICE

OPERATORS = {"eq": "==", "ne": "/="}


def with_removed(table: Table, private: list[Constants]) -> Table:
    """Adds what MPI 3.0 removed and old programs still name. No type has one of these combiners."""
    bounds = {
        name: value for group in private for name, value in group.values.items() if name in ("LB", "UB")
    }
    combiners = {
        f"COMBINER_{name}_INTEGER": str(-i) for i, name in enumerate(("HVECTOR", "HINDEXED", "STRUCT"), 1)
    }
    removed = [Constants("", "MPI_Datatype", bounds), Constants("", "int", combiners)]
    return replace(table, constants=table.constants + removed)


def _text(lines: Iterable[str]) -> str:
    return "\n".join([NOTICE, *(f"      {line}" for line in lines), ""])


def _values(table: Table, c_type: str) -> Iterator[tuple[str, int]]:
    for group in table.constants:
        if group.c_type == c_type:
            yield from ((name, int(value, 0)) for name, value in group.values.items())


def _integers(table: Table) -> Iterator[str]:
    for name, value in _values(table, "int"):
        if name == "F_STATUS_SIZE":
            yield f"integer, parameter :: MPI_STATUS_SIZE = {value}"
        elif name.startswith("F_"):
            yield f"integer, parameter :: MPI_{name.removeprefix('F_')} = {value + 1}"
        elif name.startswith("MAX_"):  # Fortran needs no room for a terminator
            yield f"integer, parameter :: MPI_{name} = {value - 1}"
        elif not name.startswith("T_"):
            yield f"integer, parameter :: MPI_{name} = {value}"
    yield "integer, parameter :: MPI_INTEGER_KIND = 4"
    for kind in ("ADDRESS", "OFFSET", "COUNT"):
        yield f"integer, parameter :: MPI_{kind}_KIND = 8"
    for name, value in _values(table, "MPI_Offset"):
        yield f"integer(MPI_OFFSET_KIND) :: MPI_{name}"
        yield f"parameter (MPI_{name} = {value})"


def write_integers(table: Table) -> str:
    return _text(_integers(table))


def _handles(table: Table, extensions: list[Constants]) -> Iterator[tuple[str, str, int]]:
    for prefix, source in (("MPI_", table), ("MPIX_", replace(table, constants=extensions))):
        for c_type in HANDLE_TYPES:
            yield from ((c_type, prefix + name, value) for name, value in _values(source, c_type))


def write_integer_handles(table: Table, extensions: list[Constants]) -> str:
    return _text(f"integer, parameter :: {name} = {value}" for _, name, value in _handles(table, extensions))


def write_typed_handles(table: Table, extensions: list[Constants]) -> str:
    return _text(
        f"type({c_type}), parameter :: {name} = {c_type}({value})"
        for c_type, name, value in _handles(table, extensions)
    )


def _comparison(c_type: str, word: str) -> str:
    return f"dunlin_{c_type.removeprefix('MPI_').lower()}_{word}"


def write_handle_types() -> str:
    lines = []
    for c_type in HANDLE_TYPES:
        lines += [f"type, bind(C) :: {c_type}", "    integer(c_int) :: MPI_VAL", "end type"]
        for word, operator in OPERATORS.items():
            function = _comparison(c_type, word)
            lines += [f"interface operator({operator})", f"    module procedure {function}", "end interface"]
            lines.append(f"private :: {function}")
    return _text(lines)


def write_comparisons() -> str:
    lines = []
    for c_type in HANDLE_TYPES:
        for word, operator in OPERATORS.items():
            lines += [
                f"elemental logical function {_comparison(c_type, word)}(left, right) result(holds)",
                f"    type({c_type}), intent(in) :: left, right",
                f"    holds = left%MPI_VAL {operator} right%MPI_VAL",
                "end function",
            ]
    return _text(lines)
