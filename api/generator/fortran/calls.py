"""Writes the C functions that Fortran calls. They use public MPI alone, so one text serves every ABI."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from .procedures import Argument, Procedure, Role

NOTICE = "/* Generated from the table in api/. */"

# These are in bindings/fortran/calls, and only their prototypes are generated.
BY_HAND = re.compile(
    r"Attr_(get|put)|.*_[gs]et_attr|.*_create_keyval|Keyval_create|Grequest_start|Register_datarep(_c)?"
    r"|Comm_spawn.*|Info_get_string|Session_get_nth_pset"
)

# In other strings, blanks at the start are dropped like those at the end.
KEEP_LEADING_BLANKS = {"comm_name", "type_name", "win_name", "string", "filename", "stringtag"}

COMPUTED_LENGTHS = {"peers", "indegree", "outdegree"}


def _c_parameter(argument: Argument, *, descriptors: bool) -> str:
    if argument.role is Role.PROCEDURE:
        return f"fortran_procedure *{argument.name}"
    if argument.role is Role.CHOICE and descriptors:
        return f"const fortran_array *{argument.name}"
    if argument.role in (Role.CHOICE, Role.POINTER):
        return f"void *{argument.name}"
    if argument.role is Role.STRING:
        element = "char"
    elif argument.role is Role.INTEGER and argument.c_type != "int":
        element = argument.c_type
    else:
        element = "MPI_Fint"
    return f"{'' if argument.is_written else 'const '}{element} *{argument.name}"


def _lengths(procedure: Procedure) -> list[str]:
    """The compiler passes the length of each string after all other arguments."""
    return [f"{each.name}_length" for each in procedure.having(Role.STRING)]


def prototype(procedure: Procedure, symbol: str, *, descriptors: bool = False) -> str:
    parameters = [_c_parameter(each, descriptors=descriptors) for each in procedure.arguments]
    parameters += ["MPI_Fint *ierror"] * procedure.has_ierror
    parameters += [f"fortran_length {each}" for each in _lengths(procedure)]
    result = procedure.function.returns.c_type if procedure.function.returns else "void"
    return f"{result} {symbol}({', '.join(parameters) or 'void'})"


def definition(head: str, statements: Iterable[str]) -> str:
    return "\n".join([f"\n{head}", "{", *(f"    {each}" for each in statements), "}"])


def passed_on(procedure: Procedure, replaced: dict[str, str]) -> str:
    """The procedure's own arguments, for a call of another function like it."""
    names = [each.name for each in procedure.arguments] + ["ierror"] + _lengths(procedure)
    return ", ".join(replaced.get(name, name) for name in names)


