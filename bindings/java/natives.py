"""Writes the Java and the C side of every part of mpi.h that the Java sources name.

Usage: natives.py MPI_H OUTPUT_DIRECTORY SOURCE...

An int stays an int. Handles, wider integers and pointers become longs. A function that has a nonblocking
twin takes one more argument, the address of a request, and calls the twin unless that is 0.
A collective with buffers takes a Pins after that. Unless it is null, the buffers are offsets into its arrays.
"""

from __future__ import annotations

import re
import sys
from dataclasses import dataclass
from pathlib import Path

PROTOTYPE = re.compile(r"^(int|double) (MPI_\w+)\(([^()]*)\);", re.MULTILINE)
CONSTANT = re.compile(r"^#define (MPIX?_\w+) \(*(?:\(([A-Za-z_ ]+\**)\))?(-?\w+)\)*$", re.MULTILINE)
PARAMETER = re.compile(r"(.*?)(\w+)((?:\[\d*\])*)")
READ_BUFFER, WRITTEN_BUFFER, ONLY_BUFFER = "sendbuf_", "recvbuf_", "buffer_"
COLLECTIVE = re.compile(
    r"MPI_(Bcast|(All)?([Gg]ather|[Rr]educe|toall)[vw]?|Scatterv?|Reduce_scatter\w*|Scan|Exscan)"
)


@dataclass(frozen=True)
class Parameter:
    name: str
    c_type: str

    @property
    def java_type(self) -> str:
        return "int" if self.c_type == "int" else "long"

    @property
    def argument(self) -> str:
        return self.name if self.c_type == "int" else f"({self.c_type}){self.name}"


@dataclass(frozen=True)
class Function:
    name: str
    result: str
    parameters: list[Parameter]

    @property
    def call(self) -> str:
        return f"{self.name}({', '.join(parameter.argument for parameter in self.parameters)})"


def read_parameter(text: str) -> Parameter:
    match = PARAMETER.fullmatch(text.strip())
    if not match:
        sys.exit(f"natives.py: cannot read the parameter '{text}'")
    c_type, name, brackets = match.groups()
    return Parameter(f"{name}_", "void *" if brackets or "*" in c_type else c_type.strip())


def read_function(name: str, prototypes: dict[str, tuple[str, str]]) -> Function:
    result, text = prototypes[name]
    parameters = [read_parameter(part) for part in text.split(",") if part.strip() not in ("void", "...")]
    return Function(name, result, parameters)


def nonblocking_twin(function: Function, prototypes: dict[str, tuple[str, str]]) -> Function | None:
    """MPI_Isend for MPI_Send, MPI_File_iread for MPI_File_read, MPI_Rput for MPI_Put."""
    stem = function.name[len("MPI_") :]
    for name in (f"MPI_I{stem.lower()}", f"MPI_R{stem.lower()}", f"MPI_{stem.replace('_', '_i', 1)}"):
        if name != function.name and name in prototypes and prototypes[name][1].endswith("*request"):
            twin = read_function(name, prototypes)
            shared = function.parameters[: len(twin.parameters) - 1]
            return Function(name, twin.result, [*shared, twin.parameters[-1]])
    return None


def with_pins(function: Function) -> str:
    """The C statements that make a collective call if it has pins."""
    bases = {
        READ_BUFFER: "held.read",
        WRITTEN_BUFFER: "held.written",
        ONLY_BUFFER: "held.read + held.written",
    }
    shifts = [f"{each.name} += {bases[each.name]};" for each in function.parameters if each.name in bases]
    return (
        "    if (pins_) {\n"
        "        pins held;\n"
        "        if (!pins_take_together(env, pins_, (MPI_Comm)comm_, &held))\n"
        "            return DECLINED;\n"
        f"        {' '.join(shifts)}\n"
        f"        int code = {function.call};\n"
        "        pins_release(env, &held);\n"
        "        return code;\n"
        "    }\n"
    )


def both_sides(function: Function, twin: Function | None) -> tuple[str, str]:
    parameters = function.parameters + (twin.parameters[-1:] if twin else [])
    result = f"request_ ? {twin.call} : {function.call}" if twin else function.call
    body = f"    return {result};\n"
    java = ", ".join(f"{parameter.java_type} {parameter.name}" for parameter in parameters)
    c = "".join(f", j{parameter.java_type} {parameter.name}" for parameter in parameters)
    if COLLECTIVE.fullmatch(function.name):
        java, c, body = f"{java}, Pins pins_", f"{c}, jobject pins_", with_pins(function) + body
    symbol = "Java_dunlin_internal_Abi_" + function.name.replace("_", "_1")
    return (
        f"    public static native {function.result} {function.name}({java});\n",
        f"JNIEXPORT j{function.result} {symbol}(JNIEnv *env, jclass owner{c})\n"
        f"{{\n    (void)env, (void)owner;\n{body}}}\n",
    )


def main(header_path: str, output: str, *sources: str) -> None:
    header = Path(header_path).read_text(encoding="utf-8")
    used = {name for path in sources for name in re.findall(r"\bMPIX?_\w+", Path(path).read_text("utf-8"))}
    prototypes = {name: (result, text) for result, name, text in PROTOTYPE.findall(header)}

    java = "package dunlin.internal;\n\n/** The standard ABI, generated from mpi.h. */\n"
    java += "public final class Abi {\n    static { Library.load(); }\n    private Abi() {}\n"
    c = '/* Generated from mpi.h. */\n#include "pins.h"\n'
    for name, cast, value in CONSTANT.findall(header):
        if name in used:
            java += f"    public static final {'long' if cast else 'int'} {name} = {value};\n"
    for name in sorted(used & prototypes.keys()):
        function = read_function(name, prototypes)
        declaration, definition = both_sides(function, nonblocking_twin(function, prototypes))
        java += declaration
        c += definition

    for path, text in ((Path(output, "dunlin/internal/Abi.java"), java + "}\n"), (Path(output, "abi.c"), c)):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
