"""Standard input and output."""

import os
import pty
import random
import signal
import subprocess

from launching import BUILD, FAR, MPIEXEC, PATIENCE, RANK, LaunchTest
from whole_lines import check_whole_lines


class Input(LaunchTest):
    def test_rank_0_reads_exactly_what_was_given(self):
        data = random.Random(1).randbytes(8 << 20)
        self.assertTrue(self.launch("-n", "3", "cat", input=data, text=False).stdout == data)

    def test_another_rank_or_none_can_read(self):
        self.assertEqual(self.lines("-l", "--stdin", "2", "-n", "3", "cat", input="a\n"), ["[2] a"])
        self.assertEqual(self.lines("--stdin", "none", "cat", input="a\n"), [])

    def test_closed_standard_descriptors_do_no_harm(self):
        self.command("sh", "-c", f"{MPIEXEC} -n 2 {RANK} hello <&- >&- 2>&-")

    def test_the_library_never_takes_the_number_of_a_closed_one(self):
        program, names = BUILD / "tests/launcher/programs/closed", {"DUNLIN_NAMES": str(self.here / "names")}
        self.command(program, variables=names)
        self.launch("-n", "2", program, variables=names)
        # libfabric accepts connections at any time, so the numbers must be taken before it starts.
        self.launch("-n", "2", program, "once", variables={**names, **FAR})

    def test_a_terminal_is_relayed_and_ctrl_c_ends_the_job(self):
        launcher, terminal = pty.fork()
        if launcher == 0:
            os.execv(MPIEXEC, [MPIEXEC, "sh", "-c", 'printf "name? "; read x; echo "<$x>"; exec sleep 999'])
        self.addCleanup(os.close, terminal)
        self.read_until(terminal, b"name? ")
        os.write(terminal, b"dunlin\n")
        self.read_until(terminal, b"<dunlin>")
        os.write(terminal, b"\x03")
        self.assertEqual(os.waitstatus_to_exitcode(os.waitpid(launcher, 0)[1]), 128 + signal.SIGINT)


class Output(LaunchTest):
    def test_lines_written_in_pieces_stay_whole(self):
        check_whole_lines(self, "-n", "4")

    def test_a_prompt_appears_and_its_line_goes_on(self):
        job = self.start(MPIEXEC, "-l", "sh", "-c", 'printf "name? "; read x; echo "$x"')
        self.assertEqual(self.read_until(job.stdout.fileno(), b"? "), b"[0] name? ")
        self.assertEqual(job.communicate(b"dunlin\n", PATIENCE)[0], b"dunlin\n")

    def test_nothing_is_lost_at_exit(self):
        result = self.launch("-n", "4", "sh", "-c", "seq 20000; printf end >&2")
        self.assertEqual(len(result.stdout.splitlines()), 80000)
        self.assertEqual(result.stderr, "end" * 4)

    def test_lines_printed_before_a_crash_appear(self):
        self.assertEqual(self.lines(RANK, "print=last words", "raise=9", status=137), ["last words"])

    def test_a_filter_that_outlives_its_rank_is_heard(self):
        self.assertEqual(self.lines("sh", "-c", "(sleep 0.05; echo late) &"), ["late"])

    def test_labels(self):
        script = ["-n", "2", "sh", "-c", "echo a; printf b; echo c >&2"]
        for option in (["-l"], ["--tag-output"], ["-prepend-rank"], ["--output", "tag"]):
            result = self.launch(*option, *script)
            self.assertEqual(sorted(result.stdout.splitlines()), ["[0] a", "[0] b", "[1] a", "[1] b"])
            self.assertEqual(sorted(result.stderr.splitlines()), ["[0] c", "[1] c"])
        self.assertEqual(self.lines("-prepend-pattern", "<%r>", "echo", "a"), ["<0>a"])
        self.assertEqual(
            self.lines("-prepend-pattern", "%h %r%%%r ", "echo", "a"), [f"{os.uname().nodename} 0%0 a"]
        )

    def test_errors_can_join_the_output(self):
        self.assertEqual(self.lines("--merge-stderr-to-stdout", "sh", "-c", "echo a >&2"), ["a"])

    def test_a_reader_that_leaves_ends_the_job_quietly(self):
        result = self.command("sh", "-c", f"{MPIEXEC} -n 2 yes | head -n 1")
        self.assertEqual((result.stdout, result.stderr), ("y\n", ""))

    def test_output_that_cannot_be_written_is_a_failure(self):
        result = self.command("sh", "-c", f"{MPIEXEC} echo a > /dev/full", status=1)
        self.assertIn("No space left", result.stderr)

    def test_a_reader_that_is_stuck_does_not_hold_up_the_time_limit(self):
        for errors in (subprocess.PIPE, subprocess.STDOUT):
            job = self.start(MPIEXEC, "--timeout", "0.3", "yes", stderr=errors)
            self.assertEqual(job.wait(PATIENCE), 124)
