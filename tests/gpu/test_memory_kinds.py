"""MPI claims to take CUDA's memory only where there is a driver."""

import sys

from drivers import DRIVER, PROGRAMS
from launching import LaunchTest

RESTRICTED = {"cuda:device", "cuda:managed", "cuda:host"}


class MemoryKinds(LaunchTest):
    def ask(self, variables, *options):
        request = ",".join(sorted(RESTRICTED | {"cuda:texture", "rocm"}))
        lines = self.lines("-n", "1", *options, PROGRAMS / "kinds", request, variables=variables)
        return {name: set(value.split(",")) for name, value in (line.split("=") for line in lines)}

    def test_with_a_driver_cuda_is_listed(self):
        answers = self.ask(DRIVER)
        self.assertEqual(answers["query"], {"1"})
        self.assertEqual(answers["world"], {"mpi", "system", "cuda"})
        self.assertEqual(answers["window"], answers["world"])
        self.assertEqual(answers["session"] - answers["world"], RESTRICTED)

    def test_mpiexec_asks_for_the_world(self):
        answers = self.ask(DRIVER, "-memory-alloc-kinds", "cuda:device,rocm:device")
        self.assertEqual(answers["environment"], {"mpi", "system", "cuda", "cuda:device"})
        self.assertEqual(answers["world"], answers["environment"])

    def test_without_a_driver_it_is_not(self):
        probe = "import ctypes\ntry: ctypes.CDLL('libcuda.so.1')\nexcept OSError: print('none')"
        if not self.command(sys.executable, "-c", probe).stdout:
            self.skipTest("this machine has a driver")
        host = {"mpi", "system"}
        objects = ["world", "environment", "window", "session"]
        self.assertEqual(self.ask({}), {"query": {"0"}} | dict.fromkeys(objects, host))
