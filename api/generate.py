"""Writes mpi.h and the entry points of the standard ABI from the table."""

import argparse
import sys
from pathlib import Path

from generator import face, header, table


def update(path: Path, text: str) -> None:
    """Leaves a file alone when it is up to date, so that nothing is compiled again for it."""
    if not path.exists() or path.read_text() != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the folder that receives include/ and standard/")
    output = parser.parse_args().output
    try:
        api = table.read(Path(__file__).parent)
    except table.TableError as error:
        sys.exit(str(error))
    update(output / "include" / "mpi.h", header.write(api))
    for chapter in api.chapters:
        update(output / "standard" / f"{chapter.name}.c", face.write(chapter))


if __name__ == "__main__":
    main()
