# labels: models
"""spin finds no fault in the models as they are, and finds each fault that a switch seeds in them.

docs/reliability.md says what the models cover and what they assume.
"""

import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ASLEEP_FOR_EVER = "invalid end state"


def search(model: str, switches: tuple[str, ...]) -> str:
    """Searches all states of a model, or up to its first error, and gives spin's report."""
    source = Path(__file__).with_name(f"{model}.pml")
    with tempfile.TemporaryDirectory() as directory:
        for command in (
            ["spin", *(f"-D{switch}" for switch in switches), "-a", source],
            ["cc", "-w", "-DSAFETY", "-DNOFAIR", "-o", "pan", "pan.c"],
            ["./pan", "-n", "-w20", "-m500000"],
        ):
            result = subprocess.run(command, cwd=directory, capture_output=True, text=True, check=False)
            if result.returncode != 0:
                raise AssertionError(f"{command[0]} failed: {result.stdout}{result.stderr}")
    return result.stdout


@unittest.skipUnless(shutil.which("spin"), "install the package spin")
class Models(unittest.TestCase):
    def holds(self, model: str, *switches: str) -> None:
        with self.subTest(switches=switches):
            report = search(model, switches)
            self.assertIn("errors: 0", report)
            self.assertNotRegex(report, "Search not completed|depth too small")

    def fails(self, model: str, error: str, *switches: str) -> None:
        with self.subTest(switches=switches):
            self.assertRegex(search(model, switches), f"pan:1: .*{re.escape(error)}")

    def test_packets_arrive_once_whole_and_in_order(self) -> None:
        self.holds("queue")
        self.holds("queue", "PACKETS=4", "OTHERS=1", "OVERSUBSCRIBED")

    def test_faults_of_the_queue_are_found(self) -> None:
        self.fails("queue", "received[", "FAULT_CLAIM_NOT_ATOMIC")
        self.fails("queue", ".kind==0", "FAULT_SLOTS_OVERRUN")
        self.fails("queue", "lines[", "FAULT_COUNTS_DO_NOT_WRAP")
        self.fails("queue", "lines[", "FAULT_PUBLISHED_BEFORE_EXTENDED")
        self.fails("queue", "assertion violated", "OVERSUBSCRIBED", "FAULT_REWINDS_WHILE_IN_USE")
        self.fails("queue", ".tag==received", "FAULT_SWITCH_NOT_AWAITED")

    def test_a_fastbox_changes_its_reader_without_that_reader(self) -> None:
        self.holds("fastbox")

    def test_faults_of_a_fastbox_are_found(self) -> None:
        self.fails("fastbox", "assertion violated", "FAULT_NO_NUMBER_SKIPPED")
        self.fails("fastbox", "assertion violated", "FAULT_LEAVES_WITH_PACKETS_INSIDE")
        self.fails("fastbox", "received[0]==sent[0]", "FAULT_IDLE_FASTBOX_FORGOTTEN")

    def test_no_thread_sleeps_through_its_message(self) -> None:
        self.holds("doorbell")
        self.holds("doorbell", "NETWORK")

    def test_only_the_time_limit_covers_a_store_that_outlasts_the_pause(self) -> None:
        self.fails("doorbell", ASLEEP_FOR_EVER, "SLOW_STORES")
        self.holds("doorbell", "NETWORK", "SLOW_STORES", "TIMED_SLEEPS")

    def test_a_fence_needs_neither_the_pause_nor_the_time_limit(self) -> None:
        self.holds("doorbell", "SLOW_STORES", "FENCED")

    def test_faults_of_the_doorbell_are_found(self) -> None:
        self.fails("doorbell", ASLEEP_FOR_EVER, "FAULT_NO_SECOND_LOOK")
        self.fails("doorbell", ASLEEP_FOR_EVER, "FAULT_RINGS_NOT_COUNTED")
        self.fails("doorbell", ASLEEP_FOR_EVER, "FAULT_OTHER_THREADS_NOT_TOLD")
        self.fails("doorbell", ASLEEP_FOR_EVER, "FAULT_POLLS_WITHOUT_LOOKING", "NETWORK")
        self.fails("doorbell", ASLEEP_FOR_EVER, "FAULT_POLLER_LEAVES_SILENTLY", "NETWORK")

    def test_no_writer_sleeps_while_there_is_room(self) -> None:
        self.holds("room")
        self.holds("room", "SHARED_BIT")

    def test_faults_of_a_full_queue_are_found(self) -> None:
        self.fails("room", "asleep[", "FAULT_NO_LOOK_AFTER_ASKING")
        self.fails("room", "asleep[", "FAULT_RINGS_ONLY_ITSELF", "SHARED_BIT")

    def test_a_window_lock_passes_nobody_over_and_leaves_nobody_asleep(self) -> None:
        self.holds("window_lock")
        for program in ("GATE_STAYS_CLOSED", "DEPENDENT", "LOCK_ALL"):
            self.holds("window_lock", program)

    def test_faults_of_a_window_lock_are_found(self) -> None:
        self.fails("window_lock", "passed[", "FAULT_WRITERS_RACE")
        self.fails("window_lock", "passed[", "FAULT_NOT_HANDED_TO_READERS")
        self.fails("window_lock", "passed[", "FAULT_READERS_IGNORE_WRITERS", "GATE_STAYS_CLOSED")
        self.fails("window_lock", ASLEEP_FOR_EVER, "FAULT_PHASE_KEPT")
        self.fails("window_lock", ASLEEP_FOR_EVER, "FAULT_AWAITED_TOO_LATE")
        self.fails("window_lock", ASLEEP_FOR_EVER, "FAULT_GATE_NEVER_OPENS", "DEPENDENT")
        self.fails("window_lock", ASLEEP_FOR_EVER, "FAULT_LOCK_ALL_KEEPS_ITS_LOCKS", "LOCK_ALL")
        self.fails("window_lock", "reading[", "FAULT_WRITERS_IGNORE_SHARERS", "LOCK_ALL")
        self.fails("window_lock", "writing[", "FAULT_SHARERS_IGNORE_WRITERS", "LOCK_ALL")
        self.fails("window_lock", ASLEEP_FOR_EVER, "FAULT_LAST_SHARER_IS_SILENT", "LOCK_ALL")
        self.fails("window_lock", ASLEEP_FOR_EVER, "FAULT_GATE_IGNORES_SHARERS", "DEPENDENT")

    def test_a_shared_message_is_copied_once_and_in_time(self) -> None:
        self.holds("share")

    def test_faults_of_a_share_are_found(self) -> None:
        self.fails("share", "assertion violated", "FAULT_USE_IGNORED")
        self.fails("share", "assertion violated", "FAULT_TAKE_NOT_ATOMIC")
        self.fails("share", "is_sent[", "FAULT_SENDER_LEAVES_EARLY")

    def test_borrowed_locks_are_held_and_all_come_back(self) -> None:
        self.holds("lock_tree")

    def test_faults_of_the_lock_tree_are_found(self) -> None:
        self.fails("lock_tree", "share[", "FAULT_LENDS_TOO_EARLY")
        self.fails("lock_tree", "share[", "FAULT_CONFIRMS_TOO_EARLY")
        self.fails("lock_tree", "quiet", "FAULT_HOLDERS_NOT_WARNED")

    def test_the_helper_never_meets_the_program_and_leaves_no_work(self) -> None:
        self.holds("helper")

    def test_faults_of_the_hand_over_are_found(self) -> None:
        self.fails("helper", "inside==1", "FAULT_NO_MEMBARRIER")
        self.fails("helper", "inside==1", "FAULT_SOLO_NOT_AWAITED")
        self.fails("helper", "work==0", "FAULT_RESTS_AFTER_LOOKING")
        self.fails("helper", "work==0", "FAULT_SLEEPER_LEAVES_SILENTLY")
        self.fails("helper", "is_asked", "FAULT_HELPER_NOT_TOLD_OF_RETURN")
