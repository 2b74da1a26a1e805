"""Run from api/ as: python3 -m generator.fortran OUTDIR"""

import argparse
from pathlib import Path

from generate import update

from .. import table
from . import calls, constants, interfaces, procedures, sections, symbols


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the folder that receives the files")
    output = parser.parse_args().output
    folder = Path(__file__).parents[2]
    api = constants.with_removed(table.read(folder), table.read_constants(folder / "private.constants"))
    extensions = table.read_constants(folder / "extension.constants")
    every = list(procedures.read(api))
    files = {
        "procedures.h": calls.write_header(every),
        "procedures.c": calls.write([each for each in every if not each.function.large]),
        "large_procedures.c": calls.write([each for each in every if each.function.large]),
        "descriptor_procedures.c": sections.write(every),
        "standard.ld": symbols.write(symbols.standard(every)),
        "mpich.ld": symbols.write(symbols.mpich(every)),
        "openmpi.ld": symbols.write(symbols.openmpi(every)),
        "integers.inc": constants.write_integers(api),
        "integer_handles.inc": constants.write_integer_handles(api, extensions),
        "typed_handles.inc": constants.write_typed_handles(api, extensions),
        "handle_types.inc": constants.write_handle_types(),
        "comparisons.inc": constants.write_comparisons(),
        "mpi_interfaces.inc": interfaces.write_mpi(every),
        "mpi_f08_interfaces.inc": interfaces.write_mpi_f08(every),
    }
    for name, text in files.items():
        update(output / name, text)


main()
