"""Every kind of work is done without privileges, in a tight container, and under valgrind and gdb."""

import os
import shutil
import unittest
from pathlib import Path

from launching import BUILD, MPIEXEC, SANITIZED, LaunchTest
from working import FABRIC, NEAR, OWN_MOUNTS, WORK, WORKER, is_allowed

STEPS = ["init", *WORK, "reuse", "finalize"]
NOBODY = 65534


def needs(tool):
    return unittest.skipUnless(shutil.which(tool), f"there is no {tool} (apt install {tool})")


def own_cpu_cgroup():
    groups = dict(line.split(":", 2)[1:] for line in Path("/proc/self/cgroup").read_text().splitlines())
    for controllers, group in groups.items():
        if "cpu" in controllers.split(","):
            return Path("/sys/fs/cgroup/cpu" + group)
    return Path("/sys/fs/cgroup" + groups.get("", "/"))


@unittest.skipIf(SANITIZED, "the sanitizers make demands of their own")
class Surroundings(LaunchTest):
    def work_quietly(self, *words, **keywords):
        self.assertEqual(self.command(*words, *STEPS, **keywords).stderr, "")

    def test_an_ordinary_user(self):
        # That user may not be able to reach the build.
        for file in (MPIEXEC, WORKER, BUILD / "lib/libdunlin.so", BUILD / "lib/libmpi_abi.so.1"):
            Path(shutil.copy(file, self.here)).chmod(0o755)
        self.here.chmod(0o777)
        user = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
        variables = {"LD_LIBRARY_PATH": str(self.here), "HOME": "/nonexistent"}
        for way in (NEAR, FABRIC):
            self.work_quietly("./mpiexec", *way, "-n", "3", "./worker", variables=variables, **user)

    def test_copies_between_processes_are_denied_from_the_start(self):
        self.work_quietly(MPIEXEC, "-n", "3", WORKER, "seccomp")

    def test_each_rank_has_a_pid_namespace_of_its_own(self):
        # So each has the same pid, and with it the same addresses.
        apart = ["unshare", "--pid", "--fork", "setarch", "--addr-no-randomize"]
        if not is_allowed(*apart):
            self.skipTest("namespaces are not allowed here")
        self.assertEqual(self.launch("-n", "2", *apart, WORKER, "init", "reuse", "finalize").stderr, "")

    def test_there_is_no_dev_shm(self):
        script = 'mount --rbind /dev old; mount -t tmpfs tmpfs /dev; ln -s "$PWD/old/null" /dev; exec "$@"'
        bare = [*OWN_MOUNTS, "sh", "-ec", script, "sh"]
        if not is_allowed(*OWN_MOUNTS):
            self.skipTest("namespaces are not allowed here")
        (self.here / "old").mkdir()
        self.command(*bare, "test", "!", "-e", "/dev/shm")
        self.work_quietly(*bare, MPIEXEC, "-n", "3", WORKER)

    def test_a_cgroup_has_half_a_core(self):
        group = own_cpu_cgroup() / f"dunlin-test-{os.getpid()}"
        try:
            group.mkdir()
        except OSError as error:
            self.skipTest(f"no cgroup can be made here: {error}")
        self.addCleanup(group.rmdir)
        self.addCleanup(
            self.eventually, lambda: not (group / "cgroup.procs").read_text(), "a process lives on"
        )
        quotas = [file for file in (group / "cpu.max", group / "cpu.cfs_quota_us") if file.exists()]
        if not quotas:
            self.skipTest("a new cgroup gets no control of processor time here")
        quotas[0].write_text("50000")
        join = ["sh", "-ec", f'echo $$ > {group}/cgroup.procs; exec "$@"', "sh"]
        self.work_quietly(*join, MPIEXEC, "-n", "3", WORKER)

    @needs("valgrind")
    def test_valgrind_has_nothing_to_say(self):
        valgrind = ["valgrind", "-q", "--leak-check=full", "--error-exitcode=9"]
        self.work_quietly(MPIEXEC, "-n", "2", *valgrind, WORKER)

    @needs("gdb")
    def test_a_rank_stops_in_gdb_and_goes_on(self):
        orders = ["set breakpoint pending on", "break PMPI_Comm_split", "run", "backtrace", "continue"]
        gdb = [
            "gdb",
            "-nx",
            "-batch",
            "-return-child-result",
            *(f"-ex={order}" for order in orders),
            "--args",
        ]
        result = self.launch(WORKER, *STEPS, ":", *gdb, WORKER, *STEPS)
        self.assertRegex(result.stdout, r"#0 .*MPI_Comm_split")
        self.assertRegex(result.stdout, r"#\d .* main ")
        self.assertIn("exited normally", result.stdout)
