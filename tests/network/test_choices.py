"""Which provider and which cards a rank takes, among those that a stand-in for libfabric offers."""

import os
import subprocess
import unittest

from launching import BUILD, FAR, LOCAL_SHELL, MPIEXEC, SANITIZED, LaunchTest

EXCHANGE = str(BUILD / "tests/network/programs/exchange")
STAND_IN = BUILD / "tests/network/libfabric/disguise"
CPUS = sorted(os.sched_getaffinity(0))
OWN_MOUNTS = ["unshare", "--map-root-user", "--mount"]
TWO_MACHINES = ["--host", "a,b", "--remote-shell", LOCAL_SHELL, "--bind-to", "none"]


def offering(names):
    return {**FAR, "LD_LIBRARY_PATH": str(STAND_IN), "DISGUISE": names, "FI_LOG_LEVEL": "warn"}


def choices(result):
    """What each rank says that it has taken, in the order of the ranks."""
    return [
        line.partition(", provider ")[2]
        for line in sorted(result.stderr.splitlines())
        if ", provider " in line
    ]


@unittest.skipUnless((STAND_IN / "libfabric.so.1").exists(), "install libfabric-dev")
@unittest.skipIf(SANITIZED, "the stand-in leaks")
class Choices(LaunchTest):
    def test_a_provider_that_cannot_start_gives_way_to_the_next(self):
        result = self.launch("-n", "2", EXCHANGE, variables=offering("giant card0"))
        self.assertIn("giant has an address of 1024 bytes, and only 384 fit; trying cards", result.stderr)
        self.assertEqual(choices(result), ["cards on card0"] * 2)

    def test_the_last_providers_failure_is_the_error(self):
        result = self.launch("-n", "2", EXCHANGE, variables=offering("giant"), status=16)
        self.assertIn("giant has an address of 1024 bytes", result.stderr)

    def test_long_addresses_and_long_keys_are_no_obstacle(self):
        result = self.launch("-n", "2", EXCHANGE, variables=offering("ucx card0"))
        self.assertEqual(choices(result), ["ucx on ucx"] * 2)

    def test_nobody_sleeps_on_a_descriptor_that_need_not_wake_it(self):
        result = self.launch("-n", "2", EXCHANGE, variables=offering("deaf"))
        self.assertEqual(choices(result), ["deaf on deaf"] * 2)

    def test_ranks_take_the_cards_in_turn_and_those_left_over(self):
        result = self.launch(
            "--bind-to", "none", "-n", "2", EXCHANGE, variables=offering("card0 card1 card2")
        )
        self.assertEqual(choices(result), ["cards on card0 and card2", "cards on card1"])

    def test_long_messages_travel_on_two_cards(self):
        both_have_read = "test -e read-on-card0 -a -e read-on-card1"
        result = self.launch(*TWO_MACHINES, EXCHANGE, both_have_read, variables=offering("card0 card1"))
        self.assertEqual(choices(result), ["cards on card0 and card1"] * 2)

    @unittest.skipIf(len(CPUS) < 2, "needs two processors")
    def test_each_rank_takes_the_nearest_card(self):
        cover = "mount -t tmpfs none /sys/bus && mkdir -p /sys/bus/pci/devices && cd /sys/bus/pci/devices"
        if subprocess.run([*OWN_MOUNTS, "sh", "-c", cover], capture_output=True).returncode != 0:
            self.skipTest("needs a mount namespace")
        script = f"""
            ({cover} && mkdir dddd:00:00.0 dddd:01:00.0 &&
             echo {CPUS[1]} >dddd:00:00.0/local_cpulist && echo {CPUS[0]} >dddd:01:00.0/local_cpulist)
            {MPIEXEC} --bind-to none -n 1 taskset -c {CPUS[0]} {EXCHANGE} \
                : -n 1 taskset -c {CPUS[1]} {EXCHANGE}"""
        result = self.command(*OWN_MOUNTS, "sh", "-ec", script, variables=offering("card0 card1"))
        self.assertEqual(choices(result), ["cards on card1", "cards on card0"])
