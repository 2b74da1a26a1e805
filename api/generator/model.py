"""What the table says, and the C functions that follow from it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from .kinds import KINDS, Family, Kind


def declare(c_type: str, name: str) -> str:
    return c_type + name if c_type.endswith("*") else f"{c_type} {name}"


def pointer_to(c_type: str) -> str:
    return declare(c_type, "*")


@dataclass(frozen=True)
class Parameter:
    name: str
    kind_name: str
    kind: Kind
    modifiers: frozenset[str] = frozenset()
    length: str | None = None  # what stands between the brackets, if there are any
    condition: str = ""
    parts: tuple[str, ...] = ()  # of a bundle's address: the names of its other parameters

    def is_(self, *modifiers: str) -> bool:
        return not self.modifiers.isdisjoint(modifiers)

    @property
    def is_array(self) -> bool:
        return self.length is not None and self.kind.family is not Family.ADDRESS

    @property
    def by_pointer(self) -> bool:
        return self.is_("out", "inout", "freed", "indirect")

    def c_type(self, *, large: bool) -> str:
        return self.kind.large_type if large and self.kind.large_type else self.kind.c_type

    def declaration(self, name: str, *, large: bool) -> str:
        c_type = self.c_type(large=large)
        if self.kind_name == "range":
            return f"int {name}[][3]"
        if self.is_array:
            element = c_type.removesuffix(" *")
            # GCC warns when a constant address, such as MPI_UNWEIGHTED, is passed for an array.
            array = f"*{name}" if "weights" in name else f"{name}[]"
            return f"{element} {array}" if self.by_pointer else f"const {element} {array}"
        if self.is_("const") or (self.kind_name == "string" and not self.by_pointer):
            return declare(f"const {c_type}", name)
        if self.by_pointer and self.kind.family is not Family.POINTER:
            return declare(pointer_to(c_type), name)
        return declare(c_type, name)


@dataclass(frozen=True)
class Step:
    code: str
    can_fail: bool


@dataclass(frozen=True)
class Function:
    """An entry of the table, or one of the C functions that it yields."""

    name: str
    parameters: tuple[Parameter, ...]
    traits: frozenset[str]
    steps: tuple[Step, ...]
    returns: Kind | None = None
    large: bool = False
    form: str = ""  # of a collective: the C value of its dn_form
    fast_path: str = ""  # C over the user's own arguments, true when it has done the whole call

    @property
    def c_parameters(self) -> list[Parameter]:
        return [each for each in self.parameters if self.large or not each.is_("large_only")]

    @property
    def takes_callbacks(self) -> bool:
        return any(each.kind.family is Family.CALLBACK for each in self.parameters)

    @property
    def needs_abi(self) -> bool:
        """Whether it matters through which ABI it was called."""
        return self.takes_callbacks or "by_abi" in self.traits

    @property
    def is_observable(self) -> bool:
        """Whether it does real work, and only while MPI is running."""
        return self.traits.isdisjoint({"anytime", "tool"}) and any(step.can_fail for step in self.steps)

    @property
    def caller_note(self) -> list[str]:
        """The C with which an entry point of Fortran or another ABI starts: src/tools/observing.h."""
        return ["DN_NOTE_CALLER();"] * self.is_observable

    @property
    def buffers(self) -> list[Parameter]:
        return [each for each in self.parameters if each.parts]

    @property
    def started_requests(self) -> str | None:
        """C for the count and the array of the persistent requests that it starts."""
        return {"Start": "1, &request", "Startall": "count, array_of_requests"}.get(self.name)

    def first(self, *kinds: str) -> Parameter | None:
        return next((each for each in self.parameters if each.kind_name in kinds), None)

    def prototype(self, prefix: str, names: dict[str, str] | None = None) -> str:
        """The C declaration, with the parameters renamed as `names` says."""
        parts = [
            p.declaration((names or {}).get(p.name, p.name), large=self.large) for p in self.c_parameters
        ]
        if "variadic" in self.traits:
            parts.append("...")
        result = self.returns.c_type if self.returns else "int"
        return f"{result} {prefix}{self.name}({', '.join(parts) or 'void'})"

    def variants(self) -> Iterator[Function]:
        for function in self._forms():
            yield function
            if "two_forms" in self.traits or any(each.kind.large_type for each in self.parameters):
                yield replace(function, name=f"{function.name}_c", large=True)

    def _forms(self) -> Iterator[Function]:
        if "collective" not in self.traits:
            yield self
            return
        info = Parameter("info", "info", KINDS["info"], frozenset({"optional"}))
        request = Parameter("request", "request", KINDS["request"], frozenset({"out"}))
        yield replace(self, form="DN_BLOCKING")
        on_twin = tuple(
            replace(step, code=step.code.replace("comm, form)", "dn_nonblocking_twin(comm), form)"))
            for step in self.steps
        )
        for name, more, form, steps in (
            (f"I{self.name.lower()}", (request,), "dn_nonblocking(request)", on_twin),
            (f"{self.name}_init", (info, request), "dn_persistent(request)", self.steps),
        ):
            yield replace(self, name=name, parameters=self.parameters + more, form=form, steps=steps)


@dataclass
class Chapter:
    name: str
    title: str
    includes: list[str] = field(default_factory=list)
    entries: list[Function] = field(default_factory=list)

    def functions(self) -> list[Function]:
        return [function for entry in self.entries for function in entry.variants()]


@dataclass(frozen=True)
class Callback:
    name: str
    result: str
    parameters: str

    @property
    def has_large_form(self) -> bool:
        return "COUNT" in self.parameters


@dataclass(frozen=True)
class Constants:
    """A group of constants of one C type."""

    title: str
    c_type: str
    values: dict[str, str]


@dataclass(frozen=True)
class Table:
    constants: list[Constants]
    callbacks: list[Callback]
    chapters: list[Chapter]
