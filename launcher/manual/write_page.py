"""write_page.py COMMAND TEXT VERSION PAGE: writes a manual page, so that only --help states the options.

TEXT is roff, with fields such as @OPTIONS@ to fill in. The help has a line of usage, then prose and
options. An option is indented, and two spaces or a new line lead to its meaning.
"""

import re
import subprocess
import sys
from pathlib import Path

OPTION = re.compile(r"^  (-.*?) *(?:  |\n +)(\S.*)\n", re.MULTILINE)


def escape(text: str) -> str:
    """Dashes become those that a shell reads, and no line starts a request."""
    text = text.replace("\\", r"\e").replace("-", r"\-")
    return re.sub(r"^[.']", r"\\&\g<0>", text, flags=re.MULTILINE)


def styled(usage: str) -> str:
    """Options in bold, and what the user fills in in italics."""

    def style(word: re.Match[str]) -> str:
        return (r"\fB" if word["option"] else r"\fI") + word[0] + r"\fR"

    return re.sub(r"(?P<option>\\-[\w\\:-]+)|\b[A-Z]+\b", style, escape(usage))


def main(command: str, text: str, version: str, page: str) -> None:
    name = Path(command).name
    usage, _, rest = subprocess.check_output([command, "--help"], text=True).partition("\n")
    paragraphs = re.split(r"\n\n+", OPTION.sub("", rest).strip())
    fields = {
        "NAME": escape(name),
        "TITLE": escape(name.upper()),
        "VERSION": version,
        "SYNOPSIS": styled(usage.removeprefix("Usage: ")).replace(escape(name), rf"\fB{escape(name)}\fR", 1),
        "DESCRIPTION": "\n.PP\n".join(map(escape, paragraphs)),
        "OPTIONS": "\n".join(f".TP\n{styled(names)}\n{escape(use)}" for names, use in OPTION.findall(rest)),
    }
    Path(page).write_text(re.sub(r"@([A-Z]+)@", lambda field: fields[field[1]], Path(text).read_text()))


if __name__ == "__main__":
    main(*sys.argv[1:])
