"""mpiexec --check and --profile with device buffers."""

import json

from drivers import DRIVER, PROGRAMS
from launching import LaunchTest

TOOLS = PROGRAMS / "tools"


class Tools(LaunchTest):
    def test_check_finds_nothing_in_a_right_program(self):
        self.assertEqual(self.launch("-n", "2", "--check", TOOLS, variables=DRIVER).stderr, "")

    def test_check_finds_a_changed_send_buffer(self):
        for size in "100", "3000000":
            with self.subTest(size=size):
                result = self.launch(
                    "-n", "2", "--check", TOOLS, "changed", size, variables=DRIVER, status=None
                )
                self.assertIn("a send buffer was changed while its request was pending", result.stderr)

    def test_profile_counts_the_bytes(self):
        self.launch("-n", "2", "--profile", "out.json", TOOLS, variables=DRIVER)
        profile = json.loads((self.here / "out.json").read_text())
        for rank in profile["ranks"]:
            moved = {profile["sites"][call["site"]]["function"]: call["bytes"] for call in rank["calls"]}
            self.assertEqual((moved["MPI_Isend"], moved["MPI_Put"]), (4000, 4000))
