"""Reads the table. README.md gives its grammar."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from . import kinds
from .kinds import BUNDLES, KINDS, Kind
from .model import Callback, Chapter, Constants, Function, Parameter, Step, Table

MODIFIERS = {"out", "inout", "freed", "indirect", "const", "optional", "in_place", "large_only"}
TRAITS = {"collective", "anytime", "tool", "two_forms", "fileless", "by_abi"}


class TableError(Exception):
    pass


def read(folder: Path) -> Table:
    callbacks = [_callback(line) for _, line in _lines(folder / "callbacks.api")]
    known = KINDS | {
        each.name: kinds.callback(each.name, has_large_form=each.has_large_form) for each in callbacks
    }
    chapters = [_chapter(path, known) for path in sorted(folder.glob("*.api")) if path.stem != "callbacks"]
    return Table(read_constants(folder / "standard.constants"), callbacks, chapters)


def read_constants(path: Path) -> list[Constants]:
    groups = re.findall(r"^(?:# (.*)\n)?([\w *]+): ((?:\s*\w+=\S+)+)", path.read_text(), re.MULTILINE)
    return [
        Constants(title, c_type, dict(re.findall(r"(\w+)=(\S+)", values))) for title, c_type, values in groups
    ]


def _depth(text: str) -> int:
    return sum(map(text.count, "([{")) - sum(map(text.count, ")]}"))


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    """The numbered lines without comments, joined while a bracket is open."""
    line = ""
    for number, text in enumerate(path.read_text().splitlines(), 1):
        code = text.partition("#")[0].rstrip()
        line = f"{line} {code.lstrip()}" if line else code
        if line and _depth(line) <= 0:
            yield number, line
            line = ""
    if line:
        raise TableError(f"{path}: a bracket is never closed: {line[:60]}")


def _split(text: str) -> Iterator[str]:
    """The pieces between the commas that are outside brackets."""
    piece = ""
    for part in text.split(","):
        piece = f"{piece},{part}" if piece else part
        if piece and _depth(piece) == 0:
            yield piece.strip()
            piece = ""


def _match(pattern: str, text: str, what: str) -> re.Match[str]:
    match = re.fullmatch(pattern, text)
    if not match:
        raise TableError(f"expected {what}, found: {text.strip()}")
    return match


def _callback(line: str) -> Callback:
    result, name, parameters = _match(r"callback (\w+) (\w+)\((.*)\)", line, "a callback").groups()
    return Callback(name, result, parameters)


def _chapter(path: Path, known: dict[str, Kind]) -> Chapter:
    chapter = Chapter(path.stem, path.read_text().partition("\n")[0].strip("# ."))
    for number, line in _lines(path):
        try:
            if line.startswith("include "):
                chapter.includes += line.split()[1:]
            elif line.startswith("    fast_path ") and chapter.entries:
                chapter.entries[-1] = replace(chapter.entries[-1], fast_path=line.split(maxsplit=1)[1])
            elif line.startswith(" ") and chapter.entries:
                mark, code = _match(r"\s+(=|do) (.*)", line, "a step").groups()
                entry = chapter.entries[-1]
                chapter.entries[-1] = replace(entry, steps=(*entry.steps, Step(code, can_fail=mark == "=")))
            else:
                chapter.entries.append(_entry(line, known))
        except TableError as error:
            raise TableError(f"{path}:{number}: {error}") from None
    for entry in chapter.entries:
        if not entry.steps:
            raise TableError(f"{path}: {entry.name} has no step")
    return chapter


def _kind(name: str, known: dict[str, Kind]) -> Kind:
    if name not in known:
        raise TableError(f"there is no kind called {name}")
    return known[name]


def _entry(line: str, known: dict[str, Kind]) -> Function:
    name, inside, words, returns = _match(
        r"(\w+)\((.*)\)([\w ]*?)(?: returns (\w+))?", line, "an entry"
    ).groups()
    traits = set(words.split())
    if not traits <= TRAITS:
        raise TableError(f"there is no trait called {min(traits - TRAITS)}")
    if inside.endswith(", ..."):
        inside = inside.removesuffix(", ...")
        traits.add("variadic")
    parameters = tuple(each for text in _split(inside) for each in _parameters(text, known))
    return Function(name, parameters, frozenset(traits), (), _kind(returns, known) if returns else None)


def _parameters(text: str, known: dict[str, Kind]) -> list[Parameter]:
    head, length, condition = _match(r"([\w ]+?)(?:\[(.*?)\])?(?: if (.*))?", text, "a parameter").groups()
    modifiers = frozenset(head.split()) & MODIFIERS
    kind, *names = (word for word in head.split() if word not in MODIFIERS)
    if kind in BUNDLES:
        address = Parameter(
            names[0], kind, known["address"], modifiers, length, condition or "", tuple(names[1:])
        )
        return [address, *_parts(address)]
    if len(names) > 1:
        raise TableError(f"expected one kind and one name, found: {head}")
    return [
        Parameter(names[0] if names else kind, kind, _kind(kind, known), modifiers, length, condition or "")
    ]


def _parts(address: Parameter) -> Iterator[Parameter]:
    """The parameters that follow a bundle's address."""
    parts = BUNDLES[address.kind_name]
    if len(parts) != len(address.parts):
        raise TableError(f"{address.kind_name} takes {len(parts) + 1} names")
    conditions = [f"({address.condition})"] if address.condition else []
    if address.is_("in_place"):
        conditions.append(f"user_{address.name} != MPI_IN_PLACE")
    for part, name in zip(parts, address.parts):
        kind = part.removesuffix("[]")
        length = (address.length or "") if part != kind else None
        modifiers = frozenset({"optional"} if part == "type[]" else ())
        yield Parameter(name, kind, KINDS[kind], modifiers, length, " && ".join(conditions))
