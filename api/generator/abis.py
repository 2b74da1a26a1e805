"""The three binary interfaces: how each lays out its types, and which values it has."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from .kinds import HANDLE_TYPES
from .model import Constants, Function, Table
from .table import read_constants

STANDARD = "standard"
PUBLIC_MEMBERS = ("int MPI_SOURCE", "int MPI_TAG", "int MPI_ERROR")

# The functions of MPI-1 that only changed their names.
RENAMED = {
    "Address": "Get_address",
    "Errhandler_create": "Comm_create_errhandler",
    "Errhandler_get": "Comm_get_errhandler",
    "Errhandler_set": "Comm_set_errhandler",
    "Type_hindexed": "Type_create_hindexed",
    "Type_hvector": "Type_create_hvector",
    "Type_struct": "Type_create_struct",
}


@dataclass(frozen=True)
class Abi:
    name: str
    title: str
    constants: list[Constants]
    status: tuple[str, ...]
    f08_status: tuple[str, ...]
    integer_handles: frozenset[str] = frozenset()  # the C types that are an int, not a pointer
    object_sizes: dict[str, int] = field(default_factory=dict)  # by C type, where a handle is an address
    synonyms: dict[str, str] = field(
        default_factory=dict
    )  # more datatypes: the value, and what it is taken as

    def values(self, c_type: str) -> dict[str, str]:
        groups = (group for group in self.constants if group.c_type == c_type)
        return {name: value for group in groups for name, value in group.values.items()}

    def numbers(self) -> dict[str, int]:
        """Every constant that has an integer value. That of a handle is its number in Fortran."""
        values = ((name, value) for group in self.constants for name, value in group.values.items())
        return {name: int(value.partition("@")[0], 0) for name, value in values if not value.isidentifier()}


def read(folder: Path) -> list[Abi]:
    """The standard ABI, MPICH's and Open MPI's."""
    standard_status = (*PUBLIC_MEMBERS, "int MPI_internal[5]")
    mpich_status = ("int count_low", "int count_high_and_cancelled", *PUBLIC_MEMBERS)
    return [
        Abi(
            STANDARD,
            "the standard ABI of MPI 5.0, with MPI_Fint and the conversions for Fortran on top",
            read_constants(folder / "standard.constants"),
            standard_status,
            standard_status,
        ),
        Abi(
            "mpich",
            "the ABI of MPICH",
            read_constants(folder / "mpich.constants"),
            mpich_status,
            mpich_status,
            integer_handles=frozenset(HANDLE_TYPES) - {"MPI_File"},
            synonyms={
                # MS-MPI's MPI_LONG, MPI_UNSIGNED_LONG, MPI_WCHAR and MPI_LONG_DOUBLE, with Windows' sizes.
                "0x4c000407": "INT32_T",
                "0x4c000408": "UINT32_T",
                "0x4c00020e": "UINT16_T",
                "0x4c00080c": "DOUBLE",
            },
        ),
        Abi(
            "openmpi",
            "the ABI of Open MPI",
            read_constants(folder / "openmpi.constants"),
            (*PUBLIC_MEMBERS, "int cancelled", "MPI_Count bytes"),
            (*PUBLIC_MEMBERS, "int internal[3]"),
            object_sizes=dict.fromkeys(HANDLE_TYPES, 256)
            | dict.fromkeys(("MPI_Comm", "MPI_Datatype", "MPI_Session", "MPI_Win"), 512)
            | {"MPI_Errhandler": 1024, "MPI_File": 1536, "MPI_Op": 2048},
            synonyms={"ompi_mpi_c_complex": "C_FLOAT_COMPLEX"},
        ),
    ]


def removed_functions(table: Table) -> Iterator[tuple[Function, str]]:
    """The functions of MPI-1 that the other ABIs still have, each with the one that does its work."""
    entries = {entry.name: entry for chapter in table.chapters for entry in chapter.entries}
    for old, new in RENAMED.items():
        yield replace(entries[new], name=old), new
    datatype, _, bound = entries["Type_get_extent"].parameters
    for name in ("Type_extent", "Type_lb", "Type_ub"):
        yield replace(entries["Type_get_extent"], name=name, parameters=(datatype, bound)), name
