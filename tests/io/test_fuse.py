"""Ranks see each other's writes through FUSE, whose mounts have their own caches and their own locks."""

import shutil
import subprocess
import unittest

from launching import BUILD, FAR, MPIEXEC, LaunchTest

PROGRAM = BUILD / "tests/io/programs/two_mounts"

# The mounts and their servers end with these namespaces.
APART = "unshare", "--map-root-user", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"
MOUNT = """
mkdir store first second
for each in first second; do
    bindfs --no-allow-other -o kernel_cache,attr_timeout=600 store $each || exit
done
"$@"
"""


@unittest.skipUnless(shutil.which("bindfs"), "install bindfs")
class TwoMounts(LaunchTest):
    def run_part(self, part, **variables):
        folder = self.here / f"{part}-{len(variables)}"
        folder.mkdir()
        words = *APART, "sh", "-c", f"cd {folder.name} && {MOUNT}", "sh"
        self.command(*words, MPIEXEC, "-n", "2", PROGRAM, "first", "second", part, variables=variables)

    def holds(self, part):
        if subprocess.run([*APART, "sh", "-c", MOUNT], cwd=self.here, capture_output=True).returncode != 0:
            self.skipTest("FUSE cannot be mounted here")
        with self.subTest("one machine"):
            self.run_part(part)
        if shutil.which("fi_info"):
            with self.subTest("two machines"):
                self.run_part(part, **FAR)

    def test_sync_barrier_sync(self):
        self.holds("synced")

    def test_atomic_mode_needs_no_sync(self):
        self.holds("atomic")

    def test_atomic_mode_keeps_calls_whole(self):
        self.holds("whole")

    def test_close_then_open(self):
        self.holds("reopened")

    def test_a_reader_that_syncs(self):
        self.holds("kept")
