"""Checks that each file named, all under src/, includes only its own folder and the layers below it."""

import posixpath
import re
import sys
from collections.abc import Iterator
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


def faults(path: Path) -> Iterator[str]:
    layer = path.parts[1]
    if layer not in LAYERS:
        yield f"{path}: {layer}/ has no place among the layers in {sys.argv[0]}"
        return
    allowed = LAYERS[: LAYERS.index(layer) + 1]
    for number, line in enumerate(path.read_text().splitlines(), start=1):
        include = re.match(r'\s*#\s*include\s*(["<])([^">]+)', line)
        if not include:
            continue
        folder, slash, _ = posixpath.normpath(include[2]).partition("/")
        # src/ is on the include path, so angle brackets reach the layers too.
        is_ours = include[1] == '"' or folder in (*LAYERS, "..")
        if slash and is_ours and folder not in allowed:
            yield f"{path}:{number}: {layer}/ includes {folder}/, which is not a layer below it"


if __name__ == "__main__":
    found = [fault for name in sys.argv[1:] for fault in faults(Path(name))]
    sys.exit("\n".join(found) or 0)
