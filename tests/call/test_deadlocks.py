# labels: call
"""A deadlock report shows the failure of a server that no client has been told of."""

from launching import BUILD, LaunchTest

STRANDED = BUILD / "tests/call/programs/stranded"


class Deadlocks(LaunchTest):
    def report(self, how, failing_server):
        error = self.launch("-n", "3", STRANDED, how, str(failing_server), status=1).stderr
        self.assertIn("deadlock: no rank can go on", error)
        return error

    def test_a_failure_that_strands_the_other_servers_is_shown(self):
        for server in 0, 1:
            with self.subTest(server=server):
                expected = f"  rank {server + 1} failed as server {server} in solver.step: diverged\n"
                self.assertIn(expected, self.report("barrier", server))

    def test_a_failure_that_is_held_for_a_later_call_is_shown(self):
        self.assertIn("failed as server 1 in solver.post: diverged", self.report("later", 1))

    def test_a_failure_that_the_clients_have_got_over_is_not_shown(self):
        self.assertNotIn("diverged", self.report("told", 1))
