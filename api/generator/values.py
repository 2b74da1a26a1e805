"""Writes the conversions between one ABI's values and those of the standard ABI, and its predefined objects.

For each set of values there are from_abi_SET and to_abi_SET. Those of the standard ABI itself change nothing.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import count

from . import header
from .abis import Abi
from .kinds import KINDS, Family
from .model import Constants

# The sets of integer constants, each as a pattern for its names.
SETS = {
    "rank": "ANY_SOURCE|PROC_NULL|ROOT",
    "tag": "ANY_TAG",
    "error_class": "(T_)?ERR_(?!LASTCODE).*",
    "keyval": "KEYVAL_INVALID|TAG_UB|IO|HOST|WTIME_IS_GLOBAL|APPNUM|LASTUSEDCODE|UNIVERSE_SIZE|"
    "WIN_(BASE|DISP_UNIT|SIZE|CREATE_FLAVOR|MODEL)",
    "thread_level": "THREAD_.*",
    "order": "ORDER_.*",
    "distribution": "DISTRIBUTE_(NONE|BLOCK|CYCLIC)",
    "combiner": "COMBINER_.*",
    "typeclass": "TYPECLASS_.*",
    "comparison": "IDENT|CONGRUENT|SIMILAR|UNEQUAL",
    "topology": "CART|GRAPH|DIST_GRAPH",
    "split_type": "COMM_TYPE_.*",
    "lock_type": "LOCK_.*",
    "flavor": "WIN_FLAVOR_.*",
    "model": "WIN_UNIFIED|WIN_SEPARATE",
    "whence": "SEEK_.*",
    "verbosity": "T_VERBOSITY_.*",
    "bind": "T_BIND_.*",
    "scope": "T_SCOPE_.*",
    "var_class": "T_PVAR_CLASS_.*",
    "source_order": "T_SOURCE_.*",
    "cb_safety": "T_CB_.*",
}

# The sets whose members are bits.
FLAGS = {"amode": "MODE_(?!NO).*", "assert": "MODE_NO.*"}

HANDLES = {kind.stem: kind.c_type for kind in KINDS.values() if kind.family is Family.HANDLE}

MOST_SPARSE_CASES, TABLE_BITS = 20, 10

Pairs = list[tuple[int, int]]


def write_header(abi: Abi, engine: dict[str, int]) -> str:
    """`engine` has the values of the standard ABI, and the private ones."""
    lines = [f"/* The values of {abi.title}. Generated from api/. */", "#pragma once"]
    lines += ['#include "abi/conversion.h"', *header.types(abi, "abi_")]
    own = abi.numbers()
    lines += [f"#define ABI_{name} ({number})" for name, number in own.items()]

    def pairs(pattern: str) -> Pairs:
        return [(own[name], engine[name]) for name in engine if name in own and re.fullmatch(pattern, name)]

    for name, pattern in SETS.items():
        both_ways = _permutation(pairs(pattern))
        lines += _switch(f"int from_abi_{name}(int value)", both_ways)
        lines += _switch(f"int to_abi_{name}(int value)", _reversed(both_ways))
    for name, pattern in FLAGS.items():
        lines += _bits(f"int from_abi_{name}(int value)", pairs(pattern))
        lines += _bits(f"int to_abi_{name}(int value)", _reversed(pairs(pattern)))
    for stem, c_type in HANDLES.items():
        lines += _handles(abi, stem, pairs("|".join(abi.values(c_type))), engine)
    return "\n".join([*lines, ""])


def _reversed(pairs: Pairs) -> Pairs:
    return [(right, left) for left, right in pairs]


def _permutation(pairs: Pairs) -> Pairs:
    """Sends the values that only the standard ABI has to those that it lacks, so that they stay wrong."""
    lefts, rights = ({pair[side] for pair in pairs} for side in (0, 1))
    return pairs + list(zip(sorted(rights - lefts), sorted(lefts - rights)))


def _function(prototype: str, *body: str) -> list[str]:
    return [f"static inline {prototype}", "{", *(f"    {line}" for line in body), "}"]


def _switch(prototype: str, pairs: Pairs) -> list[str]:
    """Where a value has several pairs, the first counts."""
    results = {value: result for value, result in sorted(dict(reversed(pairs)).items()) if value != result}
    if len(results) > MOST_SPARSE_CASES and max(results) - min(results) > 2**TABLE_BITS:
        return _table(prototype, results)
    cases = [f"case (int){value}: return (int){result};" for value, result in results.items()]
    return _function(prototype, "switch (value) {", *cases, "default: return value;", "}")


def _table(prototype: str, results: dict[int, int]) -> list[str]:
    """A perfect hash, where a switch would search. An empty place maps 0 to itself, and only 0 looks at 0."""

    def places(factor: int) -> dict[int, int]:
        return {value * factor % 2**32 >> 32 - TABLE_BITS: value for value in results}

    factor = next(each for each in count(0x9E3779B1, 0x10002) if len(places(each)) == len(results))
    rows = ", ".join(
        f"[{at}] = {{(int){value}, (int){results[value]}}}" for at, value in places(factor).items()
    )
    return _function(
        prototype,
        f"static const struct {{ int value, result; }} table[{2**TABLE_BITS}] = {{{rows}}};",
        f"unsigned place = (unsigned)value * {factor % 2**32}U >> {32 - TABLE_BITS};",
        "return table[place].value == value ? table[place].result : value;",
    )


def _bits(prototype: str, pairs: Pairs) -> list[str]:
    terms = "".join(f" | (value & {bit} ? {result} : 0)" for bit, result in pairs)
    return _function(prototype, f"return (value & ~{sum(bit for bit, _ in pairs)}){terms};")


def _handles(abi: Abi, stem: str, pairs: Pairs, engine: dict[str, int]) -> Iterator[str]:
    """A handle made at run time is the same number in every ABI, and in Fortran."""
    c_type = HANDLES[stem]
    abi_type = c_type.replace("MPI_", "abi_")
    synonyms = abi.synonyms if stem == "type" and not abi.object_sizes else {}
    accepted = pairs + [(int(value, 0), engine[name]) for value, name in synonyms.items()]
    yield from _switch(f"int from_fortran_{stem}(int value)", accepted)
    yield from _switch(f"int to_fortran_{stem}(int value)", _reversed(pairs))

    inward = f"{c_type} from_abi_{stem}({abi_type} handle)"
    outward = f"{abi_type} to_abi_{stem}({c_type} handle)"
    if not abi.object_sizes:
        yield from _function(inward, f"return handle_of(from_fortran_{stem}((int)(uintptr_t)handle));")
        yield from _function(
            outward, f"return ({abi_type})(uintptr_t)(dn_handle)to_fortran_{stem}(number_of(handle));"
        )
        return
    symbols = {engine[name]: value.partition("@")[2] for name, value in abi.values(c_type).items()}
    yield f"extern struct MPI_ABI_{c_type.removeprefix('MPI_')} {', '.join(symbols.values())};"
    cases = (f"case {number}: return &{symbol};" for number, symbol in symbols.items())
    yield from _function(inward, "return handle_in_object(handle);")
    yield from _function(outward, "switch (number_of(handle)) {", *cases, "default: return handle;", "}")


def write_objects(abi: Abi, engine: dict[str, int]) -> str:
    """The variables, objects and callbacks that programs import. They lie in a file of their own, so that the
    entry points find an object where the program's loader has copied it."""
    lines = [f"/* The predefined objects of {abi.title}. Generated from api/. */"]
    lines.append('#include "abi/foreign/predefined.h"')
    definitions = [line for group in abi.constants for line in _definitions(abi, group, engine)]
    if abi.object_sizes:
        size = abi.object_sizes["MPI_Datatype"]
        definitions += [f"OBJECT({symbol}, {size}, {engine[name]});" for symbol, name in abi.synonyms.items()]
    return "\n".join([*lines, *dict.fromkeys(definitions), ""])


def _definitions(abi: Abi, group: Constants, engine: dict[str, int]) -> Iterator[str]:
    for name, value in group.values.items():
        if group.c_type.startswith("extern "):
            yield f"void *MPI_{name} = (void *){value};"
        elif "@" in value:
            yield f"OBJECT({value.partition('@')[2]}, {abi.object_sizes[group.c_type]}, {engine[name]});"
        elif value.isidentifier():
            action = "duplicate" if "DUP" in name else "copy_nothing" if "COPY" in name else "delete_nothing"
            yield f"CALLBACK({value}, {action});"


def write_private(groups: list[Constants]) -> str:
    lines = ["/* Generated from api/private.constants. */", "#pragma once", "#include <mpi.h>"]
    return "\n".join([*lines, *(line for group in groups for line in header.constants(group)), ""])
