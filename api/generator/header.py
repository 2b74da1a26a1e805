"""Writes mpi.h for the standard ABI. The result must be valid from C89 to C23, and in C++."""

from collections.abc import Iterator

from .kinds import HANDLE_TYPES
from .model import Callback, Constants, Table

OPENING = """\
/* mpi.h of Dunlin: the standard ABI of MPI 5.0, with MPI_Fint and the conversions for Fortran on top.
 * Generated from the table in api/. */
#ifndef DUNLIN_MPI_H
#define DUNLIN_MPI_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef intptr_t MPI_Aint;
typedef int64_t MPI_Offset;
typedef int64_t MPI_Count;
typedef int MPI_Fint;

typedef struct {
    int MPI_SOURCE;
    int MPI_TAG;
    int MPI_ERROR;
    int MPI_internal[5];
} MPI_Status;

typedef struct {
    MPI_Fint MPI_SOURCE;
    MPI_Fint MPI_TAG;
    MPI_Fint MPI_ERROR;
    MPI_Fint MPI_internal[5];
} MPI_F08_status;
"""

CLOSING = """
#ifdef __cplusplus
}
#endif

#endif
"""

TOOL_HANDLES = ("enum", "cvar_handle", "pvar_handle", "pvar_session", "event_registration", "event_instance")


def write(table: Table) -> str:
    lines = [OPENING]
    lines += [f"typedef struct MPI_ABI_{name.removeprefix('MPI_')} *{name};" for name in HANDLE_TYPES]
    lines += [f"typedef struct MPI_ABI_T_{name} *MPI_T_{name};" for name in TOOL_HANDLES]
    for group in table.constants:
        lines += _constants(group)
    lines.append("\n/* The user's functions */")
    for callback in table.callbacks:
        lines += _typedefs(callback)
    for prefix, suffix in (("MPI_", ""), ("PMPI_", ", for profilers")):
        for chapter in table.chapters:
            lines.append(f"\n/* {chapter.title}{suffix} */")
            lines += [f"{function.prototype(prefix)};" for function in chapter.functions()]
    return "\n".join([*lines, CLOSING])


def _constants(group: Constants) -> Iterator[str]:
    if group.title:
        yield f"\n/* {group.title} */"
    if group.c_type.startswith("enum "):
        members = ",\n".join(f"    MPI_{name} = {value}" for name, value in group.values.items())
        yield f"typedef {group.c_type} {{\n{members}\n}} {group.c_type.removeprefix('enum ')};"
        return
    for name, value in group.values.items():
        if group.c_type != "int":
            yield f"#define MPI_{name} (({group.c_type}){value})"
        else:
            yield f"#define MPI_{name} ({value})" if value.startswith("-") else f"#define MPI_{name} {value}"


def _typedefs(callback: Callback) -> Iterator[str]:
    name = f"MPI_{callback.name}"
    yield f"typedef {callback.result} {name}({callback.parameters.replace('COUNT', 'int')});"
    if callback.has_large_form:
        yield f"typedef {callback.result} {name}_c({callback.parameters.replace('COUNT', 'MPI_Count')});"
    if name.endswith("_errhandler_function"):
        yield f"typedef {name} {name.removesuffix('function')}fn;"