@dataclass
class _Body:
    """The statements round the call of C's function. Each method translates one role, and gives C's value."""

    procedure: Procedure
    f08: bool
    before: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)

    def translate(self, argument: Argument) -> str:
        if argument.role is Role.ABSENT:
            return "0"
        return {
            Role.INTEGER: self.integer,
            Role.LOGICAL: self.integer,
            Role.HANDLE: self.handles if argument.parameter.is_array else self.handle,
            Role.CHOICE: self.buffer,
            Role.STATUS: self.status,
            Role.STRING: self.string,
            Role.PROCEDURE: self.callback,
            Role.POINTER: self.pointer,
        }[argument.role](argument)

    def buffer(self, argument: Argument) -> str:
        return f"fortran_buffer({argument.name})"

    def integer(self, argument: Argument) -> str:
        name, parameter = argument.name, argument.parameter
        if argument.is_weights:
            return f"fortran_weights({name})"
        if parameter.kind_name == "range":
            return f"(int (*)[3]){name}"
        if name == "index" and not parameter.is_array:
            self.before.append("*index = MPI_UNDEFINED;")
            self.after.append("fortran_count_from_one(1, index);")
        if name == "array_of_indices":
            self.after.append("if (code == MPI_SUCCESS || code == MPI_ERR_IN_STATUS)")
            self.after.append("    fortran_count_from_one(*outcount, array_of_indices);")
        return name if parameter.is_array or parameter.by_pointer else f"*{name}"

    def handle(self, argument: Argument) -> str:
        name, parameter = argument.name, argument.parameter
        stem = argument.c_type.replace("Datatype", "Type")
        value = f"P{stem}_f2c(*{name})"
        if parameter.is_("out"):
            value = f"{argument.c_type.upper()}_NULL"
        self.before.append(f"{argument.c_type} c_{name} = {value};")
        self.follow_requests(argument, "1", f"&c_{name}")
        if argument.is_written:
            self.after.append(f"*{name} = P{stem}_c2f(c_{name});")
        return f"&c_{name}" if parameter.by_pointer else f"c_{name}"

    def handles(self, argument: Argument) -> str:
        name, parameter = argument.name, argument.parameter
        kind = f"{parameter.kind.stem}s"
        length = f"fortran_{parameter.length}(*comm)"
        if parameter.length not in COMPUTED_LENGTHS:
            length = f"*{parameter.length}"
        if "MPI_IN_PLACE" in parameter.condition:
            length = f"fortran_buffer(sendbuf) == MPI_IN_PLACE ? 0 : {length}"
        source = "NULL" if parameter.is_("out") else name
        self.before.append(f"MPI_Count {name}_count = {length};")
        self.before.append(f"{argument.c_type} *c_{name} = fortran_{kind}(&scratch, {name}_count, {source});")
        self.follow_requests(argument, f"{name}_count", f"c_{name}")
        if self.procedure.name in ("Waitany", "Testany"):  # they change one request at most
            self.after.append("if (*index != MPI_UNDEFINED)")
            self.after.append(f"    {name}[*index] = PMPI_Request_c2f(c_{name}[*index]);")
        elif argument.is_written:
            self.after.append(f"fortran_return_{kind}({name}_count, c_{name}, {name});")
        return f"c_{name}"

    def follow_requests(self, argument: Argument, count: str, requests: str) -> None:
        """Keeps array sections in step with the copies that pending operations work on."""
        if argument.c_type != "MPI_Request" or argument.parameter.is_("out"):
            return
        if self.procedure.name.startswith("Start"):
            self.before.append(f"fortran_refresh_copies({count}, {argument.name});")
        elif self.procedure.name == "Pready":
            self.before.append("fortran_take_partitions(*request, *partition, *partition);")
        elif self.procedure.name == "Pready_range":
            self.before.append("fortran_take_partitions(*request, *partition_low, *partition_high);")
        elif self.procedure.name == "Pready_list":
            each = "array_of_partitions[i]"
            self.before.append("for (int i = 0; i < *length; i++)")
            self.before.append(f"    fortran_take_partitions(*request, {each}, {each});")
        elif self.procedure.name == "Parrived":
            self.after.append("if (code == MPI_SUCCESS && *flag)")
            self.after.append("    fortran_deliver_partition(*request, *partition);")
        elif self.procedure.name.startswith(("Wait", "Test", "Request_")):
            self.after.append(f"fortran_settle_copies({count}, {argument.name}, {requests});")

    def status(self, argument: Argument) -> str:
        if argument.parameter.kind_name != "status":
            return f"({'' if argument.is_written else 'const '}{argument.c_type}){argument.name}"
        if self.procedure.name == "Waitall":
            return f"fortran_waitall_statuses(*count, {argument.name})"
        return f"fortran_status({argument.name})"

    def string(self, argument: Argument) -> str:
        name = argument.name
        if not argument.is_written:
            function = "fortran_text" if name in KEEP_LEADING_BLANKS else "fortran_word"
            return f"{function}(&scratch, {name}, {name}_length)"
        self.before.append(f"char *c_{name} = fortran_text_room(&scratch);")
        self.after.append(f"if (code == MPI_SUCCESS{' && *flag' if self.procedure.find('flag') else ''})")
        self.after.append(f"    fortran_return_text(c_{name}, {name}, {name}_length);")
        return f"c_{name}"

    def callback(self, argument: Argument) -> str:
        adapter = f"fortran_call_{argument.parameter.kind_name.lower()}"
        return f"({argument.c_type})fortran_stand_in({adapter}, {argument.name})"

    def pointer(self, argument: Argument) -> str:
        if not self.procedure.detaches_buffer:
            return argument.name
        self.before.append("void *detached = NULL;")
        self.after.append(
            "fortran_return_buffer(detached, buffer_addr);" if self.f08 else "(void)buffer_addr;"
        )
        return "&detached"


def _statements(procedure: Procedure, *, f08: bool) -> list[str]:
    body = _Body(procedure, f08)
    call = f"PMPI_{procedure.name}({', '.join(body.translate(each) for each in procedure.c_arguments)})"
    if not procedure.has_ierror:
        return [f"return {call};" if procedure.function.returns else f"{call};"]
    statements = [*body.before, f"int code = {call};", *body.after, "fortran_return(code, ierror);"]
    scratch = ["FORTRAN_SCRATCH(scratch);"] * any("&scratch" in each for each in statements)
    return [*procedure.function.caller_note, *scratch, *statements]


def _functions(procedures: Iterable[Procedure]) -> Iterator[tuple[Procedure, bool]]:
    for procedure in procedures:
        if not procedure.function.large or not procedure.detaches_buffer:
            yield procedure, False
        if procedure.detaches_buffer:
            yield procedure, True


def write_header(procedures: list[Procedure]) -> str:
    lines = [NOTICE, "#pragma once", "", '#include "calls/arguments.h"', ""]
    # Without the parameters' names, since one macro defines the procedures of several kinds of object.
    heads = (prototype(each, each.symbol(f08=f08)) for each, f08 in _functions(procedures))
    lines += [re.sub(r"(?<=[* ])\w+(?=[,)])", "", head) + ";" for head in heads]
    return "\n".join([*lines, ""])


def write(procedures: list[Procedure]) -> str:
    lines = [NOTICE, '#include "calls/callbacks.h"', '#include "calls/sections.h"', '#include "procedures.h"']
    lines += [
        definition(prototype(each, each.symbol(f08=f08)), _statements(each, f08=f08))
        for each, f08 in _functions(procedures)
        if not BY_HAND.fullmatch(each.name)
    ]
    return "\n".join([*lines, ""])
