"""Writes the interface blocks of the modules mpi and mpi_f08."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Iterator
from itertools import groupby

from .procedures import DEPRECATED, Argument, Procedure, Role

NOTICE = "! Generated from the table in api/."

INTEGERS = {
    "int": "integer",
    "MPI_Aint": "integer(MPI_ADDRESS_KIND)",
    "MPI_Offset": "integer(MPI_OFFSET_KIND)",
    "MPI_Count": "integer(MPI_COUNT_KIND)",
    "double": "double precision",
}

SHAPES = {"range": "(3, *)", "strings": "(*)", "string_lists": "(count, *)"}

# These use a buffer, or its address, after they have returned, although they give no request.
LASTING = ("_begin", "_end", "_attach", "_attach_buffer", "Free_mem", "Get_address")


def write_mpi(procedures: list[Procedure]) -> str:
    return _text(
        line
        for procedure in procedures
        if not procedure.function.large
        for prefix in ("MPI_", "PMPI_")
        for line in _older_block(procedure, prefix + procedure.name)
    )


def write_mpi_f08(procedures: list[Procedure]) -> str:
    lines: list[str] = []
    for name, group in groupby(procedures, _generic_name):
        # Where both forms have the same kinds, the standard leaves the large one out.
        forms = {_signature(each): each for each in reversed(list(group))}.values()
        for prefix in ("MPI_", "PMPI_"):
            bodies = [_newer_body(each, prefix) for each in forms if _has_newer_form(each)]
            bodies += [_older_body(each, prefix + name) for each in forms if name in DEPRECATED]
            lines += _block(prefix + name, bodies)
    return _text(lines)


def _text(lines: Iterable[str]) -> str:
    return "\n".join([NOTICE, *lines, ""])


def _has_newer_form(procedure: Procedure) -> bool:
    """The standard gives the deprecated procedures only their older form, but programs pass typed handles."""
    return procedure.name not in DEPRECATED or bool(procedure.having(Role.HANDLE))


def _generic_name(procedure: Procedure) -> str:
    """Fortran cannot tell forms apart that differ only in the interface of a callback."""
    return procedure.name if procedure.having(Role.PROCEDURE) else procedure.stem


def _signature(procedure: Procedure) -> tuple[str, ...]:
    return tuple(each.c_type.replace("MPI_Aint", "MPI_Count") for each in procedure.arguments)


def _block(name: str, bodies: Iterable[list[str]]) -> list[str]:
    inside = [f"    {line}" for body in bodies for line in body]
    return [f"interface {name}".strip(), *inside, "end interface"]


def _body(procedure: Procedure, name: str, declarations: list[str]) -> list[str]:
    names = [each.name for each in procedure.arguments] + ["ierror"] * procedure.has_ierror
    sort = "subroutine"
    if procedure.function.returns:
        sort = "function"
        declarations = [*declarations, f"{INTEGERS[procedure.function.returns.c_type]} :: {name}"]
    head = " &\n        ".join(textwrap.wrap(f"{sort} {name}({', '.join(names)})", 100))
    uses = ["use, intrinsic :: iso_c_binding, only: c_ptr"] * any("(c_ptr)" in each for each in declarations)
    return [head, *(f"    {each}" for each in [*uses, "import", *declarations]), f"end {sort}"]


def _older_body(procedure: Procedure, name: str, pointer: str = INTEGERS["MPI_Aint"]) -> list[str]:
    declarations = [
        line for each in procedure.arguments for line in _older_declaration(procedure, each, pointer)
    ]
    return _body(procedure, name, declarations + ["integer :: ierror"] * procedure.has_ierror)


def _older_block(procedure: Procedure, name: str) -> list[str]:
    """It is generic only where it must be, so that the ranks of arrays need not match."""
    body = _older_body(procedure, name)
    if not procedure.find("baseptr"):
        return _block("", [body])
    twin = _older_body(procedure, f"{name}_cptr", pointer="type(c_ptr)")
    return _block(name, [body, twin])


def _older_declaration(procedure: Procedure, argument: Argument, pointer: str) -> Iterator[str]:
    """Nothing is intent(out): old programs count on what a call leaves alone, such as a status's error."""
    name, parameter = argument.name, argument.parameter
    target = ", target" * _is_kept(procedure, argument)
    if argument.role is Role.CHOICE or name == "buffer_addr":
        yield f"!GCC$ ATTRIBUTES NO_ARG_CHECK :: {name}"
        yield f"type(*){target} :: {name}(*)"
        return
    if argument.role is Role.PROCEDURE:
        yield f"external :: {name}"
        return
    sort, shape = pointer if argument.role is Role.POINTER else _plain_type(argument), _shape(argument)
    if parameter.kind_name in ("status", "f_status"):
        sort, shape = "integer", "(MPI_STATUS_SIZE, *)" if parameter.is_array else "(MPI_STATUS_SIZE)"
    yield f"{sort}{'' if argument.is_written else ', intent(in)'}{target} :: {name}{shape}"


