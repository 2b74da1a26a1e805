"""What an entry point tells the checking mode: src/tools/check/check.h."""

from __future__ import annotations

import re

from .kinds import Family
from .model import Function, Parameter

FORMS = ("DN_BLOCKING", "dn_nonblocking", "dn_persistent")

# These hand out what exists already, and nobody need free it.
LENDERS = ("Comm_get_parent",)


def before(chapter: str, function: Function) -> list[str]:
    """Nothing if the checking mode has no interest in the function."""
    if not function.is_observable:
        return []
    notes = _announce_collective(function) if function.form else _announce_messages(chapter, function)
    if not (notes or after(chapter, function) or chapter == "requests"):
        return []
    return [f'dn_check_enter("{function.name}", __builtin_return_address(0));', *notes]


def after(chapter: str, function: Function) -> list[str]:
    """Lines for when the call has succeeded and its handles are published."""
    made = [
        p for p in function.parameters if p.is_("out") and p.kind.family is Family.HANDLE and not p.is_array
    ]
    if function.name in LENDERS:
        return []
    return [
        _request(chapter, function, each) if each.kind_name == "request" else f"dn_check_made(*{each.name});"
        for each in made
    ]


def _buffers(function: Function) -> tuple[Parameter | None, Parameter | None]:
    """The one that is only read, and the one that is written."""
    buffers = function.buffers
    read = next((each for each in buffers if each.is_("const")), None)
    return read, next((each for each in buffers if not each.is_("const")), None)


def _announce_messages(chapter: str, function: Function) -> list[str]:
    if function.started_requests:
        return [f"dn_check_start_requests({function.started_requests});"]
    if chapter != "point_to_point" or "_init" in function.name:
        return []
    (read, written), source = _buffers(function), function.first("source")
    sent = (read or written) if function.first("dest") else None
    notes = [f"dn_check_send(comm, {sent.name});"] if sent else []
    if written:
        sender = source.name if source else "dn_object_is_predefined((void *)*message) ? MPI_PROC_NULL : 0"
        notes.append(f"dn_check_receive({written.name}, {sender});")
    return notes


def _announce_collective(function: Function) -> list[str]:
    called = re.match(r"dn_(\w+?)(?:_of_program)?\(", function.steps[0].code)
    assert called
    fields = {
        "name": f"DN_{called[1].upper()}",
        "form": str(FORMS.index(function.form.partition("(")[0])),
        "comm": "comm",
        "root": "root" if function.first("root") else "DN_NO_ROOT",
    }
    if function.first("op"):
        fields["op"] = "op"
    for side, data in zip(("send", "receive"), _buffers(function)):
        if data:
            fields[side if data.kind_name == "buffer" else f"{side}_parts"] = data.name
    if called[1] == "reduce_scatter":
        fields["receive_parts"] = "&(dn_parts){.counts = recvcounts, .type = datatype}"
    elif "op" in fields and "receive" not in fields:
        fields["receive"] = "&(dn_buffer){NULL, count, datatype}"
    values = ", ".join(f".{field} = {value}" for field, value in fields.items())
    return [f"dn_check_collective(&(dn_collective_call){{{values}}});"]


def _request(chapter: str, function: Function, request: Parameter) -> str:
    read, written = _buffers(function)
    dest, source = function.first("dest"), function.first("source")
    # A persistent collective keeps no such buffer, a neighbour may be missing, and a flush frees a window's.
    is_read = read and read.kind_name == "buffer" and not ("_init" in function.name and function.form)
    sent = (
        read.name if read and is_read and "eighbor" not in function.name and chapter != "windows" else "NULL"
    )
    received = (
        written.name if written and chapter == "point_to_point" and "_init" in function.name else "NULL"
    )
    if dest and sent != "NULL":
        sent = f"{dest.name} == MPI_PROC_NULL ? NULL : {sent}"
    if source and received != "NULL":
        received = f"{source.name} == MPI_PROC_NULL ? NULL : {received}"
    return f"dn_check_made_request(*{request.name}, {sent}, {received});"
