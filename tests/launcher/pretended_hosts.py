"""What the tests of jobs on several hosts share. A stand-in for ssh makes those hosts of this one."""

import os

from launching import LOCAL_SHELL, LOOPBACK, MPIEXEC, LaunchTest

WHERE = ["sh", "-c", "echo $PMI_RANK $HOSTNAME"]
SLEEPERS = ["sh", "-c", "echo $$ $PPID; exec sleep 999"]
# Two sockets, each a NUMA node with two L3 caches of two cores with two threads.
MACHINE = "socket:2 l3:2 core:2 thread:2"
os.environ.update(LOOPBACK, DUNLIN_REMOTE_SHELL=LOCAL_SHELL, HOSTNAME="here")


class HostsTest(LaunchTest):
    def script(self, name, text):
        path = self.here / name
        path.write_text(f"#!/bin/sh\n{text}\n")
        path.chmod(0o755)
        return str(path)

    def hosts_of(self, *words, **keywords):
        places = dict(line.split() for line in self.lines(*words, **keywords))
        return " ".join(places[str(rank)] for rank in range(len(places)))

    def sleepers(self, *words, count=2, **variables):
        """Starts a job, and gives it with the pid of each rank and of its agent."""
        job = self.start(MPIEXEC, "-l", *words, *SLEEPERS, env={**os.environ, **variables})
        lines = sorted(self.read_line(job).split() for _ in range(count))
        return job, [int(line[1]) for line in lines], [int(line[2]) for line in lines]

    def bindings(self, words, machine=MACHINE, **variables):
        """The processors of each rank on a made-up machine, or "-" for one that is not bound."""
        variables["DUNLIN_TEST_TOPOLOGY"] = machine
        result = self.launch("--report-bindings", *words.split(), "true", variables=variables)
        return " ".join(
            line.split()[-1] if "is bound" in line else "-" for line in result.stderr.splitlines()
        )

    def check_refused(self, words, message, **variables):
        with self.subTest(words, **variables):
            result = self.launch(*words.split(), "echo", status=2, variables=variables)
            self.assertIn(message, result.stderr)
            self.assertEqual(result.stdout, "")
