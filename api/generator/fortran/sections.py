"""Writes the C functions that take buffers by descriptor. bindings/fortran/calls/sections.h explains them."""

from collections.abc import Iterator

from .calls import NOTICE, definition, passed_on, prototype
from .procedures import Argument, Procedure, Role

# These look at a buffer's first element, or only at its address.
FIRST_ELEMENT = ("Get_address", "Free_mem", "Win_detach", "Fetch_and_op", "Compare_and_swap")

SCOPES = {"comm": "comm", "win": "window", "fh": "file", "session": "session"}


def write(procedures: list[Procedure]) -> str:
    lines = [NOTICE, '#include "calls/sections.h"', '#include "procedures.h"']
    lines += [
        definition(prototype(each, each.descriptor_symbol, descriptors=True), _statements(each))
        for each in procedures
        if each.having(Role.CHOICE)
    ]
    return "\n".join([*lines, ""])


def _statements(procedure: Procedure) -> Iterator[str]:
    buffers = procedure.having(Role.CHOICE)
    if procedure.name in FIRST_ELEMENT or procedure.name.endswith("_end"):
        replaced = {each.name: f"{each.name}->base" for each in buffers}
        yield f"{procedure.symbol()}({passed_on(procedure, replaced)});"
        return

    scope = next(
        (f"fortran_{SCOPES[each]}_error, *{each}" for each in SCOPES if procedure.find(each)), "NULL, 0"
    )
    yield f'fortran_sections sections = fortran_sections_of("MPI_{procedure.stem}", {scope});'
    replaced = {}
    for buffer in buffers:
        yield _translate(procedure, buffer, replaced)
    yield "if (sections.code == MPI_SUCCESS)"
    yield f"    {procedure.symbol()}({passed_on(procedure, replaced)});"
    if procedure.find("partitions"):
        yield "fortran_sections_partition(&sections, *count, *datatype, *request);"
    yield f"fortran_sections_finish(&sections, {'request' if procedure.starts_request else 'NULL'}, ierror);"


def _translate(procedure: Procedure, buffer: Argument, replaced: dict[str, str]) -> str:
    """Gives the statement for one buffer, and notes the arguments that it replaces."""
    name, parameter = buffer.name, buffer.parameter
    if parameter.kind_name == "buffer" and not procedure.function.form:
        count, datatype = parameter.parts
        count_type = "MPI_Count" if procedure.function.large else "MPI_Fint"
        replaced[name] = f"c_{name}.base"
        replaced[count] = f"&({count_type}){{({count_type})c_{name}.count}}"
        replaced[datatype] = f"&c_{name}.datatype"
        return f"fortran_view c_{name} = fortran_section_view(&sections, {name}, *{count}, *{datatype});"
    replaced[name] = f"c_{name}"
    if name in ("base", "buffer") and not parameter.parts:
        return f"void *c_{name} = fortran_section_whole(&sections, {name});"
    return f"void *c_{name} = fortran_section_copy(&sections, {name}, {str(buffer.is_written).lower()});"
