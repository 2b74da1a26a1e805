"""mpiexec --check."""

import shutil
import unittest
from pathlib import Path

from launching import BUILD, FAR, LaunchTest

PROGRAMS = BUILD / "tests/check/programs"
SOURCE = (Path(__file__).parent / "programs/mistake.c").read_text().splitlines()
LEAKY = {"ASAN_OPTIONS": "detect_leaks=0"}


class Findings(LaunchTest):
    def finds(self, mistake, *phrases, status=1, **variables):
        words = "-n", "3", "--check", PROGRAMS / "mistake", mistake
        report = self.launch(*words, status=status, variables={**LEAKY, **variables}).stderr
        lines = [number for number, line in enumerate(SOURCE, 1) if f"/* {mistake} */" in line]
        for phrase in phrases:
            self.assertIn(phrase, report)
        for number in lines:
            self.assertIn(f"mistake.c:{number} in ", report)
        return report

    def test_types_that_differ(self):
        self.finds(
            "types", "tag 7", "rank 0 sends 4 MPI_INT in MPI_Send", "1 receives 4 MPI_FLOAT in MPI_Recv"
        )

    def test_the_two_formats_of_16_bits_differ(self):
        self.finds("halves", "rank 0 sends 4 MPIX_BFLOAT16", "1 receives 4 MPI_REAL2")

    def test_the_same_types_in_another_order(self):
        self.finds("order", "received as other types", "24 bytes of mixed types")

    def test_a_message_that_is_too_long_even_if_errors_return(self):
        self.finds("longer", "longer than its receive", "rank 0 sends 3 MPI_INT")

    def test_a_program_that_needs_its_sends_buffered(self):
        self.launch("-n", "3", PROGRAMS / "mistake", "buffering")
        self.finds("buffering", "deadlock", "relies on that buffering")

    def test_a_send_buffer_that_changes(self):
        self.finds("changed", "send buffer was changed", "rank 2 starts to send 64 MPI_INT")
        self.finds("restarted", "send buffer was changed", "rank 0 starts to send 2 MPI_INT")

    def test_receive_buffers_that_overlap(self):
        self.finds("overlap", "write to the same memory")
        self.finds("crossing", "first receives 5 MPI_INT", "then receives 1 MPI_FLOAT")

    def test_a_message_that_is_never_received(self):
        self.finds("unreceived", "rank 1 never received a message with tag 9", "rank 2 sends 5 MPI_INT")

    def test_leaks_are_a_warning(self):
        self.finds("leaks", "3 communicators on 3 ranks were never freed", "4 requests on 2 ranks", status=0)

    def test_collectives_that_disagree_where_no_message_would_show_it(self):
        self.finds("roots", "disagree on a collective's root")
        self.finds("forms", "which collective to call", "MPI_Ibcast")
        self.finds("reduced", "types of a collective's data", "MPI_SUM, 2 MPI_FLOAT")
        self.finds("gathered", "rank 2 sends 1 MPI_FLOAT")
        self.finds("roomy", "the size of a collective's data", "2 MPI_INT")
        self.finds("neighbours", "rank 0 expects 1 MPI_FLOAT")
        self.assertNotIn("disagree", self.finds("alone", "rank 2 never joined a collective"))

    @unittest.skipUnless(shutil.which("fi_info"), "install libfabric-dev and libfabric-bin")
    def test_it_works_across_machines(self):
        self.finds("types", "rank 0 sends 4 MPI_INT", **FAR)
        self.finds("unreceived", "never received", **FAR)
        self.assertEqual(self.launch("-n", "3", "--check", PROGRAMS / "blameless", variables=FAR).stderr, "")


class RightPrograms(LaunchTest):
    def test_near_misses_are_not_accused(self):
        for ranks in "2", "5":
            self.assertEqual(self.launch("-n", ranks, "--check", PROGRAMS / "blameless").stderr, "")

    def test_arguments_that_a_call_ignores_are_not_looked_at(self):
        program = BUILD / "tests/abi/ignored_arguments_are_not_used"
        self.assertEqual(self.launch("-n", "4", "--check", program).stderr, "")

    def test_deep_types_are_compared_on_a_small_stack(self):
        program = BUILD / "tests/datatype/deep_types_need_little_stack"
        self.assertEqual(self.launch("-n", "2", "--check", program).stderr, "")

    def test_checking_and_profiling_go_together(self):
        self.launch("-n", "2", "--check", "--profile", "out.json", PROGRAMS / "blameless")
        self.assertIn("MPI_Sendrecv", (self.here / "out.json").read_text())
