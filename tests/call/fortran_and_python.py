"""Calls from Fortran and from Python. Tests.cmake runs this module, except under a sanitizer."""

import re
import unittest
from pathlib import Path

from launching import BUILD, LaunchTest
from toolchains import CONDA_PYTHON, PROGRAMS, compile_fortran, find_python, needs_fortran, needs_python

EXAMPLES = Path(__file__).resolve().parents[2] / "examples/coupled"


@needs_fortran
class Fortran(LaunchTest):
    def test_the_module(self):
        program = compile_fortran(self, PROGRAMS / "expect.f90", PROGRAMS / "features.f90")
        self.assertEqual(self.lines("-n", "5", program), ["passed"] * 5)
        for mistake, complaint in {
            "unchecked": "server 1 in test.refuse: no luck",
            "stopped": "the proxy is not bound, or its client has stopped",
        }.items():
            with self.subTest(mistake):
                self.assertIn(complaint, self.launch("-n", "5", program, mistake, status=None).stderr)

    def test_only_a_target_can_be_lent(self):
        source = self.here / "careless.f90"
        source.write_text("use dunlin_calls\ntype(dunlin_proxy) p\nreal x(3)\ncall p%into(1, x)\nend\n")
        complaint = self.command(BUILD / "bin/mpifort", "-c", source, status=1).stderr
        self.assertIn("no matching specific binding", complaint)


class Python(LaunchTest):
    def passes(self, python):
        for program, ranks in ("features.py", 5), ("interruptions.py", 2):
            words = [python, "-B", "-W", "error", "-m", "mpi4py", PROGRAMS / program]
            self.assertEqual(self.lines("-n", str(ranks), *words), ["passed"] * ranks)

    @needs_python
    def test_the_package_on_the_systems_mpi4py(self):
        self.passes(find_python())

    @unittest.skipUnless(CONDA_PYTHON.exists(), "run .ci/install-peers")
    def test_the_package_on_an_mpi4py_for_mpich(self):
        self.passes(CONDA_PYTHON)

    @needs_python
    def test_dunlin_run_finds_the_package_and_keeps_the_users_path(self):
        (self.here / "own").mkdir()
        (self.here / "own/mine.py").write_text("")
        for launcher in "dunlin-run", "mpiexec":
            words = [BUILD / "bin" / launcher, find_python(), "-B", "-c", "import dunlin.call, mine"]
            self.command(*words, variables={"PYTHONPATH": "own"})

    def test_an_empty_path_does_not_become_the_current_folder(self):
        for launcher in "dunlin-run", "mpiexec":
            found = self.command(
                BUILD / "bin" / launcher, "printenv", "PYTHONPATH", variables={"PYTHONPATH": ""}
            )
            self.assertEqual(found.stdout, f"{BUILD.resolve()}/lib/dunlin/python\n")


def serial_climate():
    """The mean temperature and the cells of ice, every 30 steps."""
    sea = [[float(x - y) for x in range(48)] for y in range(24)]
    for step in range(1, 121):
        ice = sum(here < -2 for circle in sea for here in circle)
        old = [sea[0], *sea, sea[-1]]
        sea = []
        for y, (south, circle, north) in enumerate(zip(old, old[1:], old[2:])):
            sun, mean = 420 - 240 * ((2 * y + 1) / 24 - 1) ** 2, sum(circle) / 48
            sea.append([])
            for x, here in enumerate(circle):
                watts = sun * (0.4 if here < -2 else 0.7) - 204 - 2.2 * here + 3.8 * (mean - here)
                around = circle[x - 1] + circle[(x + 1) % 48] + south[x] + north[x]
                sea[-1].append(here + 0.002 * watts + 0.2 * (around - 4 * here))
        if step % 30 == 0:
            yield sum(map(sum, sea)) / (48 * 24), ice


@needs_fortran
@needs_python
class Example(LaunchTest):
    def test_the_climate_is_that_of_a_serial_loop(self):
        ocean, expected = compile_fortran(self, EXAMPLES / "ocean.f90"), list(serial_climate())
        atmosphere = [find_python(), "-B", EXAMPLES / "atmosphere.py"]
        for clients, servers in ("6", "4"), ("1", "5"):
            with self.subTest(clients=clients, servers=servers):
                output = self.launch("-n", clients, ocean, ":", "-n", servers, *atmosphere).stdout
                found = re.findall(r"the mean is (\S+) C, and (\d+) cells", output)
                self.assertEqual([int(ice) for _, ice in found], [ice for _, ice in expected])
                for (mean, _), (expected_mean, _) in zip(found, expected):
                    self.assertAlmostEqual(float(mean), expected_mean, places=5)
