"""Ranks, hosts and links that fail while three hosts exchange data."""

# labels: cluster

import json
import signal
import time

from cluster import TRAFFIC, ClusterTest
from launching import PATIENCE

SIX = "n1 n1 n2 n2 n3 n3"
IMPATIENT = ["-x", "DUNLIN_LINK_SECONDS=4"]


class Faults(ClusterTest):
    def setUp(self):
        super().setUp()
        self.victim = self.cluster.hosts[1]

    def expect_failure(self, job, status, pattern):
        errors = job.communicate(timeout=PATIENCE)[1].decode()
        self.assertRegex(errors, pattern)
        self.assertIn(job.returncode, status)

    def expect_success(self, job):
        (self.here / "stop").touch()
        output, errors = job.communicate(timeout=PATIENCE)
        self.assertEqual((job.returncode, errors), (0, b""))
        self.expect_ranks(output.decode(), SIX)

    def cut(self, *networks):
        self.cluster.set_links(self.victim, "down", *networks)
        self.addCleanup(self.mend)

    def mend(self):
        self.cluster.set_links(self.victim, "up")
        for host in [self.cluster.login, *self.cluster.hosts]:
            host.run("ip neighbour flush all")

    def signal_oldest(self, host, name, which):
        """The host's processes are all this test's own."""
        host.run(f"kill -{which} $(pgrep --oldest --exact {name})")

    def test_a_killed_rank(self):
        job = self.start_traffic()
        self.signal_oldest(self.victim, "traffic", "KILL")
        self.expect_failure(job, [137], "rank 2 on host n2 was killed by signal 9")
        self.nothing_is_left()

    def test_a_killed_launcher(self):
        self.start_traffic()
        self.signal_oldest(self.cluster.login, "mpiexec", "KILL")
        self.nothing_is_left()

    def test_a_killed_host(self):
        job = self.start_traffic(*IMPATIENT)
        self.cluster.set_links(self.victim, "down")
        self.victim.close()
        self.addCleanup(self.replace_victim)
        self.expect_failure(job, range(1, 128), "host n2, with ranks 2-3|rank [23] on host n2")
        self.nothing_is_left([self.cluster.login, *self.cluster.hosts[::2]])

    def replace_victim(self):
        self.cluster.login.run("for port in n2-eth0 n2-fast0; do ip link delete $port 2>&1 || true; done")
        self.victim = self.cluster.hosts[1] = self.cluster.add_host(2)
        self.mend()

    def test_a_link_that_stays_cut(self):
        job = self.start_traffic(*IMPATIENT)
        self.cut()
        self.expect_failure(job, range(1, 128), "host n2, with ranks 2-3|rank [23] on host n2")
        self.nothing_is_left()

    def test_a_cut_of_the_launchers_link_only(self):
        job = self.start_traffic(*IMPATIENT, "-x", "FI_TCP_IFACE=fast0")
        self.cut(["eth0"])
        self.expect_failure(job, [1], "lost host n2, with ranks 2-3: it has not answered")
        self.nothing_is_left()

    def test_a_cut_of_the_data_link_only(self):
        job = self.start_traffic(*IMPATIENT, "-x", "FI_TCP_IFACE=fast0")
        self.cut(["fast0"])
        self.expect_failure(job, range(1, 128), r"rank [23] on host n2|from host n2 to rank \d")
        self.nothing_is_left()

    def test_hosts_that_share_no_network(self):
        words = [*IMPATIENT, "-x", "FI_TCP_IFACE=docker0", "--host", "n1,n2", TRAFFIC, "1"]
        errors = self.launch(*words, status=None).stderr
        self.assertRegex(errors, r"cannot reach rank \d on host n\d: tried 172.17.0.1")
        self.nothing_is_left()

    def test_a_suspended_job_outlasts_the_link_time(self):
        job = self.start_traffic(*IMPATIENT)
        self.signal_oldest(self.cluster.login, "mpiexec", "TSTP")
        self.eventually(lambda: self.victim.run("ps -o state= -C traffic") == "T\nT\n", "the ranks run on")
        time.sleep(4)
        job.send_signal(signal.SIGCONT)  # nsenter has stopped with its child, and passes this on
        self.expect_success(job)

    def test_a_link_that_is_down_for_five_seconds(self):
        job = self.start_traffic()
        self.cut()
        time.sleep(5)
        self.cluster.set_links(self.victim, "up")
        self.expect_success(job)

    def test_one_packet_in_a_hundred_is_lost(self):
        # Not every kernel has netem. This filter loads a random number, and drops the packet if it is small.
        program = f"4,32 0 0 {0xFFFFF038},53 1 0 {2**32 // 100},6 0 0 2,6 0 0 0"
        for network in ("eth0", "fast0"):
            self.victim.run(f"tc qdisc add dev {network} clsact")
            self.addCleanup(self.victim.run, f"tc qdisc delete dev {network} clsact")
            for direction in ("ingress", "egress"):
                self.victim.run(f"tc filter add dev {network} {direction} bpf da bytecode '{program}'")

        def dropped():
            queues = json.loads(self.victim.run("tc -json -stats qdisc show"))
            return sum(queue["drops"] for queue in queues if queue["kind"] == "clsact")

        job = self.start_traffic()
        self.eventually(lambda: dropped() >= 30, "too few packets are lost")
        self.expect_success(job)
