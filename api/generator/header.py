"""Writes the mpi.h of an ABI. The result must be valid from C89 to C23, and in C++."""

from collections.abc import Iterator

from .abis import STANDARD, Abi, removed_functions
from .kinds import HANDLE_TYPES
from .model import Callback, Constants, Table, declare

OPENING = """\
/* mpi.h of Dunlin: {}.
 * Generated from the table in api/. */
#ifndef DUNLIN_MPI_H
#define DUNLIN_MPI_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {{
#endif

typedef intptr_t MPI_Aint;
typedef int64_t MPI_Offset;
typedef int64_t MPI_Count;
typedef int MPI_Fint;
"""

CLOSING = """
#ifdef __cplusplus
}
#endif

#endif
"""

TOOL_HANDLES = ("enum", "cvar_handle", "pvar_handle", "pvar_session", "event_registration", "event_instance")


def write(table: Table, abi: Abi, extensions: list[Constants]) -> str:
    lines = [OPENING.format(abi.title), *types(abi, "MPI_")]
    lines += [f"typedef struct MPI_ABI_T_{name} *MPI_T_{name};" for name in TOOL_HANDLES]
    for group in abi.constants:
        lines += constants(group)
    for group in extensions:
        lines += constants(group, "MPIX_") if abi.name == STANDARD else _vendor_names(group, abi)
    lines.append("\n/* The user's functions */")
    for callback in table.callbacks:
        lines += _typedefs(callback)
    for prefix, suffix in (("MPI_", ""), ("PMPI_", ", for profilers")):
        for chapter in table.chapters:
            lines.append(f"\n/* {chapter.title}{suffix} */")
            lines += [f"{function.prototype(prefix)};" for function in chapter.functions()]
        if abi.name != STANDARD:
            lines.append(f"\n/* Removed from the standard{suffix} */")
            lines += [f"{function.prototype(prefix)};" for function, _ in removed_functions(table)]
    text = "\n".join([*lines, CLOSING])
    # GCC warns when a constant address other than null is passed for an array.
    return (
        text.replace("array_of_statuses[]", "*array_of_statuses")
        if abi.numbers()["STATUSES_IGNORE"]
        else text
    )


def types(abi: Abi, prefix: str) -> Iterator[str]:
    """The statuses and the handles, which are all the types that differ between ABIs."""
    for name, members in (("Status", abi.status), ("F08_status", abi.f08_status)):
        yield "\n".join(["typedef struct {", *(f"    {each};" for each in members), f"}} {prefix}{name};\n"])
    for c_type in HANDLE_TYPES:
        name = c_type.removeprefix("MPI_")
        base = "int " if c_type in abi.integer_handles else f"struct MPI_ABI_{name} *"
        yield f"typedef {base}{prefix}{name};"


def constants(group: Constants, prefix: str = "MPI_") -> Iterator[str]:
    if group.title:
        yield f"\n/* {group.title} */"
    if group.c_type.startswith("enum "):
        members = ",\n".join(f"    MPI_{name} = {value}" for name, value in group.values.items())
        yield f"typedef {group.c_type} {{\n{members}\n}} {group.c_type.removeprefix('enum ')};"
        return
    for name, value in group.values.items():
        yield from _constant(group.c_type, prefix + name, value)


def _vendor_names(group: Constants, abi: Abi) -> Iterator[str]:
    """Another ABI has only some of the extensions, and its own values for them."""
    return (f"#define MPIX_{name} MPI_{name}" for name in group.values if name in abi.values(group.c_type))


def _constant(c_type: str, name: str, value: str) -> Iterator[str]:
    if c_type.startswith("extern "):
        yield f"{declare(c_type, name)};"
    elif "@" in value:
        symbol = value.partition("@")[2]
        yield f"extern struct MPI_ABI_object {symbol};"
        yield f"#define {name} (({c_type})(void *)&{symbol})"
    elif c_type != "int":
        if value.isidentifier():
            yield f"void {value}(void);"
        yield f"#define {name} (({c_type}){value})"
    else:
        yield f"#define {name} ({value})" if value.startswith("-") else f"#define {name} {value}"


def _typedefs(callback: Callback) -> Iterator[str]:
    name = f"MPI_{callback.name}"
    yield f"typedef {callback.result} {name}({callback.parameters.replace('COUNT', 'int')});"
    if callback.has_large_form:
        yield f"typedef {callback.result} {name}_c({callback.parameters.replace('COUNT', 'MPI_Count')});"
    if name.endswith("_errhandler_function"):
        yield f"typedef {name} {name.removesuffix('function')}fn;"
