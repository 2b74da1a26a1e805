"""Writes mpi.h and the entry points of each ABI from the table."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from generator import abis, entries, foreign, header, table, values


def update(path: Path, text: str) -> None:
    """Leaves a file alone when it is up to date, so that nothing is compiled again for it."""
    if not path.exists() or path.read_text() != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the folder that receives the files")
    output = parser.parse_args().output
    folder = Path(__file__).parent
    try:
        api = table.read(folder)
    except table.TableError as error:
        sys.exit(str(error))
    standard, *others = abis.read(folder)
    private = table.read_constants(folder / "private.constants")
    extensions = table.read_constants(folder / "extension.constants")
    engine = replace(standard, constants=standard.constants + extensions + private).numbers()

    update(output / "include" / "mpi.h", header.write(api, standard, extensions))
    update(output / "private_constants.h", values.write_private(private))
    update(output / "standard_entries.h", entries.write_shared(api))
    update(output / "foreign_entries.c", foreign.write(api))
    for abi in (standard, *others):
        update(output / abi.name / "values.h", values.write_header(abi, engine))
    for abi in others:
        update(output / abi.name / "include" / "mpi.h", header.write(api, abi, extensions))
        update(output / abi.name / "objects.c", values.write_objects(abi, engine))
    for chapter in api.chapters:
        update(output / "standard" / f"{chapter.name}.c", entries.write(chapter))


if __name__ == "__main__":
    main()
