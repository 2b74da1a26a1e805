"""Writes the entry points of the standard ABI: check, translate, call the engine, hand back.

The other ABIs come through these too, by a third name, dn_standard_NAME, that no profiler replaces.
The C names that the result uses are those of src/abi/standard/entry.h.
"""

from __future__ import annotations

import re

from . import check, profile
from .arguments import Context, Translation, abi_name, translate
from .kinds import Family
from .model import Chapter, Function, Parameter, Table

SCOPES = ("comm", "window", "file", "session")
NO_FILE = "&dn_file_defaults"


def write(chapter: Chapter) -> str:
    lines = [f"/* {chapter.title}. Generated from api/{chapter.name}.api. */"]
    lines += [f'#include "{header}"' for header in ("abi/standard/entry.h", *chapter.includes)]
    for function in chapter.functions():
        lines += [
            "",
            *_definition(chapter.name, function),
            f"PROFILED({function.name});",
        ]
        if not function.needs_abi:
            lines.append(f"SHARED({function.name});")
    return "\n".join([*lines, ""])


def write_shared(table: Table) -> str:
    lines = ["/* The entry points of the standard ABI, as the other ABIs call them. Generated from api/. */"]
    lines += ["#pragma once", '#include "base/callback.h"']
    for function in (each for chapter in table.chapters for each in chapter.functions()):
        lines.append(f"{_shared_prototype(function, {})};")
        if function.fast_path:
            lines.append(f"{function.prototype('dn_standard_checked_', {})};")
    return "\n".join([*lines, ""])


def _shared_prototype(function: Function, names: dict[str, str]) -> str:
    """Some functions are also told the ABI: to call their callbacks, or to measure their datatype."""
    prototype = function.prototype("dn_standard_", names)
    return f"{prototype[:-1]}, const dn_abi *abi)" if function.needs_abi else prototype


def _definition(chapter: str, function: Function) -> list[str]:
    names = {}
    if function.returns:
        body = [f"return {function.steps[0].code};"]
    else:
        names = {each.name: abi_name(each, large=function.large) for each in function.c_parameters}
        body = _body(chapter, function)
    used = _words(body)
    declared = [names.get(each.name, each.name) for each in function.c_parameters]
    unused = [f"(void){name};" for name in declared if name not in used]
    block = ["{", *(f"    {line}" for line in unused + body), "}"]
    arguments = ", ".join(each.name for each in function.c_parameters)
    if function.needs_abi:
        call = f"    return dn_standard_{function.name}({arguments}, &this_abi);"
        return [_shared_prototype(function, names), *block, function.prototype("PMPI_"), "{", call, "}"]
    if not function.fast_path:
        return [function.prototype("PMPI_", names), *block]

    # Out of line, so that the fast path saves no registers and leaves by a jump. Exported, so that a report
    # can tell from the stack which call a rank is in.
    return [
        f"DN_NOINLINE {function.prototype('dn_standard_checked_', names)}",
        *block,
        function.prototype("PMPI_", {}),
        "{",
        f"    const bool done = dn_likely({function.fast_path});",
        f"    return done ? MPI_SUCCESS : dn_standard_checked_{function.name}({arguments});",
        "}",
    ]


def _words(lines: list[str]) -> set[str]:
    """The identifiers in some C, leaving out its strings."""
    return set(re.findall(r"\w+", re.sub(r'".*?"', "", " ".join(lines))))


def _scope(function: Function) -> Parameter | None:
    inputs = (each for each in function.parameters if not each.is_("out") and not each.condition)
    return next((each for each in inputs if each.kind.stem in SCOPES), None)


def _error_scopes(function: Function, scope: Parameter | None) -> tuple[str, str]:
    """C for where errors are raised: before the scope has been found, and after."""
    if "fileless" in function.traits:
        return NO_FILE, NO_FILE
    if not scope:
        return "NULL", "NULL"
    owner = f"*{scope.name}" if scope.is_("inout") else scope.name
    if scope.kind.stem == "file":
        return NO_FILE, f"{owner} ? scope_of({owner}) : {NO_FILE}"
    return "NULL", f"scope_of({owner})"


