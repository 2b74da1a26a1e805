"""A rank is killed at a random moment. KILLS says how often, and SEED chooses the moments."""

import ctypes
import os
import random

from launching import MPIEXEC, SANITIZED, LaunchTest
from working import FABRIC, HOSTS, NEAR, OWN_MOUNTS, is_allowed, one_differs

KILLS = int(os.environ.get("KILLS", 4 if SANITIZED else 12))
SEED = int(os.environ.get("SEED", 1))
PR_SET_CHILD_SUBREAPER = 36

# The steps before the timer is set, those after it, and the most microseconds that it runs.
MOMENTS = [
    ("", "init small=forever", 2_000),
    ("init small", "large=forever", 20_000),
    ("init small", "finalize", 300),
    ("init", "collectives=forever", 20_000),
    ("init", "window=forever", 20_000),
    ("init small", "unexpected=forever", 20_000),
    ("init", "spawn=forever", 20_000),
]
WAYS = [NEAR, NEAR, FABRIC, NEAR, HOSTS]


def has_no_children():
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return True
    return False


class Killing(LaunchTest):
    def test_the_job_ends_names_the_rank_and_leaves_nothing(self):
        # Whatever the job leaves behind becomes a child of this process, or a file in this directory.
        self.assertEqual(ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0), 0)
        confine = [*OWN_MOUNTS, "sh", "-c", 'mount --bind . /dev/shm && exec "$@"', "sh"]
        launcher = [*(confine if is_allowed(*confine) else []), MPIEXEC, "-x", f"TMPDIR={self.here}"]

        draw = random.Random(SEED)
        for kill in range(KILLS):
            before, after, longest = MOMENTS[kill % len(MOMENTS)]
            way = WAYS[kill % len(WAYS)]
            ranks = draw.randint(3 if way is HOSTS else 2, 5)
            victim = draw.randrange(ranks)
            delay = int(longest * draw.random() ** 2 * (1 if way is NEAR else draw.choice([1, 10, 40])))
            fate = f"{before} kill={delay} {after} pause".split()
            workers = one_differs(ranks, victim, fate, f"{before} {after}".split())
            with self.subTest(kill=kill, seed=SEED):
                # One that meets the victim over a socket may find that closed, and fail a moment earlier.
                status = None if after.startswith("spawn") else 137
                result = self.command(*launcher, *way, *workers, status=status)
                self.assertRegex(result.stderr, rf"rank {victim}\b.* was killed by signal 9", result.args)
                self.eventually(has_no_children, f"a process outlives {result.args}")
                self.assertEqual(list(self.here.iterdir()), [], result.args)
