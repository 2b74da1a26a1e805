"""The stand-in driver shows the mistakes that the other tests rely on it to show."""

import signal

from drivers import PROGRAMS, STAND_IN
from launching import SANITIZED, LaunchTest


class StandIn(LaunchTest):
    def misuse(self, mistake, status=0):
        return self.command(PROGRAMS / "misuse", mistake, variables=STAND_IN, status=status)

    def test_the_host_faults_on_device_memory(self):
        if SANITIZED:
            self.assertIn("SEGV", self.misuse("touch", None).stderr)
        else:
            self.misuse("touch", -signal.SIGSEGV)

    def test_a_copy_that_is_not_waited_for_has_not_happened(self):
        self.assertEqual(self.misuse("read_too_soon").stdout, "0\n")

    def test_a_nonblocking_stream_overtakes_a_copy_from_pageable_memory(self):
        self.assertEqual(self.misuse("overtake_the_default_stream").stdout, "1\n")

    def test_a_call_without_a_context_is_refused(self):
        self.assertEqual(self.misuse("copy_without_a_context").stdout, "201\n")

    def test_what_would_be_undefined_aborts(self):
        for mistake, words in {
            "copy_too_much": "a copy reads 1000 bytes from byte 1 of an allocation of 1000",
            "copy_freed_memory": "which is freed or was never allocated",
            "use_a_dead_stream": "a stream is used after its context was destroyed or reset",
            "store_misaligned": "which is misaligned",
            "store_past_the_end": "which is freed or was never allocated",
            "store_in_pageable_memory": "in pageable host memory",
        }.items():
            with self.subTest(mistake):
                self.assertIn(words, self.misuse(mistake, -signal.SIGABRT).stderr)
