"""mpicc and mpicxx compile, link and answer the questions of build systems."""

import shlex

from commands import BUILD, SUM_RANKS, CommandTest

MPICC = BUILD / "bin/mpicc"
MPICXX = BUILD / "bin/mpicxx"
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
INCLUDE = f"-I{BUILD}/include"


class Wrappers(CommandTest):
    def shown(self, *arguments, **variables):
        return shlex.split(self.output(MPICC, *arguments, **variables))

    def test_a_program_runs_alone_and_under_both_launcher_names(self):
        self.assertEqual(self.output(MPICC, "-std=c99", *STRICT, SUM_RANKS), "")
        self.assertEqual(self.output("./a.out"), "sum 0\n")
        self.assertEqual(self.output(BUILD / "bin/mpirun", "-np", "2", "./a.out"), "sum 1\n")
        self.check_sum_ranks(BUILD, "./a.out")

    def test_cxx_compiles_and_links_in_separate_steps(self):
        self.assertEqual(self.output(MPICXX, *STRICT, "-x", "c++", "-c", SUM_RANKS), "")
        self.output(BUILD / "bin/mpic++", "sum_ranks.o")
        self.check_sum_ranks(BUILD, "./a.out")

    def test_the_library_path_can_override_the_one_built_in(self):
        self.output(MPICC, SUM_RANKS)
        self.assertRegex(self.output("readelf", "-d", "a.out"), r"\(RUNPATH\)")

    def test_arguments_stay_whole(self):
        arguments = ['-DGREETING="two  words, $HOME * `id`"', SUM_RANKS, "-o", "my program"]
        self.output(MPICC, *arguments)
        self.assertEqual(self.output("./my program"), "two  words, $HOME * `id` 0\n")

    def test_a_shown_command_means_the_same_to_a_shell(self):
        arguments = ["-Ia b", '-DX="$y\\n"', "", "it's", "`id`", "*", "~"]
        command = self.output(MPICC, "-show", "-cc=printf %s\\n", "-c", *arguments)
        self.assertEqual(self.output("sh", "-c", command).splitlines()[-len(arguments) :], arguments)

    def test_queries(self):
        for query in ("-show", "-showme", "--showme", "-link-info", "-link_info"):
            self.assertLessEqual({"cc", INCLUDE, "-lmpi_abi"}, set(self.shown(query)), query)
        for query in ("-compile-info", "-compile_info", "-showme:compile", "--showme:compile"):
            self.assertIn(INCLUDE, self.shown(query))
            self.assertNotIn("-lmpi_abi", self.shown(query))
        self.assertIn(f"-L{BUILD}/lib", self.shown("--showme:link"))
        self.assertEqual(self.shown("-showme:incdirs"), [f"{BUILD}/include"])
        self.assertEqual(self.shown("-showme:libdirs"), [f"{BUILD}/lib"])
        self.assertEqual(self.shown("-showme:libs"), ["mpi_abi"])
        self.assertRegex(self.output(MPICC, "--showme:version"), r"^Dunlin \d+\.\d+\.\d+\n$")
        self.assertIn("-showme:nonsense", self.output(MPICC, "-showme:nonsense", status=2))
        self.assertIn("DUNLIN_CXX", self.output(MPICXX, "--help"))

    def test_no_link_flags_unless_linking(self):
        for flag in ("-c", "-S", "-E", "-M", "-MM"):
            self.assertNotIn("-lmpi_abi", self.shown("-show", flag, "x.c"))
        self.assertIn("version", self.output(MPICC, "-v"))

    def test_the_compiler_can_be_chosen(self):
        self.assertEqual(self.shown("-showme:command", DUNLIN_CC="ccache clang"), ["ccache", "clang"])
        self.assertEqual(self.shown("-show", "-cc=icx", DUNLIN_CC="clang")[0], "icx")

    def test_the_status_is_the_compilers(self):
        self.assertIn("absent.c", self.output(MPICC, "absent.c", status=1))

    def test_a_link_from_elsewhere_finds_the_library(self):
        (self.here / "cc").symlink_to(MPICC)
        self.assertIn(INCLUDE, shlex.split(self.output("./cc", "-show")))
