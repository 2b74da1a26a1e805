"""Writes the entry points of the other ABIs: convert, call the standard ABI's, and convert back.

All checking is left to the standard ABI, so a null pointer stays null. The result is the same for every ABI:
the C names that it uses are those of src/abi/foreign/entry.h, and the build says which ABI they stand for.
"""

from __future__ import annotations

import re

from .abis import removed_functions
from .arguments import Translation
from .kinds import HANDLE_TYPES, Family
from .model import Function, Parameter, Table, declare, pointer_to

# Functions that go through adapted_NAME of src/abi/foreign/adapted.c, since a parameter's kind does not tell
# what it needs. The integer arrays of these are the only ones that hold special values.
ADAPTED = re.compile(
    r"Abi_get_version|Get_version|(Attr_get|(Comm|Win)_get_attr)|Comm_spawn(_multiple)?|Comm_split_type|"
    r"Dist_graph_(create|create_adjacent|neighbors)|File_set_view|Group_translate_ranks|Status_set_tag|"
    r"Type_(create_darray|get_contents)(_c)?|Type_(extent|lb|ub|get_value_index)"
)

# The set in values.SETS of each kind of integer that has one, and of each `enum` parameter by its name.
SET_OF_KIND = dict.fromkeys(("rank", "dest", "source", "root"), "rank") | {
    "tag": "tag",
    "any_tag": "tag",
    "errorcode": "error",
    "keyval": "keyval",
    "cb_safety": "cb_safety",
    "source_order": "source_order",
    "pvar_handle": "pvar_handle",
}
SET_OF_ENUM = {
    "required": "thread_level",
    "provided": "thread_level",
    "result": "comparison",
    "status": "topology",
}

# The room that the user gives for a string, by the parameter's name.
ROOM_OF_STRING = dict.fromkeys(("comm_name", "type_name", "win_name"), "OBJECT_NAME") | {
    "string": "ERROR_STRING",
    "name": "PROCESSOR_NAME",
    "version": "LIBRARY_VERSION_STRING",
    "port_name": "PORT_NAME",
    "key": "INFO_KEY",
    "datarep": "DATAREP_STRING",
}

# What the lengths and conditions of handles mention.
DERIVED = {
    "peers": "count_peers(comm)",
    "indegree": "count_neighbors(comm, count_sources)",
    "outdegree": "count_neighbors(comm, count_destinations)",
    "at_root": "is_root_of(root, comm)",
    "in_group": "(root >= 0)",
    "takes_part": "(root != MPI_PROC_NULL)",
    "is_at_root": "is_abi_root",
    "is_no_op": "is_abi_no_op",
}

DIFFERING_TYPES = re.compile(rf"\b(?:{'|'.join([*HANDLE_TYPES, 'MPI_Status', 'MPI_F08_status'])})\b")


def write(table: Table) -> str:
    lines = ["/* The entry points of another ABI. Generated from api/. */", '#include "abi/foreign/entry.h"']
    functions = [(each, each.name) for chapter in table.chapters for each in chapter.functions()]
    for function, worker in (*functions, *removed_functions(table)):
        if function.fast_path:
            body = _body(function, f"checked_{worker}")
            lines += _definition("static DN_NOINLINE", "converting_", function, body)
            lines += _definition("static", "abi_", function, _fast_path(function))
        else:
            lines += _definition(
                "static", "abi_", function, [*function.caller_note, *_body(function, worker)]
            )
        lines.append(f"EXPORT({function.name});")
        lines += [f"EXPORT_EXTENSION(abi_{function.name}, MPIX_{name});" for name in _early_names(function)]
    return "\n".join([*lines, ""])


def _definition(qualifiers: str, prefix: str, function: Function, body: list[str]) -> list[str]:
    names = {each.name: f"given_{each.name}" for each in function.c_parameters}
    prototype = DIFFERING_TYPES.sub(lambda found: f"abi_{found[0][4:]}", function.prototype(prefix, names))
    return ["", f"{qualifiers} {prototype}", "{", *(f"    {line}" for line in body), "}"]


