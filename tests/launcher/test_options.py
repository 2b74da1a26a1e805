"""The command line: counts, several programs, environment, directories, binding and mistakes."""

import os
import resource
import socket
import unittest

from launching import BUILD, RANK, SANITIZED, LaunchTest

CPUS = sorted(os.sched_getaffinity(0))


def shell(script):
    return ["sh", "-c", script]


class Counts(LaunchTest):
    def test_every_spelling_of_the_count(self):
        (self.here / "hosts").write_text(f"# two\nlocalhost slots=1\n\n{socket.gethostname()}:1\n")
        direct = [
            "-n 2",
            "-np 2",
            "--np 2",
            "--n=2",
            "-c 2",
            "-n 2 --",
            "-n 2 -soft 7,8:1:-3",
            "-n 2 -hosts 127.0.0.1",
        ]
        implied = ["-ppn 2", "-N 2", "--map-by ppr:2:node", "-H localhost:2", "-hostfile hosts"]
        for spelling in direct + implied:
            with self.subTest(spelling):
                self.assertEqual(self.lines(*spelling.split(), "printenv", "PMI_RANK"), ["0", "1"])

    def test_max_slots_does_not_limit_a_job_on_this_machine_alone(self):
        (self.here / "hosts").write_text("localhost slots=1 max_slots=1\n")
        self.assertEqual(self.lines("-hostfile", "hosts", "-n", "2", "printenv", "PMI_RANK"), ["0", "1"])

    def test_one_rank_by_default_and_as_mpirun(self):
        self.assertEqual(self.command(BUILD / "bin/mpirun", RANK, "hello").stdout, "0 of 1\n")

    def test_flags_for_root_and_for_too_many_ranks_are_accepted(self):
        flags = "--allow-run-as-root --oversubscribe --mca btl self,vader -launcher fork"
        count = len(CPUS) + 1
        self.assertEqual(len(self.lines(*flags.split(), "-n", str(count), RANK, "hello")), count)

    def test_programs_joined_by_a_colon_form_one_job(self):
        first, second = ["-n", "2", RANK, "attributes"], [RANK, "attributes"]
        expected = ["0: appnum 0 universe 9", "1: appnum 0 universe 9", "2: appnum 1 universe 9"]
        self.assertEqual(self.lines("-usize", "9", *first, ":", *second), expected)
        (self.here / "programs").write_text(f"{' '.join(first)}\n# and\n{' '.join(second)}")
        self.assertEqual(self.lines("-usize", "9", "-configfile", "programs"), expected)

    def test_arguments_arrive_unchanged(self):
        result = self.launch("printf", "<%s>", "-n", "", "a b", "::")
        self.assertEqual(result.stdout, "<-n><><a b><::>")

    def test_256_ranks_under_a_low_descriptor_limit(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_NOFILE, (128, 1024))

        self.assertEqual(self.lines("-n", "256", *shell("ulimit -n"), preexec_fn=limit), ["128"] * 256)
        if not SANITIZED:
            self.assertEqual(len(set(self.lines("-n", "256", RANK, "hello", preexec_fn=limit))), 256)

    def test_too_few_descriptors_is_a_clear_error(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))

        result = self.launch("-n", "100", "sleep", "999", preexec_fn=limit, status=1)
        self.assertIn("ulimit -Hn", result.stderr)


class Environment(LaunchTest):
    show = shell('echo "$PMI_RANK ${A-no} ${B-no}"')

    def test_variables_for_one_program_and_for_all(self):
        words = ["-genv", "A", "1", "-env", "B", "2", *self.show, ":", "-env", "A=3", *self.show]
        self.assertEqual(self.lines(*words, variables={"A": "0"}), ["0 1 2", "1 3 no"])
        words = ["-x", "A=1", *self.show, ":", "-x", "B=2", *self.show]
        self.assertEqual(self.lines(*words), ["0 1 no", "1 1 2"])

    def test_variables_are_inherited_unless_restricted(self):
        variables = {"A": "1", "B": "2"}
        self.assertEqual(self.lines(*self.show, variables=variables), ["0 1 2"])
        self.assertEqual(self.lines("-envlist", "B", *self.show, variables=variables), ["0 no 2"])
        self.assertEqual(self.lines("-genvnone", "-x", "A", *self.show, variables=variables), ["0 1 no"])

    def test_one_program_may_inherit_all_though_the_others_do_not(self):
        words = ["-genvnone", *self.show, ":", "-envall", *self.show]
        self.assertEqual(self.lines(*words, variables={"A": "1"}), ["0 no no", "1 1 no"])

    def test_options_that_stand_for_variables(self):
        words = [
            "-iface",
            "lo",
            "--prefix",
            "/p",
            "-x",
            "PMI_DEBUG=1",
            "printenv",
            "FI_TCP_IFACE",
            "PMI_DEBUG",
        ]
        self.assertEqual(self.lines(*words, "PATH"), [f"/p/bin:{os.environ['PATH']}", "1", "lo"])

    def test_working_directories(self):
        (self.here / "a/b").mkdir(parents=True)
        words = ["-gwdir", "a", "pwd", ":", "-wdir", "b", "printenv", "PWD"]
        self.assertEqual(self.lines(*words), [f"{self.here}/a", f"{self.here}/a/b"])

    def test_where_a_program_is_found(self):
        (self.here / "tools").mkdir()
        for name in ("tools/inner", "outer"):
            (self.here / name).write_text(f"echo {name}")
            (self.here / name).chmod(0o755)
        self.assertEqual(self.lines("outer"), ["outer"])
        self.assertEqual(self.lines("-path", "nowhere:tools", "inner"), ["tools/inner"])
        self.assertEqual(self.lines("-wdir", "tools", "./inner"), ["tools/inner"])
        self.assertEqual(self.lines("-wdir", "tools", "./outer"), ["outer"])


