"""All ranks of a machine know alike which socket, NUMA domain and L3 cache each of them is bound to."""

import os
import subprocess
import unittest

from launching import BUILD, MPIEXEC, PEERS
from pretended_hosts import MACHINE, HostsTest

LOCALITY = str(BUILD / "tests/launcher/programs/locality")
PRIVATE = ["unshare", "--map-root-user", "--mount"]
CPUS = sorted(os.sched_getaffinity(0))[:2]


class Pretended(HostsTest):
    def localities(self, words, machine):
        return set(self.lines(*words.split(), LOCALITY, variables={"DUNLIN_TEST_TOPOLOGY": machine}))

    def test_localities_follow_the_binding(self):
        for words, expected in (
            ("-n 1", "-1/-1/-1"),
            ("-n 2", "0/0/-1 8/8/-1"),
            ("-n 3", "0/0/0 0/0/4 8/8/-1"),
            ("-n 2 --bind-to none", "-1/-1/-1 -1/-1/-1"),
            ("-n 3 --map-by socket --rank-by socket --bind-to core", "0/0/0 8/8/8 0/0/0"),
        ):
            with self.subTest(words):
                self.assertEqual(self.localities(words, MACHINE), {f"{expected} roomy"})

    def test_parts_may_differ_in_size(self):
        expected = "0/0/0 0/0/0 0/0/2 3/3/3 3/3/3 roomy"
        self.assertEqual(self.localities("-n 5", "socket:2 l3:2,1 core:2,1"), {expected})

    def test_unbound_ranks_lie_within_what_the_machine_has_only_one_of(self):
        self.assertEqual(self.localities("-n 3", "l3:2"), {"0/0/-1 0/0/-1 0/0/-1 oversubscribed"})

    def test_each_host_has_its_own(self):
        expected = {"0/0/-1 8/8/-1 roomy", "0/0/0 0/0/4 8/8/-1 roomy"}
        self.assertEqual(self.localities("-H a:2,b:3", MACHINE), expected)

    def test_a_garbled_description_is_refused(self):
        for machine in ("moon:2", "core:2 socket:2", "socket:0", "socket:2 l3:1,", "socket:99 core:99"):
            result = self.launch("-n", "2", "true", status=1, variables={"DUNLIN_TEST_TOPOLOGY": machine})
            self.assertIn("must be such as", result.stderr)


@unittest.skipIf(len(CPUS) < 2, "needs two processors")
class Kernel(HostsTest):
    """A folder of the test's takes the place of the kernel's description, in a namespace of its own."""

    def describe(self, **lists):
        """Each keyword gives the members of a part, for each of the two processors."""
        paths = {
            "socket": "topology/core_siblings_list",
            "numa": "node7/cpulist",
            "l3": "cache/index3/shared_cpu_list",
        }
        for kind, members in lists.items():
            for cpu, listed in zip(CPUS, members):
                file = self.here / f"cpu{cpu}" / paths[kind]
                file.parent.mkdir(parents=True)
                file.write_text(",".join(map(str, listed)) + "\n")

    def localities(self, *words):
        if subprocess.run([*PRIVATE, "true"], capture_output=True).returncode != 0:
            self.skipTest("namespaces are not allowed here")
        script = f'mount --bind . /sys/devices/system/cpu; exec taskset -c {CPUS[0]},{CPUS[1]} "$@"'
        lines = self.command(*PRIVATE, "sh", "-ec", script, "sh", *words).stdout.splitlines()
        return {line.rpartition(" ")[0] for line in lines}

    def test_mpiexec_reads_it(self):
        one, other = CPUS
        self.describe(socket=([one, other, 4000], [one, other, 4000]), numa=([one, 4000], [other]))
        expected = f"{one}/{one}/-1 {one}/{other}/-1"
        self.assertEqual(self.localities(MPIEXEC, "-n", "2", LOCALITY), {expected})

    def test_under_another_launcher_each_rank_reads_its_own(self):
        hydra = PEERS / "mpich/bin/mpiexec.hydra"
        if not hydra.exists():
            self.skipTest("run .ci/install-peers")
        one, other = CPUS
        self.describe(socket=(CPUS, CPUS), numa=([one], [other]), l3=([one], [other]))
        programs = f"-n 1 taskset -c {other} {LOCALITY} : -n 1 {LOCALITY} : -n 1 taskset -c {one} {LOCALITY}"
        expected = f"{one}/{other}/{other} {one}/-1/-1 {one}/{one}/{one}"
        self.assertEqual(self.localities(hydra, *programs.split()), {expected})
