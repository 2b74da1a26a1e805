"""Exit statuses, signals, and that no rank outlives its job."""

import os
import signal
import sys

from launching import MPIEXEC, PATIENCE, RANK, LaunchTest, state_of


class Failures(LaunchTest):
    def check(self, steps, status, message):
        result = self.launch("-n", "3", RANK, "barrier", *steps.split(), "pause", status=status)
        self.assertIn(message, result.stderr)

    def test_an_exit_status_is_passed_on(self):
        self.check("1/exit=7", 7, "rank 1 exited with status 7")

    def test_a_signal_gives_128_and_its_number(self):
        self.check("2/raise=9", 137, "rank 2 was killed by signal 9")

    def test_an_abort_gives_its_code(self):
        self.check("1/abort=5", 5, "rank 1 aborted")
        self.check("1/abort=0", 0, "rank 1 aborted")
        self.check("1/abort=256", 1, "rank 1 aborted")
        self.command(RANK, "abort=5", status=5)

    def test_leaving_without_finalizing_names_the_rank(self):
        self.check("2/exit=0", 1, "rank 2 exited without calling MPI_Finalize")

    def test_leaving_without_joining_names_the_rank(self):
        result = self.launch(RANK, "barrier", ":", "true", status=1)
        self.assertIn("rank 1 exited without calling MPI_Init", result.stderr)

    def test_waiting_for_a_rank_that_has_finalized_ends_the_job(self):
        jobs = [
            (self.start(MPIEXEC, "-n", "3", RANK, "1/finalize", f"1/exit={code}", wait), code or 1)
            for code, wait in ((0, "receive=1"), (0, "barrier"), (5, "receive=1"))
        ]
        for job, status in jobs:
            self.assertIn(b"rank 1 has finalized and exited", job.communicate(timeout=PATIENCE)[1])
            self.assertEqual(job.returncode, status)

    def test_waiting_for_a_slow_rank_does_not(self):
        self.launch("-n", "3", RANK, "2/finalize", "1/system=sleep 1", "1/send=0", "0/receive=1")

    def test_a_session_after_finalize_counts(self):
        self.launch(RANK, "finalize", "session=closed")
        self.launch(RANK, "finalize", "session=open", "exit=0", status=1)

    def test_a_failure_after_finalizing_lets_the_others_finish(self):
        words = ["finalize", "0/exit=3", "system=sleep 0.3", "print=done"]
        self.assertEqual(self.lines("-n", "2", RANK, *words, status=3), ["done"])

    def test_the_first_failure_decides(self):
        second = 'read pid < pipe; while kill -0 "$pid" 2> /dev/null; do :; done; exit 4'
        self.command("mkfifo", "pipe")
        for _ in range(10):
            self.launch("sh", "-c", second, ":", "sh", "-c", "echo $$ > pipe; exit 3", status=3)

    def test_a_killed_rank_is_named_though_another_failed_first(self):
        script = "trap 'exit 3' USR1; sleep 999 & echo $$; wait"
        job = self.start(MPIEXEC, "-l", "-n", "4", "sh", "-c", script)
        ranks = [int(line.split()[1]) for line in sorted(self.read_line(job) for _ in range(4))]
        job.send_signal(signal.SIGSTOP)
        self.eventually(lambda: state_of(job.pid) == "T", "mpiexec does not stop")
        for pid, number in zip(ranks, (signal.SIGUSR1, signal.SIGKILL, signal.SIGKILL)):
            os.kill(pid, number)
            self.all_end([pid])
        job.send_signal(signal.SIGCONT)
        self.assertEqual(job.wait(PATIENCE), 3)
        self.assertRegex(
            job.stderr.read().decode(),
            r"\Ampiexec: rank 0 exited with status 3\nmpiexec: rank [12] was killed by signal 9 .*\n\Z",
        )

    def test_the_time_limit(self):
        self.assertIn("time limit", self.launch("--timeout", "0.05", "sleep", "999", status=124).stderr)
        self.launch("sleep", "999", variables={"MPIEXEC_TIMEOUT": "0.05"}, status=124)
        self.launch("--timeout", "100", "true")


class Signals(LaunchTest):
    def start_two(self, *words):
        job = self.start(MPIEXEC, "-n", "2", *words)
        return job, [int(self.read_line(job)) for _ in range(2)]

    def test_ranks_die_with_the_launcher(self):
        closing = "import subprocess, sys; subprocess.run(sys.argv[1:])"
        wrappers = {
            "none": [RANK, "pid", "pause"],
            "script": ["sh", "-c", f"{RANK} pid pause; true"],
            "script without MPI": ["sh", "-c", "sh -c 'echo $$; exec sleep 999'; true"],
            "own process group": ["sh", "-c", f"setsid {RANK} pid pause; true"],
            "closed descriptors": [sys.executable, "-S", "-c", closing, "setsid", RANK, "pid", "pause"],
        }
        for name, words in wrappers.items():
            with self.subTest(name):
                job, ranks = self.start_two(*words)
                job.kill()
                self.all_end(ranks)

    def test_a_stopping_signal_reaches_the_ranks_and_gives_the_status(self):
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) == signal.SIG_IGN:
                continue
            job, ranks = self.start_two("sh", "-c", f"{RANK} pid pause; true")
            job.send_signal(number)
            self.assertEqual(job.wait(PATIENCE), 128 + number)
            self.all_end(ranks)

    def test_after_a_failure_a_rank_that_ignores_sigterm_is_killed(self):
        job, ranks = self.start_two("sh", "-c", "trap '' TERM; echo $$; exec sleep 999")
        os.kill(ranks[0], signal.SIGKILL)
        self.assertEqual(job.wait(PATIENCE), 137)
        self.all_end(ranks)

    def test_a_user_signal_is_passed_on(self):
        script = "trap 'echo caught; exit 0' USR1; echo $$; while :; do sleep 0.01; done 2> /dev/null"
        job, _ = self.start_two("sh", "-c", script)
        job.send_signal(signal.SIGUSR1)
        self.assertEqual(job.communicate(timeout=PATIENCE)[0], b"caught\n" * 2)

    def test_ranks_are_suspended_and_resumed_with_the_launcher(self):
        def states():
            return {state_of(pid) for pid in (job.pid, *ranks)}

        job, ranks = self.start_two(RANK, "pid", "pause")
        job.send_signal(signal.SIGTSTP)
        self.eventually(lambda: states() == {"T"}, "not all have stopped")
        job.send_signal(signal.SIGCONT)
        self.eventually(lambda: "T" not in states(), "not all go on")

    def test_ranks_get_the_signal_state_that_the_launcher_got(self):
        show = ["grep", "-E", "Sig(Blk|Ign|Cgt)", "/proc/self/status"]
        self.assertEqual(self.launch(*show).stdout, self.command(*show).stdout)