@unittest.skipIf(len(CPUS) < 2, "needs two processors")
class Binding(LaunchTest):
    def masks(self, *words):
        masks = []
        for line in self.lines("-l", *words, "grep", "Cpus_allowed:", "/proc/self/status"):
            bits = int(line.split()[-1].replace(",", ""), 16)
            masks.append([cpu for cpu in range(bits.bit_length()) if bits >> cpu & 1])
        return masks

    def test_ranks_share_out_all_processors(self):
        self.assertEqual(self.masks("-n", "1"), [CPUS])
        first, second = self.masks("-n", "2")
        self.assertEqual(sorted(first + second), CPUS)

    def test_too_many_ranks_are_left_to_the_kernel(self):
        two = f"{CPUS[0]},{CPUS[1]}"
        self.assertEqual(self.masks("--cpu-set", two, "-n", "3"), [CPUS[:2]] * 3)
        self.assertEqual(self.masks("--bind-to", "none", "-n", "2"), [CPUS] * 2)

    def test_explicit_binding_wraps_round(self):
        two = ["--cpu-set", f"{CPUS[0]},{CPUS[1]}"]
        self.assertEqual(self.masks(*two, "-bind-to", "hwthread", "-n", "3"), [CPUS[:1], CPUS[1:2], CPUS[:1]])
        self.assertEqual(self.masks(*two, "--map-by", "slot:PE=2"), [CPUS[:2]])

    def test_bindings_are_reported(self):
        result = self.launch("--report-bindings", "--bind-to", "hwthread", "true")
        self.assertEqual(result.stderr, f"mpiexec: rank 0 is bound to processors {CPUS[0]}\n")


class Mistakes(LaunchTest):
    def test_help_and_version(self):
        self.assertIn("-timeout SECONDS", self.launch("--help").stdout)
        self.assertIn("Dunlin", self.launch("--version").stdout)

    def test_each_mistake_is_named(self):
        (self.here / "data").write_text("")
        (self.here / "programs").write_text("true")
        for words, status, message in (
            ("", 2, "no program"),
            ("true :", 2, "no program"),
            ("-n", 2, "-n needs a value"),
            ("-n 0 true", 2, 'not "0"'),
            ("-n 2x true", 2, 'not "2x"'),
            ("-n 65536 true : true", 2, "at most 65536"),
            ("--frobnicate true", 2, "unknown option --frobnicate"),
            ("--timeout soon true", 2, "seconds"),
            ("--bind-to moon true", 2, "moon"),
            ("--cpu-set 3-1 true", 2, "3-1"),
            ("--stdin 1 true", 2, "no rank 1"),
            ("-host -oProxyCommand=x true", 2, "not the name of a host"),
            ("-env PMI_RANK 3 true", 2, "sets that variable itself"),
            ("-n 3 -soft 2:8:2 true", 2, "leaves out 3"),
            ("-arch vax true", 2, 'arch is "vax"'),
            ("-disable-auto-cleanup true", 2, "cannot be obeyed"),
            ("-prepend-pattern %t true", 2, "no %t"),
            ("-envnone -configfile programs", 2, "belongs on its line"),
            ("-f absent true", 2, "cannot read absent"),
            ("-wdir absent true", 126, "cannot run in absent"),
            ("./data", 126, "Permission denied"),
            ("echo : ./absent", 127, "cannot run ./absent: No such file"),
        ):
            with self.subTest(words):
                result = self.launch(*words.split(), status=status)
                self.assertIn(message, result.stderr)
                self.assertEqual(result.stdout, "")