def _stage(parameter: Parameter) -> int:
    """Arguments are checked after those that their conditions and lengths may mention."""
    if parameter.kind.family is Family.ADDRESS:
        return 3
    return 2 if parameter.is_array else 1 if parameter.condition else 0


def _body(chapter: str, function: Function) -> list[str]:
    name = f'"MPI_{function.name}"'
    scope = _scope(function)
    fallback, target = _error_scopes(function, scope)

    # The leader is the argument that decides where the others' faults are raised, and so is checked first.
    leader, context = scope, Context(function, target)
    made = next((each for each in function.parameters if each.is_("out") and each.kind.stem in SCOPES), None)
    handler = next((each for each in function.parameters if each.kind_name == "errhandler"), None)
    if made and handler:
        leader, context = handler, Context(function, f"blame(errhandler, DN_KIND_{made.kind.stem.upper()})")

    others = sorted((each for each in function.parameters if each is not leader), key=_stage)
    first = translate(leader, Context(function, fallback)) if leader else Translation()
    rest = [translate(each, context) for each in others]
    checks = [line for each in rest for line in each.before]
    entering, leaving = _observation(chapter, function)
    steps = [*entering, *_steps(function)]
    after = [line for each in (first, *rest) for line in each.after]
    result = "error" if "tool" in function.traits else f"finish({target}, error, {name})"
    unused = [f"(void){each.name};" for each in function.parameters if each.name not in _words(steps)]
    return [
        *_readiness(function, name),
        *first.before,
        *_derived(function, scope, _words(checks + steps + after)),
        *checks,
        *unused,
        *steps,
        *after,
        *leaving,
        f"return {result};",
    ]


def _block(condition: str, lines: list[str]) -> list[str]:
    return [f"if ({condition}) {{", *(f"    {line}" for line in lines), "}"] if lines else []


def _observation(chapter: str, function: Function) -> tuple[list[str], list[str]]:
    """What the profile and the checking mode are told before the steps, and after them."""
    profiled, checked = profile.before(chapter, function), check.before(chapter, function)
    outcome = [*_block("!error", check.after(chapter, function)), "dn_check_leave();"] if checked else []
    entering = _block("dn_profiling", profiled) + _block("dn_checking", checked)
    leaving = _block("dn_checking", outcome) + _block(
        "dn_profiling", ["dn_profile_leave();"] if profiled else []
    )
    return _block("dn_unlikely(dn_observing)", entering), _block("dn_unlikely(dn_observing)", leaving)


def _readiness(function: Function, name: str) -> list[str]:
    if "anytime" in function.traits:
        return []
    if "tool" in function.traits:
        return ["if (!dn_tools_are_active())", "    return MPI_T_ERR_NOT_INITIALIZED;"]
    return ["if (dn_unlikely(!dn_runtime_is_active()))", f"    return reject_inactive({name});"]


def _derived(function: Function, scope: Parameter | None, used: set[str]) -> list[str]:
    """Defines those of the variables that the table may mention which this function does mention."""
    names = {each.name for each in function.parameters}
    variables = [("bool", "large", str(function.large).lower())]
    if scope:
        variables += [
            ("int", "peers", f"{scope.name}->{'peer_count' if scope.kind.stem == 'comm' else 'comm->size'}"),
            ("int", "indegree", f"count_sources({scope.name})"),
            ("int", "outdegree", f"count_destinations({scope.name})"),
            ("bool", "at_root", f"is_at_root(root, {scope.name})"),
            ("bool", "in_group", "root >= 0"),
            ("bool", "takes_part", "root != MPI_PROC_NULL"),
        ]
    return [f"const {c_type} {name} = {value};" for c_type, name, value in variables if name in used - names]


def _steps(function: Function) -> list[str]:
    lines = [f"const dn_form form = {function.form};"] if function.form else []
    lines.append("int error = MPI_SUCCESS;")
    for step in function.steps:
        lines += ["if (!error) {", f"    {'error = ' * step.can_fail}{step.code};", "}"]
    return lines
