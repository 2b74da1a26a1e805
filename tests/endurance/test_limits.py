"""Running out of descriptors, address space or file size ends the job with a message that says so."""

import itertools
import os
import resource
import subprocess
import unittest

from launching import MPIEXEC, PATIENCE, SANITIZED, LaunchTest
from working import FABRIC, HOSTS, WORKER, one_differs

NO_DESCRIPTOR = "Too many open files"
NO_MEMORY = "out of memory|Cannot allocate memory"


def short_of(shortage, rank, work):
    """Three workers, of which one meets the shortage just before that work."""
    steps = f"init {work} finalize".split() if work != "init" else ["init", "finalize"]
    odd_steps = steps[:]
    odd_steps.insert(steps.index(work), shortage)
    return [MPIEXEC, *one_differs(3, rank, odd_steps, steps)]


@unittest.skipIf(SANITIZED, "the sanitizers need descriptors and address space of their own")
class Limits(LaunchTest):
    def sweep(self, amounts, run, cause):
        """Gives a job more and more until it succeeds. Until then, its failures name the cause."""
        for attempt, amount in enumerate(amounts):
            result = run(amount)
            story = f"with {amount}: {result.args}\n{result.stderr}"
            if result.returncode == 0:
                self.assertGreater(attempt, 0, f"nothing was short {story}")
                return
            self.assertLess(result.returncode, 128, story)
            self.assertRegex(result.stderr, cause, story)
            self.assertNotRegex(result.stderr, "Bad file descriptor|different machines", story)
        self.fail(f"it still fails {story}")

    def attempt(self, words, **keywords):
        quiet = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
        return subprocess.run(words, cwd=self.here, timeout=PATIENCE, **quiet, **keywords)

    def sweep_rank(self, resource_name, amounts, rank, work, cause):
        with self.subTest(work=work, rank=rank):
            self.sweep(amounts, lambda n: self.attempt(short_of(f"{resource_name}={n}", rank, work)), cause)

    def test_messages_and_collectives_need_no_descriptor(self):
        self.launch("-n", "3", WORKER, "descriptors=0", "init", "small", "large", "collectives", "finalize")

    def test_a_rank_runs_out_of_descriptors(self):
        for rank, work in itertools.product((0, 2), ("window", "file", "spawn")):
            self.sweep_rank("descriptors", range(10), rank, work, NO_DESCRIPTOR)

    def test_every_rank_learns_why_memory_was_not_handed_over(self):
        # With two descriptors rank 0 can make the memory and listen, but not accept.
        ranks = one_differs(3, 0, ["init", "descriptors=2", "window"], ["init", "blind", "window"])
        result = self.command(MPIEXEC, *ranks, status=None)
        complaints = [line for line in result.stderr.splitlines() if line.startswith("Dunlin")]
        self.assertTrue(complaints, result.stderr)
        for complaint in complaints:
            self.assertIn(f"cannot pass shared memory to another process: {NO_DESCRIPTOR}", complaint)

    def test_a_rank_runs_out_of_memory(self):
        for work in ("init", "unexpected", "window", "file", "spawn"):
            self.sweep_rank("memory", (0, 1_000, 20_000, 50_000, 500_000), 0, work, NO_MEMORY)

    def test_a_small_file_limit_only_makes_the_queues_fewer(self):
        for mebibytes in (60, 30, 4, 1):
            with self.subTest(mebibytes=mebibytes):
                work = ("init", "small", "large", "collectives", "finalize")
                self.command("prlimit", f"--fsize={mebibytes << 20}", MPIEXEC, "-n", "3", WORKER, *work)

    def test_a_file_limit_that_is_too_small_is_named(self):
        for limit, cause in ((100, "File too large"), (1 << 19, "`ulimit -f`"), (4 << 20, "`ulimit -f`")):
            with self.subTest(limit=limit):
                result = self.attempt(
                    ["prlimit", f"--fsize={limit}", MPIEXEC, "-n", "3", WORKER, "init", "window"]
                )
                self.assertIn(result.returncode, range(1, 128))
                self.assertIn(cause, result.stderr)

    def test_a_rank_maps_only_the_peers_that_it_talks_to(self):
        work = ("memory=20000", "init", "small", "finalize")
        self.command(MPIEXEC, "-n", "96", WORKER, *work)

    def test_a_file_that_has_taken_the_descriptor_of_shared_memory_is_not_written_to(self):
        result = self.command(MPIEXEC, "-n", "3", WORKER, "init", "close", "small", status=1)
        self.assertIn("which held MPI's shared memory", result.stderr)

    def test_a_rank_runs_short_on_the_network(self):
        def start(way, shortage, rank):
            launcher, *workers = short_of(shortage, rank, "report")
            return self.start(launcher, *way, *workers)

        jobs = {
            "to accept": (start(FABRIC, "descriptors=0", 0), NO_DESCRIPTOR),
            "to connect": (start(FABRIC, "descriptors=0", 2), NO_DESCRIPTOR),
            "for addresses": (start(HOSTS, "memory=100", 2), NO_MEMORY),
        }
        for need, (job, cause) in jobs.items():
            with self.subTest(need):
                self.assertRegex(job.communicate(timeout=PATIENCE)[1].decode(), cause)
                self.assertEqual(job.returncode, 1)

    def test_mpiexec_runs_out_of_descriptors(self):
        def with_spare(count):
            def use_up_the_rest():
                resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
                for descriptor in range(3, 64 - count):
                    os.dup2(0, descriptor)

            words = [MPIEXEC, "-n", "2", WORKER, "init", "finalize"]
            return self.attempt(words, preexec_fn=use_up_the_rest, close_fds=False)

        self.sweep(range(1, 40), with_spare, NO_DESCRIPTOR)

    def test_mpiexec_names_a_limit_that_is_too_low_for_any_job(self):
        result = self.command("prlimit", "--nofile=20", MPIEXEC, "true", status=1)
        self.assertIn("(ulimit -Hn) is 20", result.stderr)

    def test_mpiexec_runs_out_of_memory(self):
        result = self.command("prlimit", f"--as={16 << 20}", MPIEXEC, "-n", "65536", "true", status=1)
        self.assertRegex(result.stderr, f"^mpiexec: .*({NO_MEMORY})")
