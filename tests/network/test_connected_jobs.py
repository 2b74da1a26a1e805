"""Jobs that were started separately, and meet through the network."""

import os
import unittest

from launching import BUILD, FAR, LOCAL_SHELL, LOOPBACK, MPIEXEC, PATIENCE, SANITIZED, LaunchTest

SERVICE = str(BUILD / "tests/processes/programs/service")
VISIT = str(BUILD / "tests/network/programs/visit")
RETRY = str(BUILD / "tests/network/programs/retry")
# Only for a server that must notice a death. Any other job would just be less able to outlast a stall.
IMPATIENT = {**FAR, "DUNLIN_LINK_SECONDS": "3"}
os.environ.update(LOOPBACK)


@unittest.skipUnless((BUILD / "tests/network/libfabric/stranger").exists(), "install libfabric-dev")
class ConnectedJobs(LaunchTest):
    def serve(self, *words, **variables):
        server = self.start(*words, env={**os.environ, "HOME": str(self.here), **variables})
        return server, self.read_line(server)

    def test_a_job_on_one_machine_can_open_its_port_to_others(self):
        names = {"DUNLIN_NAMES": str(self.here / "names")}
        server, port = self.serve(
            MPIEXEC, "-n", "2", SERVICE, "serve", "2", DUNLIN_NETWORK_PORTS="1", **names
        )
        self.assertLess(len(port), 256)
        self.assertEqual(self.launch("-n", "3", SERVICE, "call", port, variables=FAR).stdout, "met 2\n")
        self.assertEqual(self.command(SERVICE, "call", variables=names).stdout, "met 2\n")
        self.assertEqual(server.communicate(timeout=PATIENCE)[0], b"met 3\nmet 1\n")
        self.assertEqual(server.returncode, 0)

    def test_a_call_in_vain_does_not_move_a_known_peer(self):
        server, port = self.serve(MPIEXEC, "--remote-shell", LOCAL_SHELL, "--host", "a:2,b", RETRY)
        self.command(RETRY, port, variables=FAR)
        self.assertEqual(server.wait(PATIENCE), 0)

    def test_a_port_on_the_network_is_published_at_home(self):
        _, port = self.serve(VISIT, "host", self.here.name, **FAR)
        self.assertEqual([file.read_text() for file in (self.here / ".dunlin-names").iterdir()], [port])
        here = {**FAR, "DUNLIN_NAMES": str(self.here / "empty")}
        self.assertIn("no service", self.command(SERVICE, "call", variables=here).stdout)

    def test_the_death_of_one_job_ends_the_other(self):
        server, port = self.serve(VISIT, "host", self.here.name, **IMPATIENT)
        server.stdin.write(b"\n")
        self.command(VISIT, "die", port, variables=FAR, status=-9)
        complaint = server.communicate(timeout=PATIENCE)[1].decode()
        self.assertIn(f"rank 0 of a connected job on host {os.uname().nodename}", complaint)
        self.assertEqual(server.returncode, 1)

    @unittest.skipIf(SANITIZED, "slow, and sanitizers keep what is freed")
    def test_callers_that_have_died_or_left_are_forgotten(self):
        server, port = self.serve(VISIT, "host", self.here.name, **IMPATIENT)
        self.command(VISIT, "knock", port, variables=FAR, status=-14)
        server.stdin.write(b"\n")
        for _ in range(2):
            self.command(VISIT, "leave", port, variables=FAR)
            self.assertEqual(self.read_line(server), "no peers")
