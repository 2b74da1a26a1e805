"""What becomes of packets that are held back when their sender gets no further."""

import unittest

from launching import BUILD, FAR, SANITIZED, LaunchTest

LAST_WORDS = str(BUILD / "tests/network/programs/last_words")


@unittest.skipUnless((BUILD / "tests/network/libfabric/stranger").exists(), "install libfabric-dev")
@unittest.skipIf(SANITIZED, "slow, since each of its jobs loads libfabric")
class Bursts(LaunchTest):
    def test_they_leave_before_an_abort_or_an_exit(self):
        for way in "abort", "exit":
            result = self.launch("-n", "2", LAST_WORDS, way, variables=FAR, status=3)
            self.assertEqual(result.stdout, "the last was 63\n", way)

    def test_a_deadlock_after_a_burst_is_reported(self):
        result = self.launch("-n", "2", LAST_WORDS, "wait", variables=FAR, status=1)
        self.assertEqual(result.stdout, "the last was 63\n")
        self.assertIn("deadlock", result.stderr)
