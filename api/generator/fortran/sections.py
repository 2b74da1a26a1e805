"""Writes the C functions that take buffers by descriptor. bindings/fortran/calls/sections.h explains them."""

from collections.abc import Iterator

from .calls import NOTICE, definition, passed_on, prototype
from .procedures import Argument, Procedure, Role

# These look at a buffer's first element, or only at its address.
FIRST_ELEMENT = ("Get_address", "Free_mem", "Win_detach", "Fetch_and_op", "Compare_and_swap")

SCOPES = {"comm": "comm", "win": "window", "fh": "file", "session": "session"}


def write(procedures: list[Procedure]) -> str:
    lines = [NOTICE, '#include "calls/sections.h"', '#include "procedures.h"']
    lines += [line for each in procedures if each.having(Role.CHOICE) for line in _definitions(each)]
    return "\n".join([*lines, ""])


def _definitions(procedure: Procedure) -> list[str]:
    """Sections are dealt with out of line, so that a call on contiguous arrays leaves by a jump."""
    names = [each.name for each in procedure.having(Role.CHOICE)]
    head = prototype(procedure, procedure.descriptor_symbol, descriptors=True)
    by_address = f"{procedure.symbol()}({passed_on(procedure, {name: f'{name}->base' for name in names})});"
    if procedure.name in FIRST_ELEMENT or procedure.name.endswith("_end"):
        return [definition(head, [by_address])]
    general = f"sections_{procedure.name}"
    choice = [
        f"if ({' && '.join(f'fortran_is_contiguous({name})' for name in names)})",
        f"    {by_address}",
        "else",
        f"    {general}({passed_on(procedure, {})});",
    ]
    return [
        definition(
            f"static DN_COLD {prototype(procedure, general, descriptors=True)}", _statements(procedure)
        ),
        definition(head, choice),
    ]


def _statements(procedure: Procedure) -> Iterator[str]:
    buffers = procedure.having(Role.CHOICE)
    yield from procedure.function.caller_note
    scope = next(
        (f"fortran_{SCOPES[each]}_error, *{each}" for each in SCOPES if procedure.find(each)), "NULL, 0"
    )
    yield f'fortran_sections sections = fortran_sections_of("MPI_{procedure.stem}", {scope});'
    replaced: dict[str, str] = {}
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
