"""Checks that each file named, under src/ or launcher/, includes only its own folder and those below it.

Within a folder of the launcher, the modules may not include each other in a circle either.
"""

import posixpath
import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

LAYERS = [
    "base",
    "topology",
    "boot",
    "memory",
    "transport",
    "progress",
    "datatype",
    "op",
    "object",
    "p2p",
    "coll",
    "comm",
    "rma",
    "io",
    "tools",
    "runtime",
    "abi",
]


# The launcher links these few layers of the engine, and of tools/ the deadlock report.
SHARED_LAYERS = ["base", "topology", "boot", "tools"]

LAUNCHER_FOLDERS = [
    "audit",
    "support",
    "hosts",
    "placement",
    "options",
    "tunnels",
    "output",
    "jobs",
    "ranks",
    "handlers",
    "main.c",
]


def includes(path: Path) -> Iterator[tuple[int, str]]:
    """The project's headers that a file includes by a path with a folder, each with its line's number."""
    for number, line in enumerate(path.read_text().splitlines(), start=1):
        include = re.match(r'\s*#\s*include\s*(["<])([^">]+)', line)
        if not include:
            continue
        header = posixpath.normpath(include[2])
        folder, slash, _ = header.partition("/")
        # src/ and launcher/ are on the include path, so angle brackets reach their folders too.
        if slash and (include[1] == '"' or folder in (*LAYERS, *LAUNCHER_FOLDERS, "..")):
            yield number, header


def faults(path: Path) -> Iterator[str]:
    tree, own = path.parts[:2]
    order = LAYERS if tree == "src" else SHARED_LAYERS + LAUNCHER_FOLDERS
    if own not in order:
        yield f"{path}: {own} has no place among the layers in {sys.argv[0]}"
        return
    for number, header in includes(path):
        folder = header.partition("/")[0]
        if folder not in order[: order.index(own) + 1]:
            yield f"{path}:{number}: {own}/ includes {folder}/, which is not a layer below it"


def launcher_circles() -> Iterator[str]:
    """A module is a source and its header."""
    modules: TopologicalSorter[str] = TopologicalSorter()
    for path in Path("launcher").glob("*/*.[ch]"):
        module = f"{path.parent.name}/{path.stem}"
        modules.add(module, *({header.removesuffix(".h") for _, header in includes(path)} - {module}))
    try:
        modules.prepare()
    except CycleError as error:
        yield "launcher: each of these includes the next: " + ", ".join(reversed(error.args[1]))


if __name__ == "__main__":
    found = [fault for name in sys.argv[1:] for fault in faults(Path(name))]
    sys.exit("\n".join([*found, *launcher_circles()]) or 0)
