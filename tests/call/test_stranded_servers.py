# labels: call
"""A server's failure reaches every client while the others wait for it, and deadlock reports show it."""

import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

from launching import BUILD, LaunchTest

STRANDED = BUILD / "tests/call/programs/stranded"
ENDS_WELL = ("slow", "queue")
WAITING = "the other servers have not finished the call some seconds later, and may be waiting for this one"


class StrandedServers(LaunchTest):
    def run_job(self, how: str, failing_server: int) -> subprocess.CompletedProcess[str]:
        return self.launch("-n", "4", STRANDED, how, str(failing_server), status=0 if how in ENDS_WELL else 1)

    def expected_lines(self, how: str, server: int) -> list[str]:
        method = {"array": "spread", "post": "post", "queue": "post", "choice": "chosen"}.get(how, "step")
        place = f"server {server} in {'an earlier call of ' if method == 'post' else ''}solver.{method}"
        late = "the servers did not answer within 0.01 s"
        lines = []
        for client in ("client 0", "client 1"):
            lines.append(f"{client}, first call, cause 1: {place}: diverged")
            lines.append(f"{client}, first call, cause 10: {place}: {WAITING}")
            if how == "queue":
                lines.append(f"{client}, stop, cause 1: {place}: stalled")
            elif how not in ("slow", "retry", "stop"):
                lines.append(f"{client}, later call, cause 8: {client} in solver.step: {late}")
                lines.append(f"{client}, stop, cause 8: {client}: {late}")
        return lines

    def test_every_client_gets_the_failure_and_nothing_hangs(self) -> None:
        cases = [(how, server) for how in ("barrier", "array", "post", "choice", "slow") for server in (0, 1)]
        cases += [("retry", 0), ("stop", 1), ("queue", 1)]
        # The jobs sleep for most of their 5 to 11 s.
        with ThreadPoolExecutor(len(cases)) as pool:
            jobs = [pool.submit(self.run_job, *each) for each in cases]
        for (how, server), job in zip(cases, jobs, strict=True):
            with self.subTest(how=how, server=server):
                result = job.result()
                output = re.sub(r"\d+ s later", "some seconds later", result.stdout)
                self.assertCountEqual(output.splitlines(), self.expected_lines(how, server))
                if how not in ENDS_WELL:
                    self.assertIn(f"  rank {server + 2} failed as server {server} in solver.", result.stderr)

    def report(self, how: str) -> str:
        error = self.run_job(how, 1).stderr
        self.assertIn("deadlock: no rank can go on", error)
        return error

    def test_a_failure_that_is_held_for_a_later_call_is_shown(self) -> None:
        self.assertIn("failed as server 1 in solver.post: diverged", self.report("later"))

    def test_a_failure_that_the_clients_have_got_over_is_not_shown(self) -> None:
        self.assertNotIn("diverged", self.report("told"))
