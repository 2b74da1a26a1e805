"""The page of settings, the library's list and the code agree, and a mistyped name draws one warning."""

import re
import unittest

from commands import SOURCE
from launching import BUILD, LOCAL_SHELL, PEERS, LaunchTest

PROGRAM = str(BUILD / "tests/install/programs/sum_ranks")
PAGE = (SOURCE / "docs/settings.md").read_text()
LIST = SOURCE / "src/base/settings.c"
LISTED = set(re.findall(r'"(DUNLIN_\w+)"', LIST.read_text()))
LEFT_TO_SITES = {"DUNLIN_ROOT", "DUNLIN_HOME", "DUNLIN_DIR", "DUNLIN_VERSION"}
NUMBERS = re.findall(
    r'\[(DN_SETTING_\w+)\] =\s*{"(\w+)",[^}]*",\s*(\d+),\s*([^,]+),\s*(\d+)}', LIST.read_text()
)


def code():
    folders = ("src", "launcher", "call", "bindings", "cmake")
    suffixes = {".c", ".h", ".java", ".cs", ".in", ".cmake", ".txt"}
    files = (path for folder in folders for path in (SOURCE / folder).rglob("*") if path.suffix in suffixes)
    return "".join(path.read_text() for path in files if path.with_suffix(".c") != LIST)


class Lists(unittest.TestCase):
    def test_the_page_has_the_names_of_the_list(self):
        first_cells = re.findall(r"^\|[^|]*", PAGE, re.MULTILINE)
        self.assertEqual(set(re.findall(r"DUNLIN_\w+", "".join(first_cells))), LISTED)

    def test_the_page_has_the_defaults_and_ranges(self):
        self.assertEqual(len(NUMBERS), LIST.read_text().count("[DN_SETTING_") - 1)
        for _, name, least, most, default in NUMBERS:
            limit = "or more" if most == "INT_MAX" else f"to {most.replace('1 << 20', str(1 << 20))}"
            self.assertIn(f"| `{name}` | {default} | {least} {limit} |", PAGE)

    def test_the_list_has_the_names_that_the_code_uses(self):
        text = code()
        used = set(re.findall(r'(?:"|add_wrapper\(\w+ )(DUNLIN_[A-Z_]+)[" ]', text))
        used |= {name for constant, name, *_ in NUMBERS if constant in text}
        self.assertEqual(used, LISTED - LEFT_TO_SITES)


class Warnings(LaunchTest):
    def check(self, result, *expected):
        pattern = r"(\w+) is not a setting, and is ignored; the nearest is (\w+)"
        self.assertEqual(re.findall(pattern, result.stderr), list(expected), result.stderr)
        self.assertEqual(len(result.stderr.splitlines()), len(expected), result.stderr)

    def check_once(self, result):
        self.check(result, ("DUNLIN_CHEK", "DUNLIN_CHECK"))

    def test_the_nearest_name_is_given(self):
        nearest = {
            "DUNLIN_TRANSPROT": "DUNLIN_TRANSPORT",
            "DUNLIN_DEADLOCK": "DUNLIN_DETECT_DEADLOCK",
            "DUNLIN_profile": "DUNLIN_PROFILE",
            "DUNLIN_UNEXPECTED_MB": "DUNLIN_UNEXPECTED_MIB",
            "DUNLIN_UNEXPECTED": "DUNLIN_UNEXPECTED_MIB",
            "DUNLIN_TRACE" + "X" * 300: "DUNLIN_TRACE",
        }
        variables = dict.fromkeys(nearest, "1")
        self.check(self.command(PROGRAM, variables=variables), *nearest.items())
        self.check(self.launch(PROGRAM, variables=variables), *nearest.items())

    def test_right_names_draw_nothing(self):
        variables = {"DUNLIN_CC": "cc", "DUNLIN_CHECK": "0", "DUNLIN_ROOT": "/opt", "MY_DUNLIN_X": "1"}
        self.check(self.launch("-n", "2", PROGRAM, variables=variables))

    def test_once_under_mpiexec(self):
        typo = {"DUNLIN_CHEK": "1"}
        self.check_once(self.launch("-n", "3", "-x", "DUNLIN_CHEK", PROGRAM, variables=typo))
        self.check_once(self.launch("-n", "3", "-envlist", "DUNLIN_CHEK", PROGRAM, variables=typo))
        self.check_once(self.launch(PROGRAM, ":", "-n", "2", "-env", "DUNLIN_CHEK", "1", PROGRAM))
        self.check_once(self.launch("-n", "3", "env", "DUNLIN_CHEK=1", PROGRAM))
        far = ("--remote-shell", LOCAL_SHELL, "--host", "machine-0:2")
        self.check_once(self.launch(*far, PROGRAM, variables=typo))

    def test_once_under_another_launcher(self):
        hydra = PEERS / "mpich/bin/mpiexec.hydra"
        if not hydra.exists():
            self.skipTest("run .ci/install-peers")
        self.check_once(self.command(hydra, "-n", "3", PROGRAM, variables={"DUNLIN_CHEK": "1"}))