def _fast_path(function: Function) -> list[str]:
    """Ranks and tags go in as they are, since a fast path accepts none of their special values. So do arrays,
    of which it converts only what it looks at."""
    parameters = function.c_parameters
    single = (each for each in parameters if not each.is_array)
    converted = {each.name: _convert(each, function) for each in single if not _set_of(each, function)}
    as_given = {each.name for each in parameters} - {name for name, each in converted.items() if each.before}
    condition = re.sub(r"\w+", lambda word: "given_" * (word[0] in as_given) + word[0], function.fast_path)
    return [
        *(line for each in converted.values() for line in each.before),
        f"if (dn_unlikely(!{condition})) {{",
        *(f"    {line}" for line in function.caller_note),
        f"    return converting_{function.name}({', '.join(f'given_{each.name}' for each in parameters)});",
        "}",
        *(line for each in converted.values() for line in each.after),
        "return MPI_SUCCESS;",
    ]


def _early_names(function: Function) -> list[str]:
    """What the vendors called a function before the standard had it."""
    if function.name.startswith("Remove_error_"):
        return [function.name.replace("Remove", "Delete")]
    return [function.name] if function.form and function.name.endswith("_init") else []


def _body(function: Function, worker: str) -> list[str]:
    parameters = function.c_parameters
    if function.returns and function.returns.family is Family.HANDLE:
        stem = function.returns.stem
        return [f"return to_abi_{stem}(handle_of(from_fortran_{stem}(given_{parameters[0].name})));"]
    if function.returns and parameters and parameters[0].kind.family is Family.HANDLE:
        stem = parameters[0].kind.stem
        return [f"return to_fortran_{stem}(number_of(from_abi_{stem}(given_{parameters[0].name})));"]
    if any(each.kind_name in ("f_status", "f08_status") for each in parameters):
        source, target = (each.name for each in parameters)
        return [f'return copy_status(given_{source}, given_{target}, "MPI_{function.name}");']

    dependent_last = sorted(parameters, key=_depends_on_others)
    converted = {each.name: _convert(each, function) for each in dependent_last}
    arguments = [each.name if converted[each.name].before else f"given_{each.name}" for each in parameters]
    if function.needs_abi:
        arguments.append("&this_abi")
    call = f"{'adapted_' if ADAPTED.fullmatch(worker) else 'dn_standard_'}{worker}({', '.join(arguments)})"
    if function.returns:
        return [f"return {call};"]
    return [
        *(line for each in converted.values() for line in each.before),
        f"const int error = {call};",
        *(line for each in converted.values() for line in each.after),
        "return to_abi_result(error);",
    ]


def _depends_on_others(parameter: Parameter) -> bool:
    return parameter.is_array or (parameter.kind.family is Family.HANDLE and bool(parameter.condition))


def _convert(parameter: Parameter, function: Function) -> Translation:
    """Defines a variable with the parameter's own name, unless the given value will do."""
    name, kind = parameter.name, parameter.kind
    if kind.family is Family.HANDLE:
        return _handles(parameter, function) if parameter.is_array else _handle(parameter, function)
    if kind.family is Family.ADDRESS:
        return Translation([f"void *{name} = from_abi_address(given_{name});"])
    if parameter.kind_name == "status":
        return _status(parameter, function)
    if parameter.kind_name == "string" and parameter.is_("out") and "tool" not in function.traits:
        return _string(parameter, function)
    if name == "buffer_addr":
        return Translation([], [f"if (!error) hand_back_address(given_{name});"])
    if name.endswith("weights"):
        return Translation([f"int *{name} = from_abi_weights(given_{name});"])
    values = _set_of(parameter, function)
    return _integer(parameter, values) if values else Translation()


def _set_of(parameter: Parameter, function: Function) -> str | None:
    """An exit status is no error code, and the members of a status are stored as they are given."""
    if parameter.is_array or function.name == "Abort" or function.name.startswith("Status_"):
        return None
    if parameter.kind_name == "enum":
        return SET_OF_ENUM.get(parameter.name, parameter.name)
    return (
        None
        if parameter.kind_name == "pvar_handle" and parameter.by_pointer
        else SET_OF_KIND.get(parameter.kind_name)
    )


def _stand_in(parameter: Parameter, values: str) -> list[str]:
    """The variable for a single value. Where that is passed by a pointer, it points to a copy."""
    name, c_type = parameter.name, parameter.kind.c_type
    if not parameter.by_pointer:
        return [f"{declare(c_type, name)} = from_abi_{values}(given_{name});"]
    initial = "0" if parameter.is_("out") else f"from_abi_{values}(*given_{name})"
    return [f"{declare(pointer_to(c_type), name)} = given_{name} ? &({c_type}){{{initial}}} : NULL;"]