def _plain_type(argument: Argument) -> str:
    others = {Role.LOGICAL: "logical", Role.STRING: "character(len=*)", Role.STATUS: "type(MPI_Status)"}
    return others.get(argument.role) or INTEGERS.get(argument.c_type, "integer")


def _shape(argument: Argument) -> str:
    return SHAPES.get(argument.parameter.kind_name, "(*)" if argument.parameter.is_array else "")


def _newer_body(procedure: Procedure, prefix: str) -> list[str]:
    declarations = [_newer_declaration(procedure, each) for each in procedure.arguments]
    declarations += ["integer, optional, intent(out) :: ierror"] * procedure.has_ierror
    return _body(procedure, prefix + procedure.name + procedure.f08_suffix, declarations)


def _newer_declaration(procedure: Procedure, argument: Argument) -> str:
    sort, shape = _plain_type(argument), _shape(argument)
    if argument.role is Role.PROCEDURE:
        return f"procedure({argument.c_type.removesuffix(' *')}) :: {argument.name}"
    if argument.role is Role.CHOICE:
        sort, shape = "type(*)", "(..)"
    elif argument.role is Role.HANDLE:
        sort = f"type({argument.c_type})"
    elif argument.role is Role.POINTER:
        sort = "type(c_ptr)"
    elif argument.parameter.kind_name == "f_status":
        sort, shape = "integer", "(MPI_STATUS_SIZE)"
    attributes = [sort, _intent(procedure, argument), "asynchronous" * _is_asynchronous(procedure, argument)]
    attributes.append("target" * _is_kept(procedure, argument))
    return f"{', '.join(filter(None, attributes))} :: {argument.name}{shape}"


def _intent(procedure: Procedure, argument: Argument) -> str:
    parameter = argument.parameter
    if argument.role is Role.CHOICE:
        return "" if argument.is_written or procedure.name in ("Get_address", "Win_detach") else "intent(in)"
    if parameter.kind_name in (
        "f_status",
        "f08_status",
    ):  # the table has inout for a pointer that is never null
        return "intent(out)" if argument.is_written else "intent(in)"
    if parameter.is_("out"):
        may_be_sentinel = argument.role is Role.STATUS or argument.is_weights or "errcodes" in parameter.name
        return "" if may_be_sentinel else "intent(out)"
    is_only_read = procedure.name in ("Cancel", "Abi_set_fortran_booleans") or not parameter.by_pointer
    return "intent(in)" if is_only_read else "intent(inout)"


def _is_kept(procedure: Procedure, argument: Argument) -> bool:
    """Such an argument is a target. Otherwise gfortran concludes that no later call can touch it."""
    is_request_state = procedure.name == "Grequest_start" and argument.name == "extra_state"
    return is_request_state or _is_asynchronous(procedure, argument)


def _is_asynchronous(procedure: Procedure, argument: Argument) -> bool:
    if argument.role is Role.CHOICE:
        return procedure.starts_request or procedure.stem.endswith(LASTING) or bool(procedure.find("win"))
    return procedure.starts_request and (argument.parameter.is_array or argument.name == "newcomm")
