"""What a job asks of the machine, and what it leaves alone."""

import os
import re
import subprocess
import unittest
from pathlib import Path

from launching import BUILD, MPIEXEC, RANK, SANITIZED, LaunchTest

PRIVATE = ["unshare", "--map-root-user", "--mount", "--net", "--uts"]


class Footprint(LaunchTest):
    @unittest.skipIf(SANITIZED, "the sanitizers have handlers of their own")
    def test_a_rank_has_no_signal_handler(self):
        rank = self.read_line(self.start(MPIEXEC, RANK, "pid", "pause"))
        self.assertRegex(Path(f"/proc/{rank}/status").read_text(), r"SigCgt:\s+0+\n")

    def test_the_library_cannot_resolve_a_name(self):
        imports = re.findall(
            rb"getaddrinfo|gethostbyname|getifaddrs", (BUILD / "lib/libdunlin.so").read_bytes()
        )
        self.assertEqual(imports, [])


class Container(LaunchTest):
    """Each test runs in namespaces of its own."""

    def contained(self, script):
        if subprocess.run([*PRIVATE, "true"], capture_output=True).returncode != 0:
            self.skipTest("namespaces are not allowed here")
        return sorted(self.command(*PRIVATE, "sh", "-ec", script).stdout.splitlines())

    def test_no_network_no_host_name_and_no_room_in_dev_shm(self):
        prepare = "hostname nameless; mount -t tmpfs -o size=4k tmpfs /dev/shm"
        self.assertEqual(self.contained(f"{prepare}; {MPIEXEC} -n 2 {RANK} hello"), ["0 of 2", "1 of 2"])

    @unittest.skipIf(len(os.sched_getaffinity(0)) < 2, "needs two processors")
    def test_cores_are_counted_from_the_mask_and_the_quota(self):
        script = f"""
            roster='$(find /proc/$$/fd -lname "*dunlin-node-map*")'
            cores() {{ {MPIEXEC} "$@" sh -c "od -A n -j 28 -N 4 -t d4 $roster" | tr -d ' '; }}
            mount -t tmpfs tmpfs /sys/fs/cgroup; mkdir /sys/fs/cgroup/cpu; cd /sys/fs/cgroup
            echo "mask $(cores --cpu-set {min(os.sched_getaffinity(0))})"
            echo 100000 > cpu/cpu.cfs_period_us
            for quota in 50000 150000; do
                echo "$quota 100000" > cpu.max; echo $quota > cpu/cpu.cfs_quota_us
                echo "$quota $(cores)"
            done"""
        self.assertEqual(self.contained(script), ["150000 2", "50000 1", "mask 1"])
