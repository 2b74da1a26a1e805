"""Calls across C, Java and C#. Tests.cmake runs this module, except under a sanitizer.

programs/peer.c, programs/Peer.java and dotnet/Binding/CallPeer.cs are one program in three languages. Each
word of its arguments is a meeting: "c" to call or "s" to serve, and then the world rank of the other group's
leader. Both sides check what they receive from this service:

    six       six integers as gather, reduce, scan, and again but scattered; the fold is 3 * left - right
    greet     strings of different lengths, with letters beyond ASCII
    twice     doubles a distributed array; the clients start it and wait
    refuse    fails at server 1
    complain  the same without results, so it arrives at the stop
"""

import itertools
import unittest
from pathlib import Path

import test_example
from launching import BUILD, LaunchTest

PROGRAMS = Path(__file__).resolve().parent / "programs"
DOTNET = BUILD / "dotnet/bin"
HAS_JAVA = (BUILD / "share/java/dunlin-mpi.jar").exists()
HAS_DOTNET = (DOTNET / "Binding/release/Binding.dll").exists()
LIBRARIES = {"LD_LIBRARY_PATH": str(BUILD / "lib")}
RANKS = {"C": 3, "Java": 2, "C#": 4}


def program(language, meetings):
    if language == "C":
        return [BUILD / "tests/call/programs/peer", *meetings]
    if language == "Java":
        return [
            BUILD / "bin/mpijava",
            "-Xcheck:jni",
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-XX:-UsePerfData",  # ranks that meet at its file say so on standard output
            "Peer",
            *meetings,
        ]
    return ["dotnet", DOTNET / "Binding/release/Binding.dll", "MPI.Tests.CallPeer.Meet", " ".join(meetings)]


class Languages(LaunchTest):
    @unittest.skipUnless(HAS_JAVA and HAS_DOTNET, "needs default-jdk-headless and the .NET 10 SDK")
    def test_each_language_calls_each_other_one(self):
        options = ["-J-XX:TieredStopAtLevel=1", "-Xlint:all", "-Werror", "-encoding", "UTF-8", "-d", "."]
        self.command(BUILD / "bin/mpijavac", *options, PROGRAMS / "Peer.java")
        leaders = dict(zip(RANKS, itertools.accumulate([0, *RANKS.values()])))
        meetings = {language: [] for language in RANKS}
        for client, server in itertools.permutations(RANKS, 2):
            meetings[client].append(f"c{leaders[server]}")
            meetings[server].append(f"s{leaders[client]}")
        words = []
        for language, ranks in RANKS.items():
            words += [":", "-n", str(ranks), *program(language, meetings[language])]
        expected = sorted(f"{language} {meeting}" for language in RANKS for meeting in meetings[language])
        self.assertEqual(self.lines(*words[1:], variables=LIBRARIES), expected)

    @unittest.skipUnless(HAS_DOTNET, "needs the .NET 10 SDK")
    def test_the_example_in_c_sharp_gives_the_same_flame(self):
        coupled = ["dotnet", DOTNET / "Coupled/release/Coupled.dll"]
        words = ["-n", "3", *coupled, "transport", ":", "-n", "2", *coupled, "chemistry"]
        self.assertEqual(self.launch(*words, variables=LIBRARIES).stdout, test_example.serial_output())
