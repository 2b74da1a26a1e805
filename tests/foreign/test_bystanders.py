"""Programs that want no MPI do not notice the redirection."""

import shutil
import unittest

from foreigners import PRIVATE, ForeignTest
from launching import BUILD


class Bystanders(ForeignTest):
    def test_the_users_own_module_stays_and_ours_is_named_once(self):
        source = "unsigned la_version(unsigned version) { return version; }"
        own = self.compile("own.so", source, "-shared", "-fPIC")
        lines = self.lines("-x", f"LD_AUDIT={own}", BUILD / "bin/mpiexec", "printenv", "LD_AUDIT")
        self.assertEqual(lines, [f"{PRIVATE}/redirect.so:{own}"])

    def test_libraries_with_much_static_thread_storage_load(self):
        options = ("-shared", "-fPIC", "-ftls-model=initial-exec")
        libraries = [
            self.compile(
                f"lib{name}.so",
                f"__thread char {name}_room[70000]; int {name}(void) {{ return ++{name}_room[69999]; }}",
                *options,
            )
            for name in ("first", "second")
        ]
        source = """
        int first(void), second(void), printf(const char *, ...);
        int main(int count, char **words) { printf("%d %s\\n", first() + second(), words[1]); }"""
        program = self.compile("roomy", source, *libraries)
        self.assertEqual(self.lines(program, "a b"), ["2 a b"])
        self.assertEqual(
            self.lines(program, "c", variables={"GLIBC_TUNABLES": "glibc.malloc.perturb=1"}), ["2 c"]
        )

    @unittest.skipUnless(shutil.which("valgrind"), "there is no valgrind (apt install valgrind)")
    def test_valgrind_reports_nothing(self):
        result = self.launch("valgrind", "-q", "--error-exitcode=9", "true")
        self.assertEqual(result.stderr, "")