def _integer(parameter: Parameter, values: str) -> Translation:
    name = parameter.name
    after = [f"if ({name} && !error) *given_{name} = to_abi_{values}(*{name});"]
    return Translation(_stand_in(parameter, values), after if parameter.by_pointer else [])


def _hand_back(parameter: Parameter, value: str, given: str) -> str:
    """No handle of the standard ABI is 0, so one that is still 0 has not been written."""
    stem, null = parameter.kind.stem, f"{parameter.kind.c_type.upper()}_NULL"
    if parameter.is_("out"):
        return f"if ({value}) {given} = to_abi_{stem}({value});"
    return f"if ({value} == {null}) {given} = to_abi_{stem}({null});"


def _handle(parameter: Parameter, function: Function) -> Translation:
    """Converting a handle of Open MPI's follows a pointer, so one that is ignored is left alone."""
    name, kind = parameter.name, parameter.kind
    if parameter.condition:
        value = f"{_in_own_terms(parameter.condition, function)} ? from_abi_{kind.stem}(given_{name}) : NULL"
        return Translation([f"{kind.c_type} {name} = {value};"])
    after = [f"if ({name}) {{ {_hand_back(parameter, f'*{name}', f'*given_{name}')} }}"]
    changes = parameter.is_("out", "inout", "freed")
    return Translation(_stand_in(parameter, kind.stem), after if changes else [])


def _in_own_terms(code: str, function: Function) -> str:
    """A length or condition of the table, over the variables of another ABI's entry point."""
    names = {each.name for each in function.parameters}
    addresses = {each.name for each in function.parameters if each.kind.family is Family.ADDRESS}

    def value(found: re.Match[str]) -> str:
        name = found[0].removeprefix("user_")
        return f"given_{name}" if name in names - addresses else DERIVED.get(name, name)

    return re.sub(r"\w+", value, code)


def _length(parameter: Parameter, function: Function) -> str:
    """C for how many of an array's elements count."""
    length = parameter.length or function.parameters[0].name
    conditions = [parameter.name, *([f"({parameter.condition})"] if parameter.condition else [])]
    return _in_own_terms(f"{' && '.join(conditions)} ? {length} : 0", function)


def _handles(parameter: Parameter, function: Function) -> Translation:
    name = parameter.name
    each = f"for (dn_count i = 0; i < {name}_length; i++)"
    initial = "0" if parameter.is_("out") else f"from_abi_{parameter.kind.stem}(given_{name}[i])"
    before = [
        f"const dn_count {name}_length = {_length(parameter, function)};",
        f"STAND_INS({parameter.kind.c_type}, {name});",
        f"{each} {name}[i] = {initial};",
    ]
    after = [f"{each} {_hand_back(parameter, f'{name}[i]', f'given_{name}[i]')}"]
    return Translation(before, after if parameter.is_("out", "inout") else [])


def _status(parameter: Parameter, function: Function) -> Translation:
    name = parameter.name
    if not parameter.is_("out"):
        before = [f"MPI_Status *{name} = open_status(given_{name}, &(MPI_Status){{0}});"]
        return Translation(
            before, [f"if (!error) close_status({name}, given_{name});"] * parameter.is_("inout")
        )
    before = [f"if (is_ignored(given_{name})) given_{name} = NULL;"]
    if not parameter.is_array:
        before.append(f"MPI_Status {name}_room, *{name} = given_{name} ? blank_status(&{name}_room) : NULL;")
        return Translation(before, [f"if ({name}) hand_back_status({name}, given_{name});"])
    each = f"for (dn_count i = 0; i < {name}_length; i++)"
    before += [
        f"const dn_count {name}_length = {_length(parameter, function)};",
        f"STAND_INS(MPI_Status, {name});",
        f"{each} blank_status(&{name}[i]);",
    ]
    return Translation(before, [f"{each} hand_back_status(&{name}[i], &given_{name}[i]);"])


def _string(parameter: Parameter, function: Function) -> Translation:
    name, room = parameter.name, ROOM_OF_STRING.get(parameter.name)
    if not room:
        return Translation()
    length = "given_resultlen" if function.parameters[-1].name == "resultlen" else "NULL"
    return Translation(
        [f"char {name}_room[MPI_MAX_{room}], *{name} = given_{name} ? {name}_room : NULL;"],
        [f"if (!error) hand_back_text({name}, given_{name}, ABI_MAX_{room}, {length});"],
    )
