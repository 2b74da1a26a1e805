"""What an entry point tells the profile: src/tools/profile/profile.h."""

from __future__ import annotations

from .model import Function, Parameter

CHAPTERS = (
    "collectives",
    "communicators",
    "files",
    "partitioned",
    "point_to_point",
    "processes",
    "requests",
    "topologies",
    "windows",
)


def before(chapter: str, function: Function) -> list[str]:
    """Nothing unless the function may communicate."""
    if chapter not in CHAPTERS or not function.is_observable:
        return []
    return [f'dn_profile_enter("{function.name}", __builtin_return_address(0));', *_notes(function)]


def _notes(function: Function) -> list[str]:
    if function.started_requests:
        return [f"dn_profile_start_requests({function.started_requests});"]
    if "_init" in function.name:
        return []
    window, dest, source = (function.first(kind) for kind in ("win", "dest", "source"))
    comm = f"{window.name}->comm" if window else "comm"
    buffers = function.buffers
    if dest and window:
        verbs = ("send" if each.is_("const") else "fetch" for each in buffers)
        notes = [
            f"dn_profile_{verb}({comm}, {dest.name}, {each.name});" for verb, each in zip(verbs, buffers)
        ]
    elif dest and buffers:
        notes = [f"dn_profile_send(comm, {dest.name}, {buffers[0].name});"]
    elif source or function.first("message"):
        notes = []
    else:
        notes = [_note_of(function, each) for each in buffers]
    awaited = source or (None if buffers else dest)
    return [*notes, f"dn_profile_source({comm}, {awaited.name});"] if awaited else notes


def _note_of(function: Function, data: Parameter) -> str:
    if data.kind_name == "buffer":
        return f"dn_profile_data({data.name});"
    length = next(each.length for each in function.parameters if each.name == data.parts[0])
    return f"dn_profile_parts({data.name}, {length});"
