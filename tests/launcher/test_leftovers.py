"""What becomes of the processes that ranks leave behind, on this host and on another."""

import os
import time

from launching import LOCAL_SHELL, MPIEXEC, PATIENCE, RANK, LaunchTest

PLACES = ([], ["--remote-shell", LOCAL_SHELL, "-H", "a"])
AWAIT_GO = "for _ in $(seq 3000); do [ -e go ] && break; sleep 0.05; done"


class Success(LaunchTest):
    def test_a_slow_filter_is_awaited_and_heard(self):
        script = f"echo result | ({AWAIT_GO}; cat) & echo up"
        jobs = [self.start(MPIEXEC, *place, "sh", "-c", script) for place in PLACES]
        self.assertEqual([self.read_line(job) for job in jobs], ["up", "up"])
        time.sleep(2.5)
        (self.here / "go").touch()
        for job in jobs:
            self.assertEqual((job.communicate(timeout=PATIENCE)[0], job.returncode), (b"result\n", 0))

    def test_a_background_step_outlives_mpiexec(self):
        for number, place in enumerate(PLACES):
            self.launch(*place, RANK, f"system=({AWAIT_GO}; touch done-{number}) > /dev/null 2>&1 &")
        (self.here / "go").touch()
        self.eventually(lambda: len(list(self.here.glob("done-*"))) == 2, "a step has not finished")

    def test_the_time_limit_ends_the_wait(self):
        for place in PLACES:
            self.launch(*place, "--timeout", "0.5", "sh", "-c", "sleep 999 &", status=124)


class Failure(LaunchTest):
    def test_nothing_is_left(self):
        for place in PLACES:
            for ending, redirection in (("exit=3", ""), ("finalize exit=3", "> /dev/null 2>&1")):
                with self.subTest(place=place, ending=ending):
                    step = f"system=sleep 999 {redirection} & echo $!"
                    self.all_end(self.lines(*place, RANK, step, *ending.split(), status=3))

    def test_nor_is_what_holds_the_output_after_a_late_failure(self):
        words = [RANK, "system=sleep 999 & echo $!", "finalize", "exit=3"]
        for job in [self.start(MPIEXEC, *place, *words) for place in PLACES]:
            self.all_end([self.read_line(job)])
            self.assertEqual(job.wait(PATIENCE), 3)

    def test_nor_on_a_host_whose_ranks_had_succeeded(self):
        os.mkfifo(self.here / "pipe")
        first = "sleep 999 > /dev/null 2>&1 & echo $!; echo $$ > pipe"
        second = 'read pid < pipe; while kill -0 "$pid" 2> /dev/null; do sleep 0.01; done; exit 4'
        words = ["--remote-shell", LOCAL_SHELL, "-H", "a,b", "sh", "-c", first, ":", "sh", "-c", second]
        self.all_end(self.lines(*words, status=4))
