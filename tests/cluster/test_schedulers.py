"""Jobs under stand-ins for the commands of PBS, LSF and Grid Engine, which do what their manuals say."""

# labels: cluster

import os
import subprocess

from cluster import TRAFFIC, ClusterTest
from launching import MPIEXEC, PATIENCE

# "HOST COMMAND...". The task has no input, no output, and none of the caller's variables but PBS's own.
PBS_TMRSH = """host=$1; shift
    ssh -n "$host" "STARTED_BY=scheduler PBS_TASKNUM=2 PBS_JOBCOOKIE=$PBS_JOBCOOKIE ${*@Q} > /dev/null"
    """
# "-n -z HOSTS -no-shell COMMAND...". The tasks have the caller's variables, and no input.
BLAUNCH = """[ "$1 $2 $4" = "-n -z -no-shell" ] || exit 255
    hosts=$3; shift 4
    for host in $hosts; do
        { export -p; echo "STARTED_BY=scheduler ${*@Q} < /dev/null"; } | ssh "$host" bash &
    done
    wait"""
# "-inherit HOST COMMAND". A shell runs the command, with the caller's input and output.
QRSH = """[ "$1" = -inherit ] || exit 1
    exec ssh "$2" "export STARTED_BY=scheduler SGE_TASK_ID=undefined; $3"
    """
RANK = ["sh", "-c", f"echo $STARTED_BY >> starters; exec {TRAFFIC} 1"]
# mpiexec falls back after a part of this, which must outlast any stall of the machine.
os.environ["DUNLIN_LINK_SECONDS"] = "300"


class Schedulers(ClusterTest):
    def setUp(self):
        super().setUp()
        (self.here / "pbs").write_text("login\nn1\nn1\nn2\nn3\n")
        (self.here / "sge").write_text(
            "".join(f"{h} all.q@x UNDEFINED\n" for h in ("login 1", "n1 2", "n2 1", "n3 1"))
        )
        path = {"PATH": f"{self.here}:{os.environ['PATH']}"}
        pbs = {
            "PBS_JOBID": "7.server",
            "PBS_NODEFILE": str(self.here / "pbs"),
            "PBS_JOBCOOKIE": os.urandom(16).hex(),
        }
        self.allocations = {
            "pbs_tmrsh": path | pbs,
            "blaunch": path | {"LSB_JOBID": "7", "LSB_MCPU_HOSTS": "login 1 n1 2 n2 1 n3 1 "},
            "qrsh": path | {"JOB_ID": "7", "PE_HOSTFILE": str(self.here / "sge")},
        }

    def install(self, command: str, text: str) -> None:
        script = self.here / command
        script.write_text(f"#!/bin/bash\n{text}\n")
        script.chmod(0o755)

    def check_job(self, command: str, started_by_scheduler: int) -> str:
        (self.here / "starters").write_text("")
        result = self.launch(*RANK, variables=self.allocations[command])
        self.expect_ranks(result.stdout, "login n1 n1 n2 n3")
        self.assertEqual((self.here / "starters").read_text().count("scheduler"), started_by_scheduler)
        self.nothing_is_left()
        return result.stderr

    def test_the_scheduler_starts_the_agents(self):
        for command, text in (("pbs_tmrsh", PBS_TMRSH), ("blaunch", BLAUNCH), ("qrsh", QRSH)):
            with self.subTest(command):
                self.install(command, text)
                self.assertEqual(self.check_job(command, 4), "")

    def test_ssh_is_used_if_it_refuses(self):
        for command in self.allocations:
            with self.subTest(command):
                self.install(command, "exit 255")
                self.assertRegex(self.check_job(command, 0), rf"with {command}.*, so ssh is used")

    def test_torque_has_no_pbs_tmrsh(self):
        self.allocations["pbs_tmrsh"]["PBS_VERSION"] = "TORQUE-6.1.3"
        self.assertEqual(self.check_job("pbs_tmrsh", 0), "")

    def test_a_cookie_that_could_be_guessed_opens_no_port(self):
        self.install("pbs_tmrsh", PBS_TMRSH)
        self.allocations["pbs_tmrsh"]["PBS_JOBCOOKIE"] = ""
        self.assertEqual(self.check_job("pbs_tmrsh", 0), "")

    def test_an_agent_answers_only_a_caller_that_has_its_secret(self):
        host, variables = self.cluster.hosts[0], {**os.environ, "DUNLIN_CALL_SECRET": "right"}
        agent = subprocess.Popen([*host.enter, MPIEXEC, "--await-call", "tag"], env=variables)
        self.addCleanup(agent.kill)
        listeners = "ss --no-header --listening --tcp --numeric sport != 22"
        self.eventually(lambda: host.run(listeners), "the agent does not listen")
        port = host.run(listeners).split()[3].rpartition(":")[2]

        stranger = f"exec 3<>/dev/tcp/n1/{port}; printf 0123456789abcdef >&3; wc -c <&3"
        self.assertEqual(self.command("bash", "-c", stranger).stdout, "16\n", "it is sent only a challenge")

        # Each is challenged while those before it stay open, silent or with half an answer.
        idlers = f"""for n in {{1..100}}; do
                exec {{idler}}<>/dev/tcp/n1/{port}; head -c 16 <&$idler > /dev/null
                ((n % 2)) || printf 01234567 >&$idler
            done; echo idle; exec cat"""
        self.assertEqual(self.read_line(self.start("bash", "-c", idlers)), "idle")
        greeting = self.launch("--call-host", "tag", "n1", variables=variables, text=False).stdout
        self.assertTrue(greeting.startswith(b"\ndunlin-agent "), greeting)
        self.assertEqual((agent.wait(PATIENCE), host.run(listeners)), (0, ""))

    def test_agents_that_draw_the_same_port_are_both_reached(self):
        host, variables = self.cluster.hosts[0], {**os.environ, "DUNLIN_CALL_SECRET": "same"}
        command = [*host.enter, MPIEXEC, "--await-call", "tag"]
        for _ in range(5):  # more often than there are ports to try
            agents = [subprocess.Popen(command, env=variables) for _ in range(2)]
            for agent in agents:
                self.addCleanup(agent.kill)
            callers = [self.start(MPIEXEC, "--call-host", "tag", "n1", env=variables) for _ in agents]
            for caller in callers:
                greeting, complaint = caller.communicate(timeout=PATIENCE)
                self.assertIn(b"\ndunlin-agent ", greeting, complaint)
            self.assertEqual([agent.wait(PATIENCE) for agent in agents], [0, 0])
