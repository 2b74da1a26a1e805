"""The C that checks one argument, gives it its engine value, and hands its result back."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from .kinds import Family
from .model import Function, Parameter, declare, pointer_to


@dataclass
class Translation:
    before: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)  # runs even after a failure, which `error` then holds


@dataclass(frozen=True)
class Context:
    function: Function
    scope: str  # C for the scope on which a bad argument is raised

    def require(self, valid: str, parameter: Parameter, value: str, fault: str) -> list[str]:
        """Rejects the call unless `valid` holds. A value that ends in [i] is an element of an array."""
        arguments = (
            f'{self.scope}, "MPI_{self.function.name}", "{parameter.name}", (intptr_t){value}, {fault}'
        )
        if "tool" in self.function.traits:
            rejection = "MPI_T_ERR_INVALID"
        elif value.endswith("[i]"):
            rejection = f"reject_element({arguments}, i)"
        else:
            rejection = f"reject({arguments})"
        return [f"if (dn_unlikely(!({valid})))", f"    return {rejection};"]

    def require_pointer(self, parameter: Parameter, name: str) -> list[str]:
        """An array may be null when it is empty, and is left to the engine when its length is unknown."""
        if parameter.length == "" or (
            parameter.is_("optional") and parameter.kind.family is not Family.HANDLE
        ):
            return []
        valid = f"{name} || ({parameter.length}) <= 0" if parameter.is_array else name
        is_request = parameter.kind.stem == "request" and not parameter.is_("out")
        return self.require(valid, parameter, "0", "NULL_REQUEST" if is_request else "NULL_POINTER")


def abi_name(parameter: Parameter, *, large: bool) -> str:
    """The name of the C parameter. Its own name is kept for the engine value, if that is another."""
    kind = parameter.kind
    if kind.family is Family.VALUE and parameter.is_array:
        converted = bool(kind.large_type)
    elif kind.family is Family.VALUE:
        converted = parameter.by_pointer and bool(kind.engine_type)
        converted &= parameter.c_type(large=large) != "MPI_Count"
    else:
        converted = kind.family in (Family.HANDLE, Family.CALLBACK) or bool(parameter.parts)
    return f"user_{parameter.name}" if converted else parameter.name


def translate(parameter: Parameter, context: Context) -> Translation:
    if parameter.is_("large_only") and not context.function.large:
        return _absent(parameter)
    user = abi_name(parameter, large=context.function.large)
    if parameter.kind.family is Family.HANDLE:
        return (_handles if parameter.is_array else _handle)(parameter, user, context)
    if parameter.kind.family is Family.VALUE:
        return (_values if parameter.is_array else _value)(parameter, user, context)
    if parameter.parts:
        return Translation(
            (_buffer if parameter.kind_name == "buffer" else _blocks)(parameter, user, context)
        )
    simple = {Family.ADDRESS: _address, Family.POINTER: _pointer, Family.CALLBACK: _callback}
    return Translation(simple[parameter.kind.family](parameter, user, context))


def _block(head: str, lines: list[str]) -> list[str]:
    return [f"{head} {{", *(f"    {line}" for line in lines), "}"] if lines else []


def _if_significant(parameter: Parameter, lines: list[str]) -> list[str]:
    return _block(f"if ({parameter.condition})", lines) if parameter.condition else lines


def _for_each(parameter: Parameter, lines: list[str]) -> list[str]:
    return _block(f"for (dn_count i = 0; i < ({parameter.length}); i++)", lines)


def _check_kind(parameter: Parameter, value: str, shown: str, context: Context) -> list[str]:
    kind = parameter.kind
    return context.require(kind.valid.format(value), parameter, shown, kind.fault) if kind.valid else []


def _absent(parameter: Parameter) -> Translation:
    if parameter.is_array:
        return Translation([f"dn_count *{parameter.name} = NULL;"])
    if parameter.by_pointer:
        return Translation([f"dn_count *{parameter.name} = &(dn_count){{0}};"])
    return Translation([f"dn_count {parameter.name} = 0;"])


def _value(parameter: Parameter, user: str, context: Context) -> Translation:
    name, kind = parameter.name, parameter.kind
    if not parameter.by_pointer:
        return Translation(_if_significant(parameter, _check_kind(parameter, name, name, context)))
    before = context.require_pointer(parameter, user)
    if user == name:
        return Translation(before)
    initial = f"*{user}" if parameter.is_("inout") else "0"
    before.append(f"{kind.engine_type} *{name} = &({kind.engine_type}){{{initial}}};")
    if not kind.narrowing or parameter.c_type(large=context.function.large) != "int":
        return Translation(before, [f"*{user} = *{name};"])
    if kind.narrowing == "undefined":
        return Translation(before, [f"*{user} = int_or_undefined(*{name});"])
    return Translation(before, ["if (!error)", f'    error = narrow("{name}", *{name}, {user});'])


def _values(parameter: Parameter, user: str, context: Context) -> Translation:
    checks = context.require_pointer(parameter, user)
    if parameter.length and not parameter.is_("out"):
        checks += _for_each(parameter, _check_kind(parameter, f"{user}[i]", f"{user}[i]", context))
    before = _if_significant(parameter, checks)
    if user != parameter.name:
        before.append(f"const dn_integers {parameter.name} = dn_integers_of({user});")
    return Translation(before)


def _null_handle(parameter: Parameter) -> str:
    return f"{parameter.kind.c_type.upper()}_NULL"


def _type_if_empty(parameter: Parameter, handle: str, context: Context) -> list[str]:
    """Programs pass MPI_DATATYPE_NULL for a buffer with a count of 0."""
    for buffer in context.function.parameters:
        if buffer.kind_name == "buffer" and buffer.parts[1] == parameter.name:
            empty = f"{buffer.parts[0]} == 0 && {handle} == MPI_DATATYPE_NULL"
            return [
                f"if (dn_unlikely(!{parameter.name}) && {empty})",
                f"    {parameter.name} = dn_byte_type();",
            ]
    return []


def _find(parameter: Parameter, target: str, handle: str, context: Context) -> list[str]:
    stem = parameter.kind.stem.upper()
    found = f"{target} || {handle} == {_null_handle(parameter)}" if parameter.is_("optional") else target
    checks = _check_kind(parameter, target, handle, context)
    return [
        f"{target} = find({handle}, DN_KIND_{stem});",
        *_type_if_empty(parameter, handle, context),
        *context.require(found, parameter, handle, f"BAD_{stem}"),
        *(_block(f"if ({target})", checks) if parameter.is_("optional") else checks),
    ]


def _hand_back(parameter: Parameter, value: str, handle: str) -> list[str]:
    null, stem = _null_handle(parameter), parameter.kind.stem.upper()
    if parameter.is_("out"):
        return [f"{handle} = !error && {value} ? publish({value}, DN_KIND_{stem}) : {null};"]
    if parameter.is_("inout", "freed"):
        return [f"if (!{value if parameter.is_('inout') else 'error'})", f"    {handle} = {null};"]
    return []


def _handle(parameter: Parameter, user: str, context: Context) -> Translation:
    name, engine_type = parameter.name, parameter.kind.engine_type
    handle = f"*{user}" if parameter.by_pointer else user
    value = name
    before = [f"{declare(engine_type, name)} = NULL;"]
    if parameter.is_("out", "inout"):
        value = f"*{name}"
        before = [f"{declare(pointer_to(engine_type), name)} = &({engine_type}){{NULL}};"]
    after = _hand_back(parameter, value, handle)
    if parameter.is_("out") and parameter.is_("optional"):
        return Translation(
            [f"{declare(pointer_to(engine_type), name)} = {user} ? &({engine_type}){{NULL}} : NULL;"],
            _block(f"if ({user})", after),
        )
    checks = context.require_pointer(parameter, user) if parameter.by_pointer else []
    if not parameter.is_("out"):
        checks += _find(parameter, value, handle, context)
    return Translation(before + _if_significant(parameter, checks), after)


def _handles(parameter: Parameter, user: str, context: Context) -> Translation:
    name = parameter.name
    before = [
        f"OBJECT_ROOM({name}_room);",
        f"{declare(pointer_to(parameter.kind.engine_type), name)} = NULL;",
        f"dn_count {name}_length = 0;",
    ]
    checks = [
        *context.require_pointer(parameter, user),
        f"{name} = reserve_objects(&{name}_room, {name}_length = {parameter.length});",
        *context.require(name, parameter, f"{name}_length", "NO_ROOM"),
    ]
    parameter = replace(parameter, length=f"{name}_length")
    after = _hand_back(parameter, f"{name}[i]", f"{user}[i]")
    if parameter.is_("out"):
        checks += _for_each(parameter, [f"{name}[i] = NULL;"])
        after = _block(f"if ({name}[i])", after)
    else:
        checks += _for_each(parameter, _find(parameter, f"{name}[i]", f"{user}[i]", context))
    return Translation(before + _if_significant(parameter, checks), _for_each(parameter, after))


def _pointer(parameter: Parameter, user: str, context: Context) -> list[str]:
    if parameter.kind_name == "pointer":
        return context.require_pointer(parameter, user) if parameter.by_pointer else []
    if parameter.kind_name == "status" and parameter.is_("out"):
        return []
    return _if_significant(parameter, context.require_pointer(parameter, user))


def _callback(parameter: Parameter, user: str, context: Context) -> list[str]:
    fields = f"(dn_function){user}, abi, {str(context.function.large).lower()}"
    return [*context.require_pointer(parameter, user), f"const dn_callback {parameter.name} = {{{fields}}};"]


def _address(parameter: Parameter, user: str, context: Context) -> list[str]:
    valid = f"holds_data({user}, {parameter.length})" if parameter.length else f"{user} != MPI_IN_PLACE"
    return _if_significant(parameter, _require_address(parameter, user, valid, context))


def _require_address(parameter: Parameter, user: str, valid: str, context: Context) -> list[str]:
    if parameter.is_("in_place"):
        valid = f"{user} == MPI_IN_PLACE || {valid}"
    return context.require(valid, parameter, user, "BAD_ADDRESS")


def _buffer(parameter: Parameter, user: str, context: Context) -> list[str]:
    name, (count, datatype) = parameter.name, parameter.parts
    checks = _require_address(parameter, user, f"holds_data({user}, {count}, {datatype})", context)
    if context.function.large:
        checks += context.require(f"is_addressable({name})", parameter, count, "TOO_MANY_BYTES")
    if parameter.condition or parameter.is_("in_place"):
        count = f"{datatype} ? {count} : 0"
    definition = f"const dn_buffer {name}[] = {{dn_buffer_at({user}, {count}, {datatype})}};"
    return [definition, *_if_significant(parameter, checks)]


def _blocks(parameter: Parameter, user: str, context: Context) -> list[str]:
    name, (counts, displacements, types) = parameter.name, parameter.parts
    checks = _require_address(parameter, user, f"blocks_hold_data({name}, {parameter.length})", context)
    if parameter.kind_name == "neighbor_blocks":
        displacements = f"dn_integers_of({displacements})"
    if parameter.kind_name != "blocks":
        settled = f"!{types} || settle_types({types}, {counts}, {parameter.length})"
        checks = context.require(settled, parameter, user, "BAD_BLOCK_TYPE") + checks
    member = "type" if parameter.kind_name == "blocks" else "types"
    fields = f"(void *){user}, {counts}, {displacements}, .{member} = {types}"
    return [f"const dn_parts *{name} = &(dn_parts){{{fields}}};", *_if_significant(parameter, checks)]
