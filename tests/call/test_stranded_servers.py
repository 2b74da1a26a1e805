# labels: call
"""A server's failure reaches every client while the others wait for it, and deadlock reports show it."""

import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

from launching import BUILD, LaunchTest

STRANDED = BUILD / "tests/call/programs/stranded"
WAITING = "the other servers have not finished the call some seconds later, and may be waiting for this one"


class StrandedServers(LaunchTest):
    def run_job(self, how: str, failing_server: int) -> subprocess.CompletedProcess[str]:
        return self.launch("-n", "4", STRANDED, how, str(failing_server), status=0 if how == "slow" else 1)

    def expected_lines(self, how: str, server: int) -> list[str]:
        method = {"array": "spread", "post": "post", "choice": "chosen"}.get(how, "step")
        failure = f"server {server} in solver.{method}: diverged"
        place = f"server {server} in {'an earlier call of ' if how == 'post' else ''}solver.{method}"
        lines = [f"client {client}, first call, cause 1: {place}: diverged" for client in (0, 1)]
        lines += [f"client {client}, first call, cause 10: {place}: {WAITING}" for client in (0, 1)]
        if how == "slow":
            return lines
        still = f"the servers have still not finished the call that failed at {failure}"
        late = "the servers did not answer within 0.01 s"
        return [
            *lines,
            f"client 0, later call, cause 10: client 0 in solver.step: {still}",
            f"client 1, later call, cause 8: client 1 in solver.step: {late}",
            f"client 0, stop, cause 8: client 0: {late}",
            f"client 1, stop, cause 10: client 1: {still}",
        ]

    def test_every_client_gets_the_failure_and_nothing_hangs(self) -> None:
        cases = [(how, server) for how in ("barrier", "array", "post", "choice", "slow") for server in (0, 1)]
        # The jobs sleep for most of their 10 s.
        with ThreadPoolExecutor(len(cases)) as pool:
            jobs = [pool.submit(self.run_job, *each) for each in cases]
        for (how, server), job in zip(cases, jobs, strict=True):
            with self.subTest(how=how, server=server):
                result = job.result()
                output = re.sub(r"\d+ s later", "some seconds later", result.stdout)
                self.assertCountEqual(output.splitlines(), self.expected_lines(how, server))
                if how in ("barrier", "array", "post"):
                    self.assertIn(f"  rank {server + 2} failed as server {server} in solver.", result.stderr)

    def report(self, how: str) -> str:
        error = self.run_job(how, 1).stderr
        self.assertIn("deadlock: no rank can go on", error)
        return error

    def test_a_failure_that_is_held_for_a_later_call_is_shown(self) -> None:
        self.assertIn("failed as server 1 in solver.post: diverged", self.report("later"))

    def test_a_failure_that_the_clients_have_got_over_is_not_shown(self) -> None:
        self.assertNotIn("diverged", self.report("told"))
