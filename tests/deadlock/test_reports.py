"""Wrong programs end, with a report that says why."""

import signal
import time

from jobs import SLOW, STUCK, JobTest, on_machines, on_one_machine, place
from launching import PEERS, SANITIZED

HEADLINE = "Dunlin: deadlock: no rank can go on, so the job ends\n"
RECEIVE = f"in MPI_Recv at {place('receive')} in receive\n"
TAG_7 = "to send a message with tag 7 on MPI_COMM_WORLD\n"


class Deadlocks(JobTest):
    def check(self, job, *pieces, status=1):
        with self.subTest(job.args):
            report = self.finish(job, status)
            self.assertEqual(report.count(HEADLINE), 1, report)
            self.assertLess(report.count("\n"), 25, report)
            for piece in pieces:
                self.assertIn(piece, report)

    def check_all(self, cases):
        """A case is its name, its number of ranks or its launcher, and pieces of its report."""
        launchers = [on_one_machine(case[1]) if isinstance(case[1], int) else case[1] for case in cases]
        jobs = [self.begin(*launcher, STUCK, case[0]) for launcher, case in zip(launchers, cases)]
        for job, case in zip(jobs, cases):
            self.check(job, *case[2:])

    def test_the_report_says_who_waits_for_whom_and_where(self):
        self.check_all(
            [
                ("ring", 2, f"{HEADLINE}  ranks 0-1 wait {RECEIVE}    rank 0: for rank 1 {TAG_7}"),
                ("ring", (), f"  rank 0 waits {RECEIVE}    for rank 0 {TAG_7}"),
                ("reversed_ranks", 3, "for rank 2 to send a message with tag 7 on communicator #\n"),
                (
                    "head_to_head",
                    2,
                    f"in MPI_Send at {place('send')} ",
                    "rank 1: for rank 0 to receive 1048576 bytes with tag 3 on MPI_COMM_WORLD\n",
                ),
                (
                    "requests",
                    2,
                    f"in MPI_Waitall at {place('waitall')} ",
                    "for rank 1 to send a message with tag 1 on MPI_COMM_WORLD (1 of 2 pending requests)",
                ),
                ("locks", 2, "in MPI_Win_lock at", "to unlock"),
                (
                    "lock_all_meets_a_kept_lock",
                    2,
                    "in MPI_Win_lock_all at",
                    "for rank 0 to unlock the window",
                ),
                ("never_posted", 2, "for rank 1 to call MPI_Win_post"),
                ("after_a_slow_rank", 4, f"ranks 0-3 wait {RECEIVE}"),
                ("all_threads_wait", 2, f"rank 0: for rank 1 {TAG_7}", "rank 0: for rank 0 to send"),
                ("threads_wait_beside_helper", 2, f"rank 0: for rank 1 {TAG_7}"),
                ("thread_that_may_not_call", 2, f"ranks 0-1 wait {RECEIVE}"),
            ]
        )

    def test_near_misses_and_collectives_that_never_meet(self):
        held = "near miss: rank {} holds a message from rank {} with tag {}\n"
        self.check_all(
            [
                ("wrong_tag", 2, held.format(1, 0, 8)),
                ("wrong_source", 3, held.format(0, 2, 7)),
                ("wrong_comm", 2, "rank 1 waits in MPI_Probe", held.format(1, 0, "7 on halo")),
                (
                    "one_misses_the_barrier",
                    20,
                    f"ranks 0-2, 4-19 wait in MPI_Barrier at {place('barrier')} ",
                    "    for rank 3 to join MPI_Barrier on MPI_COMM_WORLD\n",
                ),
                ("roots_differ", 2, "MPI_Bcast (root 1, 4 bytes)", "MPI_Bcast (root 0, 4 bytes)"),
                ("collectives_differ", 2, "join MPI_Barrier on", "join MPI_Gather (root 1, 4 bytes) on"),
            ]
        )

    def test_many_ranks_fit_a_screen(self):
        size = 40 if SANITIZED else 256
        self.check_all(
            [
                ("ring", size, f"ranks 0-{size - 1} wait {RECEIVE}    each rank r for rank r+1 {TAG_7}"),
                ("each_with_its_tag", 20, "rank 2: for any rank to send a message with tag 2", "and 14 more"),
            ]
        )

    def test_ranks_that_have_finalized_count(self):
        self.check_all(
            [
                ("first_ranks_leave", 20, "ranks 0-1 have finalized and exited\n", "ranks 2-19 wait"),
                ("one_skips_its_exit_handlers", 2, "rank 1 has finalized and exited\n"),
                ("unreceived_at_finalize", 2, "rank 0 has finalized and exited", "with tag 8\n"),
                ("parents_and_children", 2, "rank 1: for rank 0 of job # to send", "ranks 0-1 of job # wait"),
            ]
        )

    def test_a_rank_that_gives_up_gets_through_finalize_to_say_why(self):
        errors = self.finish(self.begin(*on_one_machine(2), STUCK, "fails_before_the_barrier"), 5)
        self.assertIn("MPI_Finalize waits no longer", errors)
        self.assertIn("no such input\n", errors)

    def test_the_budget_for_unexpected_messages_is_named_when_it_is_the_cause(self):
        words = STUCK, "endless_short_sends"
        launchers = on_one_machine(2), on_machines(1, 1)
        for job in [self.begin(*each, *words, DUNLIN_UNEXPECTED_MIB="1") for each in launchers]:
            self.check(job, "even short sends to rank 1 wait", "DUNLIN_UNEXPECTED_MIB")

    def test_across_machines(self):
        self.check_all(
            [
                ("wrong_tag", on_machines(1, 1), "near miss: rank 1 holds a message from rank 0 with tag 8"),
                ("first_ranks_leave", on_machines(2, 1), "ranks 0-1 wait in MPI_Finalize", "rank 2 waits"),
                (
                    "one_misses_the_barrier",
                    on_machines(2, 2),
                    "ranks 0-2 wait in MPI_Barrier",
                    "for rank 3 to join MPI_Barrier on MPI_COMM_WORLD\n",
                ),
                ("sizes_differ_widely", on_machines(1, 1, 1), "SUM, 800000 bytes)", "SUM, 4 bytes)"),
            ]
        )

    def test_one_report_is_all_though_the_launcher_is_late_to_end_the_job(self):
        job = self.begin(*on_one_machine(2), "sh", "-c", f"echo up; exec {STUCK} ring")
        self.assertEqual([self.read_line(job), self.read_line(job)], ["up", "up"])
        job.send_signal(signal.SIGSTOP)
        time.sleep(2.5)
        job.send_signal(signal.SIGCONT)
        self.check(job, f"ranks 0-1 wait {RECEIVE}")

    def test_connected_jobs(self):
        both = self.begin_pair(STUCK, "connected_jobs")
        server, client = self.begin_pair(STUCK, "client_dies")
        self.check(server, "rank 0 of job # has ended without finalizing\n")
        self.finish(client, -signal.SIGKILL)
        reports = [self.finish(job, 1) for job in both]
        self.assertEqual(sorted("of job # waits" in report for report in reports), [False, True], reports)

    def test_a_server_that_handles_errors_outlives_its_client(self):
        server, client = self.begin_pair(STUCK, "server_outlives_client")
        self.finish(client, -signal.SIGKILL)
        self.finish(server, 0)

    def test_without_line_numbers(self):
        for name, option in (("symbols", "--strip-debug"), ("bare", "--strip-all")):
            self.command("strip", option, "-o", name, STUCK)
        jobs = [self.begin(self.here / name, "ring") for name in ("symbols", "bare")]
        no_tool = self.begin(STUCK, "ring", PATH=str(self.here))
        self.check(jobs[0], " (symbols+0x")
        self.check(jobs[1], "in MPI_Recv at bare+0x")
        self.check(no_tool, "in MPI_Recv at stuck+0x")

    def test_under_another_launcher(self):
        hydra = PEERS / "mpich/bin/mpiexec.hydra"
        if not hydra.exists():
            self.skipTest("run .ci/install-peers")
        job = self.begin(hydra, "-n", "3", STUCK, "first_ranks_leave")
        self.check(job, "ranks 0-1 have finalized and exited\n")


