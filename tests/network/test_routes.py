"""Routes to ranks that are not there yet, or that seemed gone."""

import unittest

from launching import BUILD, FAR, SANITIZED, LaunchTest

LATE, GIVE_UP = (str(BUILD / "tests/network/programs" / name) for name in ("late", "give_up"))
PATIENT = {**FAR, "DUNLIN_DETECT_DEADLOCK": "0"}


@unittest.skipUnless((BUILD / "tests/network/libfabric/stranger").exists(), "install libfabric-dev")
@unittest.skipIf(SANITIZED, "slow, since each of its jobs loads libfabric")
class Routes(LaunchTest):
    def test_sessions_talk_while_another_rank_has_not_started(self):
        self.launch("-n", "2", LATE, ":", "-n", "1", LATE, "late", variables=FAR)

    def test_a_route_that_could_not_open_is_tried_again_for_either_rank(self):
        for sender in "01":
            self.launch("-n", "2", GIVE_UP, "new", sender, variables=PATIENT)

    def test_a_message_along_a_route_that_broke_ends_the_job(self):
        result = self.launch("-n", "2", GIVE_UP, "open", "1", variables=PATIENT, status=1)
        self.assertIn("lost the connection to rank 1", result.stderr)

    def test_a_deadlock_report_does_not_take_a_lost_rank_for_finalized(self):
        result = self.launch("-n", "2", GIVE_UP, "cut", "1", variables=FAR, status=1)
        self.assertIn("rank 1 cannot be reached", result.stderr)
