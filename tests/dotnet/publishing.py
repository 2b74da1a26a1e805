"""Publishes the projects in Published/ from the package, as a user would, and runs them."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

BUILD = Path(os.environ["BUILD_DIR"])
PROJECTS = Path(__file__).with_name("Published")
PLACE = BUILD / "dotnet/published"
SKIPPED = 77
PATIENCE = 400

FORMS = {
    "native": ["-p:Runtime=net10.0"],
    "trimmed": ["-p:Runtime=net8.0"],
    "whole": ["-p:Runtime=net8.0", "-p:SelfContained=true"],
}


def run(*words: str | Path) -> subprocess.CompletedProcess[str]:
    """With no MPI on the library path, a program must do with what was published."""
    variables = {name: value for name, value in os.environ.items() if name != "LD_LIBRARY_PATH"}
    variables |= {"DOTNET_CLI_TELEMETRY_OPTOUT": "1", "DOTNET_CLI_UI_LANGUAGE": "en", "DOTNET_TieredPGO": "0"}
    return subprocess.run(
        words, env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=PATIENCE
    )


def output_of(*words: str | Path) -> str:
    result = run(*words)
    if result.returncode != 0:
        raise AssertionError(f"{words} gave {result.returncode}:\n{result.stdout}")
    return result.stdout


def dotnet(verb: str, project: str, form: str, *options: str) -> str:
    """The packages have a cache of their own, from which an older one of the same version can be removed."""
    shared = [
        *(str(PROJECTS / project), "--disable-build-servers", "--verbosity", "quiet", "-terminalLogger:off"),
        *(f"-p:Form={form}", *FORMS.get(form, []), f"-p:ArtifactsPath={PLACE / 'work' / form}"),
        f"-p:RestoreAdditionalProjectSources={BUILD / 'packages'}",
        f"-p:RestorePackagesPath={PLACE / 'cache'}",
    ]
    result = run("dotnet", verb, *shared, *options)
    if re.search(r"error NU1(101|102|301)", result.stdout):
        print(f"NuGet could not fetch what {project} needs:\n{result.stdout}", flush=True)
        os._exit(SKIPPED)
    if result.returncode != 0:
        raise AssertionError(f"dotnet {verb} of {project} as {form} failed:\n{result.stdout}")
    return result.stdout


def program(form: str) -> Path:
    return PLACE / "work" / form / "out/App"


class Publishing(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        for stale in ("work", "cache/dunlin.mpi"):
            shutil.rmtree(PLACE / stale, ignore_errors=True)
        for form in FORMS:
            dotnet("publish", "App", form, "-warnAsError", f"-p:PublishDir={program(form).parent}/")

    def test_all_forms_exchange_objects_and_calls_in_one_job(self) -> None:
        line = [word for form in FORMS for word in (":", program(form))][1:]
        self.assertEqual(
            sorted(output_of(BUILD / "bin/mpiexec", *line).splitlines()),
            ["passed on .NET 10", "passed on .NET 8", "passed on .NET 8"],
        )

    def test_each_form_spawns_with_no_mpi_installed(self) -> None:
        for form in FORMS:
            with self.subTest(form):
                self.assertEqual(output_of(program(form), "spawn"), "child 0, child 1\n")
                self.assertTrue((program(form).parent / "dunlin/bin/mpiexec").stat().st_mode & 0o001)

    def test_the_build_warns_of_what_cannot_travel(self) -> None:
        lines = (PROJECTS / "Warned/Warned.cs").read_text().splitlines()
        expected = {
            number: line.partition("; // ")[2] for number, line in enumerate(lines, 1) if "; // " in line
        }
        output = dotnet("build", "Warned", "library")
        found = {int(line): text for line, text in re.findall(r"\((\d+),\d+\): warning (.*)", output)}
        self.assertEqual(sorted(found), sorted(expected), output)
        for number, words in expected.items():
            self.assertIn(words, found[number])


if __name__ == "__main__":
    unittest.main()
