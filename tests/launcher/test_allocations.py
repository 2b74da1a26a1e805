"""The hosts that schedulers' variables and files give. tests/cluster has their commands."""

import os
import socket

from launching import MPIEXEC
from pretended_hosts import WHERE, HostsTest

HERE = socket.gethostname().partition(".")[0]


class Allocations(HostsTest):
    def file(self, text: str) -> str:
        (self.here / "nodes").write_text(text)
        return str(self.here / "nodes")

    def check(self, variables: dict[str, str], expected: str) -> None:
        self.assertEqual(self.hosts_of(*WHERE, variables=variables), expected)
        self.assertEqual(self.hosts_of("-n", "2", "-localonly", *WHERE, variables=variables), "here here")
        self.assertEqual(self.hosts_of("-host", "other", *WHERE, variables=variables), "other")
        self.assertEqual(self.hosts_of("-n", "1", MPIEXEC, *WHERE, variables=variables), "here")

    def test_slurm(self):
        variables = {
            "SLURM_JOB_ID": "7",
            "SLURM_JOB_NODELIST": "n[1-2],m",
            "SLURM_TASKS_PER_NODE": "2(x2),1",
            "SLURMD_NODENAME": "n1",
        }
        self.check(variables, "here here n2 n2 m")

    def test_a_node_that_is_alone_in_its_step(self):
        self.script("srun", 'while [ "$1" != --nodelist ]; do shift; done; HOSTNAME=srun-$2 exec "$3" "$4"')
        variables = {"PATH": f"{self.here}:{os.environ['PATH']}", "DUNLIN_REMOTE_SHELL": ""}
        variables |= {"SLURM_JOB_ID": "7", "SLURM_JOB_NODELIST": "n1,m", "SLURMD_NODENAME": "n1"}
        self.assertEqual(self.hosts_of("-host", "m", *WHERE, variables=variables), "srun-m")
        self.assertEqual(self.hosts_of("-n", "1", *WHERE, variables=variables), "here")

    def test_a_rank_has_the_slingshot_network_of_its_own_step(self):
        shell = self.script("shell", 'shift; SLINGSHOT_VNIS=2 exec sh -c "$*"')
        for inheritance in ("-genvall", "-genvnone"):
            words = [inheritance, "--remote-shell", shell, "-H", "a", "printenv", "SLINGSHOT_VNIS"]
            self.assertEqual(self.lines(*words, variables={"SLINGSHOT_VNIS": "1"}), ["2"])

    def test_pbs_has_a_line_for_each_rank(self):
        nodes = self.file(f"{HERE}\n{HERE}\nn2.cluster.example\n{HERE}\nn3\nn3\n")
        variables = {"PBS_JOBID": "1234.server", "PBS_NODEFILE": nodes, "PBS_ENVIRONMENT": "PBS_BATCH"}
        self.check(variables, "here here n2.cluster.example here n3 n3")
        words = ["-ppn", "1", "-launcher", "pbs", "-rmk", "pbs", *WHERE]
        self.assertEqual(self.hosts_of(*words, variables=variables), "here n2.cluster.example n3")

    def test_lsf_has_a_variable_and_a_file(self):
        variables = {"LSB_JOBID": "1234", "LSB_DJOB_HOSTFILE": self.file(f"{HERE}\nb\nb\nc\n")}
        self.check(variables, "here b b c")
        self.check(variables | {"LSB_MCPU_HOSTS": f"{HERE} 1 b 2 c 1 "}, "here b b c")
        self.check_refused("", "in LSB_MCPU_HOSTS: a host's slots", **variables, LSB_MCPU_HOSTS="a 1 b")

    def test_grid_engine_has_a_line_for_each_queue_of_a_host(self):
        nodes = self.file(
            f"{HERE} 2 all.q@{HERE} UNDEFINED\nb.example 1 all.q@b.example 0,0:0,1\n"
            "c 1 all.q@c <NULL>\nc 1 long.q@c UNDEFINED\n"
        )
        self.check({"JOB_ID": "1234", "PE_HOSTFILE": nodes}, "here here b.example c c")
        self.assertEqual(self.hosts_of("--hostfile", nodes, *WHERE), "here here b.example c c")

    def test_no_setting_passes_for_grid_engines_processors(self):
        self.check_refused(f"--hostfile {self.file('a 2 me@a max_slots=2')}", '"me@a" is not understood')

    def test_a_garbled_allocation_stops_only_a_job_that_needs_it(self):
        variables = {"JOB_ID": "1234", "PE_HOSTFILE": self.file("")}
        self.check_refused("", "names no host", **variables)
        self.assertEqual(self.hosts_of("-localonly", *WHERE, variables=variables), "here")
        self.assertEqual(self.hosts_of("-host", "other", *WHERE, variables=variables), "other")

    def test_a_container_that_lacks_the_file_is_told_so(self):
        variables = {"PBS_JOBID": "1234.server", "PBS_NODEFILE": "absent"}
        result = self.launch(*WHERE, variables=variables)
        self.assertEqual(result.stdout, "0 here\n")
        self.assertIn("stays on this host, since the allocation's absent cannot be read", result.stderr)
        self.assertEqual(self.launch("-localonly", *WHERE, variables=variables).stderr, "")
