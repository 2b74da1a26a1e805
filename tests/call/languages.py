"""Calls across C, Java, C#, Fortran and Python. Tests.cmake runs this module, except under a sanitizer.

programs/peer.c, Peer.java, peer.f90 and peer.py, and dotnet/Binding/CallPeer.cs, are one program in five
languages. Each word of its arguments is a meeting: "c" to call or "s" to serve, and then the world rank of
the other group's leader. Both sides check all that they receive from the service `peer`:

    refuse    fails at server 1
    six       six integers as gather, reduce, scan, and again but scattered; the fold is 3 * left - right
    greet     name(r), where r is the sender's rank: "größe " and r stars
    words     string[]: name(0) to name(r)
    matrix    float64[,] of r + 1 rows and 3 columns, where (i, j) is 100 r + 10 i + j
    points    {id: int32, x: float64}[] of r points, where point k is {10 r + k, k + 0.5}
    sample    {name(r), valid: r is odd, origin: {r, 0.25}, tags: words, stress: matrix}
    twice     doubles a distributed array in blocks; the clients start it and wait
    box       doubles a 7 x 5 array, where (i, j) is 100 i + j: from blocks of columns to blocks of rows
    cyclic    the same, from rows dealt out in pairs to columns dealt out singly
    listed    the same, from the elements n = 5 i + j dealt out singly and descending, to those dealt in pairs
    linger    runs until it is cancelled, which the time limit of client 0 does
    complain  fails at server 1 and has no results, so the failure arrives at the stop
"""

import itertools
import unittest

import test_example
from launching import BUILD, LaunchTest
from toolchains import PROGRAMS, compile_fortran, find_python, needs_fortran, needs_python

DOTNET = BUILD / "dotnet/bin"
HAS_JAVA = (BUILD / "share/java/dunlin-mpi.jar").exists()
HAS_DOTNET = (DOTNET / "Binding/release/Binding.dll").exists()
LIBRARIES = {"LD_LIBRARY_PATH": str(BUILD / "lib")}
RANKS = {"C": 3, "Java": 2, "C#": 4, "Fortran": 3, "Python": 2}


class Languages(LaunchTest):
    def program(self, language, meetings):
        if language == "C":
            return [BUILD / "tests/call/programs/peer", *meetings]
        if language == "Fortran":
            return [compile_fortran(self, PROGRAMS / "expect.f90", PROGRAMS / "peer.f90"), *meetings]
        if language == "Python":
            return [find_python(), "-B", "-m", "mpi4py", PROGRAMS / "peer.py", *meetings]
        if language == "Java":
            options = ["-J-XX:TieredStopAtLevel=1", "-Xlint:all", "-Werror", "-encoding", "UTF-8", "-d", "."]
            self.command(BUILD / "bin/mpijavac", *options, PROGRAMS / "Peer.java")
            return [
                BUILD / "bin/mpijava",
                "-Xcheck:jni",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",  # ranks that meet at its file say so on standard output
                "Peer",
                *meetings,
            ]
        binding = DOTNET / "Binding/release/Binding.dll"
        return ["dotnet", binding, "MPI.Tests.CallPeer.Meet", " ".join(meetings)]

    def cross(self, ranks):
        """One job, in which the languages meet in every order."""
        leaders = dict(zip(ranks, itertools.accumulate([0, *ranks.values()])))
        meetings = {language: [] for language in ranks}
        for client, server in itertools.permutations(ranks, 2):
            meetings[client].append(f"c{leaders[server]}")
            meetings[server].append(f"s{leaders[client]}")
        words = []
        for language, count in ranks.items():
            words += [":", "-n", str(count), *self.program(language, meetings[language])]
        expected = sorted(f"{language} {meeting}" for language in ranks for meeting in meetings[language])
        self.assertEqual(self.lines(*words[1:], variables=LIBRARIES), expected)

    @unittest.skipUnless(HAS_JAVA and HAS_DOTNET, "needs default-jdk-headless and the .NET 10 SDK")
    @needs_fortran
    @needs_python
    def test_each_language_calls_each_other_one(self):
        self.cross(RANKS)

    @unittest.skipUnless(HAS_DOTNET, "needs the .NET 10 SDK")
    def test_the_example_in_c_sharp_gives_the_same_flame(self):
        coupled = ["dotnet", DOTNET / "Coupled/release/Coupled.dll"]
        words = ["-n", "3", *coupled, "transport", ":", "-n", "2", *coupled, "chemistry"]
        self.assertEqual(self.launch(*words, variables=LIBRARIES).stdout, test_example.serial_output())
