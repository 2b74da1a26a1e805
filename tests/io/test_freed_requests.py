"""Data is not lost in silence even when nobody waits for the write."""

from launching import BUILD, LaunchTest

PROGRAM = str(BUILD / "tests/io/programs/free_failed_write")


class FreedRequests(LaunchTest):
    def test_a_failed_write_ends_the_job(self):
        for arguments in ([], ["collective"]):
            with self.subTest(arguments):
                result = self.launch("-n", "2", PROGRAM, *arguments, status=1)
                self.assertIn('cannot write "/dev/full": No space left on device', result.stderr)
