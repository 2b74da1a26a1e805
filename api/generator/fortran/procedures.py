"""The table's functions as Fortran sees them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from ..kinds import Family
from ..model import Function, Parameter, Table

C_ONLY = re.compile(r"T_.*|.*_(toint|fromint|c2f|f2c|c2f08|f082c)")

# Deprecated since MPI 2.0: their attributes are plain integers.
DEPRECATED = {"Attr_delete", "Attr_get", "Attr_put", "Keyval_create", "Keyval_free"}

# These take no command line in Fortran.
STARTERS = {"Init", "Init_thread", "Info_create_env"}


class Role(Enum):
    """Arguments of one role are declared and translated in the same way."""

    INTEGER = auto()
    LOGICAL = auto()
    HANDLE = auto()
    CHOICE = auto()  # a buffer of any type and rank
    STATUS = auto()
    STRING = auto()
    PROCEDURE = auto()
    POINTER = auto()  # an address that MPI gives to the caller
    ABSENT = auto()  # only C has it


ROLES_BY_NAME = {
    "attribute_val": Role.INTEGER,
    "extra_state": Role.INTEGER,
    "logical_true": Role.LOGICAL,
    "logical_false": Role.LOGICAL,
    "baseptr": Role.POINTER,
    "buffer_addr": Role.POINTER,
}

ROLES_BY_KIND = {
    "logical": Role.LOGICAL,
    "bool": Role.LOGICAL,
    "status": Role.STATUS,
    "f_status": Role.STATUS,
    "f08_status": Role.STATUS,
    "string": Role.STRING,
    "strings": Role.STRING,
    "string_lists": Role.STRING,
}

ROLES_BY_FAMILY = {
    Family.VALUE: Role.INTEGER,
    Family.HANDLE: Role.HANDLE,
    Family.ADDRESS: Role.CHOICE,
    Family.POINTER: Role.CHOICE,
    Family.CALLBACK: Role.PROCEDURE,
}


@dataclass(frozen=True)
class Argument:
    parameter: Parameter
    role: Role
    c_type: str  # of one element

    @property
    def name(self) -> str:
        return self.parameter.name

    @property
    def is_written(self) -> bool:
        if self.role is Role.CHOICE:
            return not self.parameter.is_("const") and self.parameter.kind.family is Family.ADDRESS
        return self.parameter.is_("out", "inout", "freed")

    @property
    def is_weights(self) -> bool:
        return self.name.endswith("weights")


@dataclass(frozen=True)
class Procedure:
    function: Function
    c_arguments: tuple[Argument, ...]

    @property
    def name(self) -> str:
        return self.function.name

    @property
    def stem(self) -> str:
        """The name that the large form shares with the other."""
        return self.name.removesuffix("_c") if self.function.large else self.name

    @property
    def arguments(self) -> list[Argument]:
        return [each for each in self.c_arguments if each.role is not Role.ABSENT]

    def having(self, role: Role) -> list[Argument]:
        return [each for each in self.c_arguments if each.role is role]

    def find(self, name: str) -> Argument | None:
        return next((each for each in self.c_arguments if each.name == name), None)

    @property
    def has_ierror(self) -> bool:
        return not self.function.returns and self.name != "Pcontrol"

    @property
    def detaches_buffer(self) -> bool:
        """Only mpi_f08 is told the buffer's address: the older interfaces pass the buffer itself there."""
        return self.find("buffer_addr") is not None

    @property
    def starts_request(self) -> bool:
        request = self.find("request")
        return request is not None and request.parameter.is_("out")

    def symbol(self, *, f08: bool = False) -> str:
        """The C function that takes buffers by their address."""
        return f"fortran_{self.name}_f08" if f08 and self.detaches_buffer else f"fortran_{self.name}"

    @property
    def descriptor_symbol(self) -> str:
        """The C function for mpi_f08, which takes buffers by their descriptor."""
        return f"fortran_{self.name}_f08ts" if self.having(Role.CHOICE) else self.symbol(f08=True)

    @property
    def f08_suffix(self) -> str:
        return "_f08ts" if self.having(Role.CHOICE) else "_f08"


def read(table: Table) -> Iterator[Procedure]:
    for chapter in table.chapters:
        for function in chapter.functions():
            if not C_ONLY.fullmatch(function.name):
                yield Procedure(function, tuple(_argument(function, each) for each in function.c_parameters))


def _argument(function: Function, parameter: Parameter) -> Argument:
    c_type = parameter.c_type(large=function.large)
    if function.name in STARTERS and parameter.name in ("argc", "argv"):
        return Argument(parameter, Role.ABSENT, c_type)
    if parameter.kind_name == "pointer" and parameter.name in ROLES_BY_NAME:
        role = ROLES_BY_NAME[parameter.name]
        is_narrow = role is Role.LOGICAL or function.name in DEPRECATED
        return Argument(parameter, role, "int" if is_narrow else "MPI_Aint")
    role = ROLES_BY_KIND.get(parameter.kind_name, ROLES_BY_FAMILY[parameter.kind.family])
    return Argument(parameter, role, c_type)
