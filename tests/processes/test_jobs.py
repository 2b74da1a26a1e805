"""Spawning and connecting, seen from outside the jobs."""

import os
import socket
import unittest

from launching import BUILD, LOCAL_SHELL, LOOPBACK, MPIEXEC, PATIENCE, SANITIZED, LaunchTest

TESTS = BUILD / "tests/processes"
SERVICE = str(TESTS / "programs/service")
INDEPENDENT = str(TESTS / "programs/independent")
FATE = str(TESTS / "programs/fate")


class Spawning(LaunchTest):
    def test_a_program_started_alone_spawns(self):
        self.command(TESTS / "spawned_jobs_talk_with_their_parents")

    def test_a_rank_of_a_plain_pmi_launcher_spawns(self):
        self.launch("-n", "2", "env", "-u", "DUNLIN_TICKET", TESTS / "spawned_jobs_talk_with_their_parents")

    def test_many_rounds_leak_nothing(self):
        rounds = ["30", "sanitized"] if SANITIZED else ["1000"]
        self.assertEqual(self.lines(TESTS / "programs/rounds", *rounds), ["steady"])

    def test_the_launcher_waits_for_children_that_outlive_their_parents(self):
        self.assertEqual(self.lines(FATE, "outlive"), ["still here"])

    def test_a_child_that_fails_ends_its_parents(self):
        self.assertIn("rank 0 of a spawned job exited", self.launch(FATE, "fail", status=9).stderr)
        # Either the launcher's signal ends this parent, or its own finding that it waits in vain.
        self.assertIn("rank 0 of a spawned job exited", self.command(FATE, "fail", status=None).stderr)

    def test_a_disconnected_child_fails_alone_and_sets_the_status(self):
        for place in ([], ["--remote-shell", LOCAL_SHELL, "-H", "a"]):
            for fate, status in (("exit", 9), ("abort", 9), ("kill", 137), ("grandchild", 9)):
                with self.subTest(place=place, fate=fate):
                    result = self.launch(*place, INDEPENDENT, fate, status=status, variables=LOOPBACK)
                    self.assertEqual(result.stdout, "still here\n")
                    self.assertIn("of a spawned job", result.stderr)

    def test_nor_does_it_end_a_parent_that_was_started_alone(self):
        result = self.command(INDEPENDENT, "exit")
        self.assertEqual(result.stdout, "still here\n")
        self.assertIn("rank 1 of a spawned job exited with status 9", result.stderr)

    def test_a_child_is_connected_while_any_communicator_links_it(self):
        self.assertEqual(self.launch(INDEPENDENT, "merged", status=9).stdout, "")

    def test_a_child_that_is_no_mpi_program_ends_its_parents(self):
        self.assertIn("without calling MPI_Init", self.launch(FATE, "leave", status=1).stderr)
        elsewhere = ["--remote-shell", LOCAL_SHELL, "-H", "a", FATE, "leave"]
        result = self.launch(*elsewhere, status=1, variables=LOOPBACK)
        self.assertIn("on host a exited without calling MPI_Init", result.stderr)

    def test_children_die_with_a_parent_that_was_started_alone(self):
        parent = self.start(FATE, "wait")
        child = int(self.read_line(parent))
        parent.kill()
        self.all_end([child])


class Connecting(LaunchTest):
    def serve(self, *words):
        self.names = {"DUNLIN_NAMES": str(self.here / "names")}
        server = self.start(*words, env={**os.environ, **self.names})
        return server, self.read_line(server)

    def call(self, *words, **variables):
        return self.command(*words, variables={**self.names, **variables}).stdout

    def test_separate_jobs_find_each_other_by_name(self):
        server, _ = self.serve(MPIEXEC, "-n", "2", SERVICE, "serve", "2")
        self.assertEqual(self.call(MPIEXEC, "-n", "3", SERVICE, "call"), "met 2\n")
        self.assertEqual(self.call(SERVICE, "call"), "met 2\n")
        self.assertEqual(server.communicate(timeout=PATIENCE)[0], b"met 3\nmet 1\n")
        self.assertEqual(server.returncode, 0)

    def test_a_name_dies_with_its_publisher(self):
        server, port = self.serve(SERVICE, "serve", "1")
        server.kill()
        server.wait()
        self.assertIn("no service", self.call(SERVICE, "call"))
        self.assertIn("not open", self.call(SERVICE, "call", port))
        self.assertTrue(self.serve(SERVICE, "serve", "1")[1].startswith("dunlin"))

    def test_a_wrong_secret_or_a_silent_caller_does_not_disturb_the_server(self):
        _, port = self.serve(SERVICE, "serve", "1")
        with socket.socket(socket.AF_UNIX) as silent:
            silent.connect("\0" + port.split(":")[0])
            wrong = port[:-1] + ("1" if port[-1] == "0" else "0")
            self.assertIn("refused", self.call(SERVICE, "call", wrong))
            self.assertEqual(self.call(SERVICE, "call", port), "met 1\n")

    @unittest.skipIf(os.geteuid() != 0, "only root can act as another user")
    def test_another_user_is_refused_even_with_the_secret(self):
        _, port = self.serve(SERVICE, "serve", "1")
        self.assertIn("another user", self.call(SERVICE, "call", port, AS_USER="65534"))
        self.assertEqual(self.call(SERVICE, "call", port), "met 1\n")

    def test_names_are_not_kept_where_others_can_read_them(self):
        self.names = {"DUNLIN_NAMES": str(self.here)}
        self.here.chmod(0o755)
        self.assertIn("other users have access", self.call(SERVICE, "call"))
