"""install-missing.sh asks for just the packages that are absent. The commands it finds are stand-ins."""

import os
import shutil

from commands import SOURCE, CommandTest


class MissingPackages(CommandTest):
    def install(self, purpose, present, status=0):
        for name in present:
            (self.here / name).write_text(f'#!/bin/sh\necho {name} "$@"\n')
            (self.here / name).chmod(0o755)
        script = SOURCE / "cmake/install-missing.sh"
        return self.output(shutil.which("bash"), script, purpose, status=status, PATH=self.here, CC="cc")

    def test_nothing_is_installed_when_all_is_there(self):
        self.assertEqual(self.install("build", ["apt-get", "cc", "cmake", "make", "python3"]), "")

    def test_only_what_is_missing_is_installed(self):
        lines = self.install("test", ["apt-get", "env", "sudo", "make", "nm", "python3"]).splitlines()
        self.assertRegex(lines[-1], r"apt-get install .*recommends g\+\+ pkg-config .*gcc libc6-dev cmake$")
        self.assertNotIn("binutils", lines[-1])
        self.assertEqual(lines[-1].startswith("sudo"), os.geteuid() != 0)

    def test_without_apt_the_packages_are_named(self):
        self.assertIn("try again: cmake", self.install("build", ["cc", "make", "python3"], status=1))


class Reconfiguring(CommandTest):
    def configures(self):
        cmake, packages = self.here / "cmake", self.here / "packages"
        cmake.write_text(f'#!/bin/sh\necho cmake "$1"\n[ "$1" != -E ] || {shutil.which("cmake")} "$@"\n')
        cmake.chmod(0o755)
        words = ("make", "-C", SOURCE, f"BUILD={self.here}", f"SYSTEM_PACKAGES={packages}", "OPTIONS=")
        return "cmake -S" in self.output(*words, PATH=f"{self.here}:{os.environ['PATH']}", MAKEFLAGS="")

    def test_make_configures_again_only_after_packages_have_changed(self):
        self.assertEqual([self.configures(), self.configures()], [True, False])
        os.utime(self.here / "configured", (0, 0))
        (self.here / "packages").touch()
        self.assertEqual([self.configures(), self.configures()], [True, False])
