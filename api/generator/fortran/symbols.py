"""Writes, as a linker script, the names under which each ABI exports the C functions."""

from collections.abc import Iterable, Iterator

from ..kinds import HANDLE_TYPES
from .calls import NOTICE
from .procedures import Procedure

Names = Iterator[tuple[str, str]]  # an exported name, and the function behind it

REMOVED = ("Address", "Type_extent", "Type_hindexed", "Type_hvector", "Type_lb", "Type_struct", "Type_ub")

PREDEFINED_CALLBACKS = {
    **{f"{kind}_dup_fn": "fortran_duplicate" for kind in ("comm", "type", "win")},
    **{f"{kind}_null_copy_fn": "fortran_do_not_copy" for kind in ("comm", "type", "win")},
    **{f"{kind}_null_delete_fn": "fortran_do_not_delete" for kind in ("comm", "type", "win")},
    "dup_fn": "fortran_duplicate_integer",
    "null_copy_fn": "fortran_do_not_copy",
    "null_delete_fn": "fortran_do_not_delete",
    "conversion_fn_null": "fortran_do_not_convert",
    "conversion_fn_null_c": "fortran_do_not_convert",
}

HANDLES = [each.removeprefix("MPI_").lower() for each in HANDLE_TYPES]

# The specific procedures of MPI_Sizeof, with the sizes that they give.
MPICH_SIZES = {
    **{"ch": 1, "cx": 8, "d": 8, "i": 4, "l": 4, "r": 4, "ch1": 1, "cx8": 8, "cx16": 16, "l4": 4},
    **{"i1": 1, "i2": 2, "i4": 4, "i8": 8, "r4": 4, "r8": 8},
}
SIZES = {
    **{f"int{bits}": bits // 8 for bits in (8, 16, 32, 64)},
    **{f"real{bits}": bits // 8 for bits in (32, 64, 128)},
    **{f"complex{bits}": bits // 4 for bits in (32, 64, 128)},
    **{"character": 1, "logical": 4},
}


def write(names: Iterable[tuple[str, str]]) -> str:
    return "\n".join([NOTICE, *(f"{name} = {function};" for name, function in names), ""])


def _twins(name: str, function: str, prefixes: tuple[str, ...] = ("mpi", "pmpi")) -> Names:
    for prefix in prefixes:
        yield f"{prefix}_{name.lower()}", function


def _mangled(name: str, function: str) -> Names:
    for twin, _ in _twins(name, function):
        for mangled in (twin, f"{twin}_", f"{twin}__", twin.upper()):
            yield mangled, function


def _older(procedures: list[Procedure]) -> Names:
    """What mpif.h and the module mpi call, which is the same in every ABI."""
    for procedure in procedures:
        if not procedure.function.large:
            yield from _mangled(procedure.name, procedure.symbol())
            if procedure.find("baseptr"):
                yield from _mangled(f"{procedure.name}_cptr", procedure.symbol())
    for name in (*REMOVED, "F_sync_reg"):
        yield from _mangled(name, f"fortran_{name}")
    for verb in ("create", "get", "set"):
        yield from _mangled(f"errhandler_{verb}", f"fortran_Comm_{verb}_errhandler")
    for name, function in PREDEFINED_CALLBACKS.items():
        yield from _mangled(name, function)


def _newer(procedures: list[Procedure], prefixes: tuple[str, ...]) -> Names:
    for procedure in procedures:
        yield from _twins(f"{procedure.name}{procedure.f08_suffix}_", procedure.descriptor_symbol, prefixes)
    yield from _twins("f_sync_reg_f08ts_", "fortran_F_sync_reg", prefixes)


def _module_callbacks() -> Names:
    for name, function in PREDEFINED_CALLBACKS.items():
        yield f"__mpi_f08_callbacks_MOD_mpi_{name}", function


def _comparisons(pattern: str, unequal: str) -> Names:
    for handle in HANDLES:
        yield pattern.format(handle=handle, relation="eq"), "fortran_are_equal"
        yield pattern.format(handle=handle, relation=unequal), "fortran_are_unequal"


def standard(procedures: list[Procedure]) -> Names:
    yield from _older(procedures)
    yield from _newer(procedures, ("mpi", "pmpi"))
    yield from _mangled("sizeof_fts", "fortran_Sizeof")
    yield from _twins("sizeof_f08ts_", "fortran_Sizeof")


def mpich(procedures: list[Procedure]) -> Names:
    prefixes = ("mpi", "pmpi", "pmpir")
    yield from _older(procedures)
    yield from _newer(procedures, prefixes)
    for procedure in procedures:
        if procedure.function.large:  # as MPICH 4.0 named them
            name = f"{procedure.stem}{procedure.f08_suffix}_large_"
            yield from _twins(name, procedure.descriptor_symbol, prefixes)
    yield from _module_callbacks()
    yield from _comparisons("__mpi_constants_MOD_{handle}{relation}", "neq")
    for form in ("{relation}", "f08_{relation}_f", "f_{relation}_f08"):
        yield from _comparisons("__mpi_f08_types_MOD_mpi_{handle}_" + form, "neq")
    for name in ("Status_f2f08", "Status_f082f"):
        for twin, function in _twins(name, f"fortran_{name}"):
            yield f"__mpi_f08_types_MOD_{twin}", function
    for name, size in MPICH_SIZES.items():
        for shape in ("", "v"):
            yield f"__mpi_sizeofs_MOD_mpi_sizeof_{name}{shape}", f"fortran_size_is_{size}"
    for name in SIZES:
        yield f"__mpi_f08_types_MOD_mpi_sizeof_{'x' * name[-1].isdigit()}{name}", "fortran_Sizeof"


def openmpi(procedures: list[Procedure]) -> Names:
    """Its mpi_f08 takes buffers by their address, and has no large forms."""
    yield from _older(procedures)
    for procedure in procedures:
        if not procedure.function.large:
            yield from _twins(f"{procedure.name}_f08_", procedure.symbol(f08=True))
    yield from _twins("f_sync_reg_f08_", "fortran_F_sync_reg")
    yield from _module_callbacks()
    for module in ("mpi_types", "mpi_f08_types"):
        yield from _comparisons(f"__{module}_MOD_ompi_{{handle}}_op_{{relation}}", "ne")
    for name, size in SIZES.items():
        for shape in ("scalar", *(f"r{rank}" for rank in range(1, 16))):
            yield from _twins(f"sizeof_{name}_{shape}_", f"fortran_size_is_{size}")
