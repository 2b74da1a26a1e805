"""Ranks that handle a signal from mpiexec get time to save their state."""

import os
import signal
import time

from launching import BUILD, LOCAL_SHELL, LOOPBACK, MPIEXEC, PATIENCE, LaunchTest

SAVER = str(BUILD / "tests/launcher/programs/saver")
ELSEWHERE = ["--remote-shell", LOCAL_SHELL, "-H", "a:2"]


class Saving(LaunchTest):
    def start_savers(self, *words, **variables):
        job = self.start(MPIEXEC, "-n", "2", *words, env={**os.environ, **LOOPBACK, **variables})
        return job, [int(self.read_line(job)) for _ in range(2)]

    def test_saving_may_take_seconds(self):
        quietly = f"{SAVER} | (trap '' TERM; head -n 1; exec cat > /dev/null 2>&1) 2> /dev/null; true"
        cases = {
            "plain": ([SAVER], 2),
            "peer dies": ([SAVER, "die"], 1),
            "peer aborts": ([SAVER, "abort"], 1),
            "script": (["sh", "-c", f"exec 2> /dev/null; {quietly}"], 2),
            "own process group": (["sh", "-c", f"setsid {SAVER}; true"], 2),
            "script on another host": ([*ELSEWHERE, "sh", "-c", f"exec 2> /dev/null; {quietly}"], 2),
            "reader leaves": ([SAVER], 2),
            "signal comes twice": ([SAVER], 2),
        }
        jobs = {}
        for name, (words, _) in cases.items():
            (self.here / name).mkdir()
            jobs[name] = self.start_savers("-wdir", name, *words)
            jobs[name][0].terminate()
        for name in ("reader leaves", "signal comes twice"):
            self.assertEqual(self.read_line(jobs[name][0]), "saving")
        jobs["reader leaves"][0].stdout.close()
        jobs["signal comes twice"][0].terminate()
        time.sleep(2.5)
        for name in cases:
            (self.here / name / "go").touch()
        for name, (job, ranks) in jobs.items():
            with self.subTest(name):
                self.assertEqual(job.wait(PATIENCE), 143)
                self.assertEqual(len(list((self.here / name).glob("saved-*"))), cases[name][1])
                self.all_end(ranks)

    def test_ranks_that_then_wait_for_a_dead_one_are_not_awaited(self):
        (self.here / "go").touch()
        job, _ = self.start_savers(SAVER, "die", DUNLIN_GRACE_SECONDS="999")
        job.terminate()
        self.assertEqual(job.wait(PATIENCE), 143)

    def test_a_second_ctrl_c_kills(self):
        for place in ([], ELSEWHERE):
            job, ranks = self.start_savers(*place, SAVER, DUNLIN_GRACE_SECONDS="999")
            job.send_signal(signal.SIGINT)
            self.assertEqual(self.read_line(job), "saving")
            job.send_signal(signal.SIGINT)
            self.assertEqual(job.wait(PATIENCE), 130)
            self.all_end(ranks)

    def test_ranks_are_killed_when_their_time_is_up(self):
        for place in ([], ELSEWHERE):
            job, ranks = self.start_savers(*place, "sh", "-c", f"{SAVER}; true", DUNLIN_GRACE_SECONDS="0")
            job.terminate()
            self.assertEqual(job.wait(PATIENCE), 143)
            self.all_end(ranks)
