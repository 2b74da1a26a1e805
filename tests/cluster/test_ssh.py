"""Jobs on three hosts, started through sshd."""

# labels: cluster

import os

from cluster import NETWORKS, TRAFFIC, ClusterTest
from growth import measure
from launching import MPIEXEC, PATIENCE, RANK

SIX = "n1 n1 n2 n2 n3 n3"


class ThroughSsh(ClusterTest):
    def received(self, networks):
        return [sum(host.received(network) for network in networks) for host in self.cluster.hosts]

    def test_data_crosses_the_links_despite_a_container_bridge(self):
        (self.here / "hosts").write_text("n1:2\nn2 slots=2\nn3 slots=2\n")
        before = self.received(NETWORKS)
        self.expect_ranks(self.launch("--hostfile", "hosts", TRAFFIC, "8").stdout, SIX)
        for first, second in zip(before, self.received(NETWORKS)):
            self.assertGreater(second - first, 8 << 20)
            self.assertLess(second - first, 12 << 20, "ranks on one host should use shared memory")
        self.nothing_is_left()

    def test_start_up_takes_nine_frames_a_host(self):
        self.assertEqual(measure(self.cluster, 3, "barrier").frames, {"login": 27, "n1": 9, "n2": 9, "n3": 9})

    def test_the_interface_can_be_chosen(self):
        before = self.received(["fast0"])
        result = self.launch("--host", "login,n1,n2,n3", TRAFFIC, "4", variables={"FI_TCP_IFACE": "fast0"})
        self.expect_ranks(result.stdout, "login n1 n2 n3")
        for first, second in zip(before, self.received(["fast0"])):
            self.assertGreater(second - first, 4 << 20)

    def test_the_launcher_opens_no_port(self):
        job = self.start(MPIEXEC, "--host", "login,n1", "sh", "-c", "echo up; exec cat")
        self.assertEqual([self.read_line(job), self.read_line(job)], ["up", "up"])
        listeners = "ss --no-header --listening --tcp --udp --numeric"
        self.assertEqual(self.cluster.login.run(listeners), "")
        self.assertEqual(self.cluster.hosts[0].run(listeners).split()[4::6], ["10.77.0.1:22"])
        self.assertEqual(job.communicate(timeout=PATIENCE), (b"", b""))

    def test_input_output_and_status_despite_a_chatty_login(self):
        chatter = self.cluster.folder / ".bashrc"
        chatter.write_text("echo Welcome; printf 'You have mail'; echo quota >&2\n")
        self.addCleanup(chatter.unlink)
        data = os.urandom(1 << 20)
        words = ["--host", "n2", "sh", "-c", "cat; echo done >&2; exit 5"]
        result = self.launch(*words, input=data, text=False, status=5)
        self.assertEqual(result.stdout, data)
        self.assertEqual(result.stderr, b"done\nmpiexec: rank 0 on host n2 exited with status 5\n")

    def test_a_refused_login_is_explained(self):
        result = self.launch("--host", "n1,stranger@n2", RANK, "pause", status=1)
        self.assertRegex(result.stderr, "on host stranger@n2: cannot start rank 1: .*Permission denied")
        self.nothing_is_left()

    def test_spawning_fills_free_slots(self):
        result = self.launch("--host", "n1:2,n2:1,n3:2", "-n", "3", TRAFFIC, "spawn", "2", "")
        self.expect_ranks(result.stdout, "n1 n1 n2")
        self.expect_ranks(result.stdout, "n3 n3", "child ")

    def test_a_program_that_runs_alone_spawns_on_named_hosts(self):
        self.expect_ranks(self.command(TRAFFIC, "spawn", "2", "n1,n2").stdout, "n1 n2", "child ")
        self.nothing_is_left()

    def test_a_failed_spawn_leaves_its_parents_running(self):
        result = self.launch("--host", "n1", TRAFFIC, "spawn", "2", "n2,absent")
        self.assertEqual(result.stdout, "0 of 1 on n1\n")
        self.assertIn("on host absent: cannot start rank 1", result.stderr)
        self.nothing_is_left()