class Suspicions(JobTest):
    def test_a_suspicion_is_voiced_once_and_a_setting_turns_all_off(self):
        suspect = self.begin(*on_one_machine(2), STUCK, "idle_thread", DUNLIN_SUSPECT_SECONDS="1")
        silent = self.begin(*on_one_machine(2), STUCK, "ring", DUNLIN_DETECT_DEADLOCK="0")
        failed = self.begin(*on_one_machine(2), STUCK, "failure_beside_idle_thread")
        self.assertIn("rank 1 has finalized and exited with a failure", self.finish(failed, 5))

        report = self.read_until(suspect.stderr.fileno(), f"rank 1: for rank 0 {TAG_7}".encode()).decode()
        self.assertTrue(report.startswith("Dunlin: suspected deadlock"), report)
        time.sleep(1.5)
        for job in (suspect, silent):
            job.terminate()
            self.assertEqual(self.finish(job, 128 + signal.SIGTERM), "")

    def test_a_job_that_polls_hears_once_that_a_connected_job_has_died(self):
        words = STUCK, "client_dies_while_server_polls"
        server = self.begin(*words, DUNLIN_SUSPECT_SECONDS="1")
        self.finish(self.begin(*words, self.read_line(server)), -signal.SIGKILL)
        warning = self.read_until(server.stderr.fileno(), b"\n").decode()
        self.assertIn("rank 0 of a connected job has ended without finalizing", warning)
        time.sleep(1.5)
        server.terminate()
        self.assertEqual(self.finish(server, -signal.SIGTERM), "")


class Surveys(JobTest):
    def test_a_signal_shows_what_each_rank_does_and_ends_nothing(self):
        expected = (
            "mpiexec: what the ranks are doing:\n"
            "  rank 0 computes, or is busy with messages\n"
            f"  rank 1 polls in MPI_Iprobe at {place('poll')} in all_sorts\n"
            "  rank 2 sleeps, but not in an MPI wait\n"
            "  rank 3 is stopped by a signal or a debugger\n"
            f"  ranks 4-5 wait {RECEIVE}    for rank 0 {TAG_7}"
        )
        job = self.begin(*on_machines(1, 5), SLOW, "all_sorts")
        for _ in range(6):
            self.read_line(job)

        def survey():
            job.send_signal(signal.SIGURG)
            return self.read_until(job.stderr.fileno(), b"\n") + job.stderr.read(1 << 16)

        # On a busy machine a rank may not have come to its place, or be too late to answer.
        self.eventually(lambda: survey().decode() == expected, expected)
        job.terminate()
        self.finish(job, 128 + signal.SIGTERM)

    def test_the_time_limit_shows_it_too(self):
        errors = self.launch("--timeout", "0.05", "-n", "2", "sleep", "999", status=124).stderr
        self.assertIn("what the ranks are doing:\n  ranks 0-1 have not initialized MPI\n", errors)
