# labels: java
"""mpijavac, mpijava, the examples, and the jars as a user meets them."""

import os
import shlex
import shutil
import subprocess
import tempfile
import unittest
import zipfile
from pathlib import Path
from xml.etree import ElementTree

from launching import BUILD, LOCAL_SHELL, LOOPBACK, MPIEXEC, LaunchTest

SOURCE = Path(__file__).resolve().parents[2]
JARS = BUILD / "share/java"
MPIJAVA = str(BUILD / "bin/mpijava")
MPIJAVAC = str(BUILD / "bin/mpijavac")
# Virtual machines that start together may meet at a file of performance data, and say so on standard output.
QUICK = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData")


def setUpModule():
    if not Path(MPIJAVA).exists():
        print("This needs the Java binding, which needs default-jdk-headless.", flush=True)
        os._exit(77)


class Wrappers(LaunchTest):
    def shown(self, *words, class_path=""):
        variables = {"CLASSPATH": class_path, "JAVA_HOME": ""}
        return shlex.split(self.command(words[0], "--showme", *words[1:], variables=variables).stdout)

    def test_the_class_path_is_extended(self):
        jar = JARS / "dunlin-mpi.jar"
        self.assertEqual(self.shown(MPIJAVAC, "A.java"), ["javac", "-cp", f"{jar}:.", "A.java"])
        self.assertIn(f"{jar}:a b", self.shown(MPIJAVA, "Main", class_path="a b"))
        self.assertIn(f"{jar}:c/*", self.shown(MPIJAVA, "--class-path=c/*", "Main", class_path="a"))
        self.assertIn(f"{JARS}/dunlin-mpj.jar:d", self.shown(MPIJAVAC, "A.java", "-cp", "d", "--api", "1.2"))

    def test_what_follows_the_main_class_belongs_to_the_program(self):
        arguments = ["Main", "-cp", "$HOME", "--api", "", "--help"]
        shown = self.shown(MPIJAVA, "--add-modules", "java.sql", "-classpath", "x", *arguments)
        self.assertEqual(shown[-9:], [f"{JARS}/dunlin-mpi.jar:x", "--add-modules", "java.sql", *arguments])

    def test_bad_options_are_named(self):
        self.assertIn("openmpi and 1.2", self.command(MPIJAVA, "--api", "2", "Main", status=2).stderr)
        self.assertIn("-cp needs a value", self.command(MPIJAVAC, "-cp", status=2).stderr)

    def given_to_java(self, version, *words):
        """$CLASSPATH and the words that a java of that version gets from mpiexec."""
        java = self.here / "a b/bin/java"
        java.parent.mkdir(parents=True, exist_ok=True)
        java.write_text('#!/bin/sh\nprintf "%s\\n" "$CLASSPATH" "$@"\n')
        java.chmod(0o755)
        if version:
            release = f'JAVA_VERSION="{version}"\nMODULES="java.base java.instrument"\n'
            (self.here / "a b/release").write_text(release)
        variables = {"CLASSPATH": "own", "JDK_JAVA_OPTIONS": ""}
        return self.launch("-n", "1", java, *words, variables=variables).stdout.splitlines()

    def test_a_java_that_is_too_old_is_left_alone(self):
        self.assertEqual(self.given_to_java("11.0.2", "Main"), ["own", "Main"])

    def test_a_java_of_unknown_age_gets_no_option_that_it_might_refuse(self):
        self.assertEqual(self.given_to_java(None, "-jar", "a.jar")[1:], ["-jar", "a.jar"])

    def test_the_words_of_plain_java_keep_their_places(self):
        jar = JARS / "dunlin-mpi.jar"
        for words in (
            ["@options", "-cp", "x", "--help"],
            ["-p", "a b", "--module=app/Main", "--api", "-cp", "$HOME"],
            ["--help"],
        ):
            self.assertEqual(self.given_to_java("25", *words)[-len(words) :], words)
        given = self.given_to_java("25", "-ea", "-cp", "a b/*", "Main", "-cp", "x")
        self.assertEqual(given[-6:], ["-ea", "-cp", f"a b/*:{jar}", "Main", "-cp", "x"])

    def test_pins_do_not_use_up_the_retries_of_an_allocation(self):
        retries = "-XX:GCLockerRetryAllocationCount=1000000"
        self.assertIn(retries, self.given_to_java("21.0.1", "Main"))
        self.assertNotIn(retries, self.given_to_java("25", "Main"))
        (self.here / "a b/release").write_text('JAVA_VERSION="17"\n')
        result = self.command(MPIJAVA, "Main", variables={"JAVA_HOME": str(self.here / "a b")})
        self.assertIn(retries, result.stdout.splitlines())


