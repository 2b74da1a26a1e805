"""A right program is never accused, however long it waits."""

import os
import signal
import time

from jobs import SLOW, SLOW_LINK, JobTest, on_machines, on_one_machine


class RightPrograms(JobTest):
    def pass_in_silence(self, jobs):
        for job in jobs:
            with self.subTest(job.args):
                self.assertEqual(self.finish(job, 0), "")

    def test_slow_ranks_threads_requests_and_jobs(self):
        sizes = {
            "slow_rank": 20,
            "waiting_costs_little": 3,
            "slow_in_turns": 3,
            "polling_rank": 2,
            "thread_sends_later": 2,
            "generalized_request": 2,
            "slow_child": 2,
            "message_outlives_communicator": 1,
            "session_after_finalize": 2,
            "reader_held_back_by_itself": 3,
            "reader_held_back_by_the_target": 3,
        }
        jobs = [self.begin(*on_one_machine(size), SLOW, name) for name, size in sizes.items()]
        for name in ("late_client", "slow_client"):
            jobs += self.begin_pair(*on_one_machine(2), SLOW, name)
        self.pass_in_silence(jobs)

    def test_slow_links_and_threads_that_compute(self):
        jobs = [self.begin(*on_machines(1, 1, 1), SLOW_LINK, name) for name in ("open_route", "new_route")]
        jobs.append(self.begin(*on_machines(2, 1), SLOW, "waiting_costs_little"))
        jobs.append(self.begin(*on_one_machine(2), SLOW, "thread_computes_first", DUNLIN_SUSPECT_SECONDS="1"))
        self.pass_in_silence(jobs)

    def test_a_rank_that_is_stopped_in_its_wait(self):
        job = self.begin(*on_one_machine(3), "--stdin", "2", SLOW, "stopped_rank")
        stopped = int(self.read_line(job))
        time.sleep(0.6)
        os.kill(stopped, signal.SIGSTOP)
        job.stdin.write(b"\n")
        time.sleep(1.5)
        os.kill(stopped, signal.SIGCONT)
        self.pass_in_silence([job])