class Programs(LaunchTest):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.classes = Path(folder.name)
        lint = ["-Xlint:all", "-Werror", *(f"-J{option}" for option in QUICK), "-d", cls.classes]
        examples, bench = SOURCE / "examples/java", SOURCE / "bench/java"
        programs = SOURCE / "tests/java/programs"
        for api, folder, example, benchmark in (
            ("openmpi", "openmpi", "Pi.java", "OpenMpiCases.java"),
            ("1.2", "mpj", "Words.java", "MpjCases.java"),
        ):
            sources = [
                examples / example,
                bench / "Bench.java",
                bench / benchmark,
                *(programs / folder).iterdir(),
                *([bench / "CallCases.java"] if api == "openmpi" else []),
            ]
            subprocess.run([MPIJAVAC, "--api", api, *lint, *sources], check=True)

    def test_a_program_in_the_current_folder_runs(self):
        shutil.copy(self.classes / "Pi.class", self.here)
        lines = self.lines("-n", "2", MPIJAVA, *QUICK, "Pi", variables={"CLASSPATH": ""})
        self.assertEqual(lines, ["2 ranks make pi 3.141592654"])

    def test_a_program_in_a_jar_runs(self):
        self.write_jar("words.jar", "Words")
        lines = self.lines("-n", "2", MPIJAVA, "--api", "1.2", *QUICK, "-jar", "words.jar")
        self.assertEqual(lines, ["{bird=2, birds=2, more=2, one=2, two=1}"])

    def write_jar(self, name, main, manifest=""):
        with zipfile.ZipFile(self.here / name, "w") as jar:
            jar.writestr("META-INF/MANIFEST.MF", f"Main-Class: {main}\n{manifest}")
            jar.write(self.classes / f"{main}.class", f"{main}.class")

    def test_plain_java_gets_the_classes_however_its_class_path_is_given(self):
        self.write_jar("pi.jar", "Pi")
        (self.here / "options").write_text("-cp pi.jar")
        (self.here / "elsewhere").write_text("-cp nowhere")
        for class_path, *words in (
            ("pi.jar", "Pi"),
            ("nowhere", "-cp", "pi.jar", "Pi", "-cp", "an argument"),
            ("nowhere", "-jar", "pi.jar"),
            ("nowhere", "@options", "Pi"),
            ("nowhere", "@elsewhere", "-cp", "pi.jar", "Pi"),
            ("nowhere", "-Djava.class.path=pi.jar", "Pi"),
        ):
            with self.subTest(words=words):
                lines = self.lines("-n", "1", "java", *QUICK, *words, variables={"CLASSPATH": class_path})
                self.assertEqual(lines, ["1 ranks make pi 3.141592654"])
        shutil.copy(self.classes / "Pi.class", self.here)
        hosts = ("--remote-shell", LOCAL_SHELL, "--host", "a,b")
        lines = self.lines(
            *hosts, shutil.which("java"), *QUICK, "Pi", variables={"CLASSPATH": "", **LOOPBACK}
        )
        self.assertEqual(lines, ["2 ranks make pi 3.141592654"])

    def test_plain_java_keeps_the_api_that_the_program_brings(self):
        shutil.copy(JARS / "dunlin-mpj.jar", self.here)
        self.write_jar("words.jar", "Words", "Class-Path: dunlin-mpj.jar\n")
        for words in (("-jar", "words.jar"), ("-cp", "words.jar", "Words")):
            lines = self.lines("-n", "2", "java", *QUICK, *words)
            self.assertEqual(lines, ["{bird=2, birds=2, more=2, one=2, two=1}"])

    def test_a_program_run_from_its_source_receives_its_own_classes(self):
        # The second class path holds other classes of the same names, as it does after an earlier mpijavac.
        for api, program, ranks in (("1.2", "mpj/OwnObjects", "1"), ("openmpi", "openmpi/OwnCalls", "2")):
            for class_path in (self.here, self.classes):
                with self.subTest(program=program, class_path=class_path):
                    source = SOURCE / f"tests/java/programs/{program}.java"
                    lines = self.lines("-n", ranks, MPIJAVA, "--api", api, *QUICK, "-cp", class_path, source)
                    self.assertEqual(lines, ["Point[x=42]"])

    def test_a_servers_exception_arrives_though_it_strands_the_others(self):
        error = self.launch("-n", "3", MPIJAVA, *QUICK, "-cp", self.classes, "OwnCalls", status=1).stderr
        self.assertIn("CallException: server 1 in Mover.move: java.lang.ArithmeticException: diverged", error)
        self.assertIn("the other servers have not finished the call", error)

    def test_finalize_ends_the_future_of_a_call_that_is_still_pending(self):
        result = self.launch("-n", "2", MPIJAVA, *QUICK, "-cp", self.classes, "Unanswered", status=1)
        self.assertEqual(
            result.stdout.splitlines(),
            ["MPI.Finalize was called before the call had ended", "MPI.Finalize has been called"],
        )
        self.assertIn("Unanswered.java", result.stderr)

    def test_a_copied_jar_finds_its_library_or_says_how(self):
        jar = shutil.copy(JARS / "dunlin-mpi.jar", self.here)
        java = (shutil.which("java"), *QUICK, "-cp", f"{jar}:{self.classes}", "Pi")
        nowhere = {"PATH": "/nonexistent", "LD_LIBRARY_PATH": ""}
        self.assertIn("make pi", self.command(MPIEXEC, "-n", "1", *java, variables=nowhere).stdout)
        self.assertIn("make pi", self.command(*java, variables={"PATH": str(BUILD / "bin")}).stdout)
        error = self.command(*java, status=1, variables=nowhere).stderr
        self.assertIn("put Dunlin's bin folder on the PATH", error)

    def test_a_moved_installation_works(self):
        moved = self.here / "a b"
        for part in ("bin/mpijava", "share/java/dunlin-mpi.jar"):
            (moved / part).parent.mkdir(parents=True)
            shutil.copy(BUILD / part, moved / part)
        (moved / "lib").symlink_to(BUILD / "lib")
        result = self.command(moved / "bin/mpijava", *QUICK, "-cp", self.classes, "Pi")
        self.assertEqual(result.stdout, "1 ranks make pi 3.141592654\n")

    def test_calls_outside_the_life_of_mpi_throw_and_spawn_works_inside_it(self):
        lines = self.lines("-n", "1", MPIJAVA, *QUICK, "-cp", self.classes, "Life", MPIJAVA, self.classes)
        self.assertEqual(
            lines, ["MPI.Finalize has been called", "MPI.Init has not been called", "child got 42"]
        )

    def test_finalize_finishes_a_send_that_nobody_waited_for(self):
        self.assertEqual(self.lines("-n", "2", MPIJAVA, *QUICK, "-cp", self.classes, "Unwaited"), ["42"])

    def test_the_longest_message_of_objects_is_a_setting(self):
        for value, complaint in (("1g", "is '1g', not a number of bytes"), ("10", "a message holds 10")):
            setting = f"-Ddunlin.maxObjectBytes={value}"
            words = (MPIJAVA, "--api", "1.2", *QUICK, setting, "-cp", self.classes, "Echo")
            self.assertIn(complaint, self.command(*words, status=1).stderr)

    def test_a_deadlock_report_points_into_the_java_source(self):
        error = self.launch("-n", "2", MPIJAVA, *QUICK, "-cp", self.classes, "Stuck", status=1).stderr
        self.assertIn("ranks 0-1 wait in MPI_Recv at Stuck.java:10 in main", error)

    def test_an_uncaught_exception_ends_the_job(self):
        error = self.launch("-n", "2", MPIJAVA, *QUICK, "-cp", self.classes, "Uncaught", status=1).stderr
        self.assertIn("mpi.MPIException: MPI_ERR_RANK", error)


class Jars(unittest.TestCase):
    def test_each_has_sources_javadoc_and_a_pom(self):
        for artifact, name in (("dunlin-mpi", "Win"), ("dunlin-mpj", "User_function")):
            for suffix, entry in (("", "class"), ("-sources", "java"), ("-javadoc", "html")):
                with zipfile.ZipFile(JARS / f"{artifact}{suffix}.jar") as jar:
                    self.assertIn(f"mpi/{name}.{entry}", jar.namelist())
            self.assertEqual(ElementTree.parse(JARS / f"{artifact}.pom").findtext("{*}artifactId"), artifact)
