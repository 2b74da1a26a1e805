"""Jobs under Slurm, on one node and on several. Its daemons run inside the cluster's namespaces."""

# labels: cluster

import os
import pty
import shutil

from cluster import TRAFFIC, ClusterTest, require
from launching import BUILD, MPIEXEC, PATIENCE, PLACE, RANK, eventually

CONFIGURATION = """
ClusterName=test
SlurmctldHost=login
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir=/run/slurmd
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
TmpFS=/run
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=sched_min_interval=0,batch_sched_delay=0
NodeName=n[1-3] CPUs=8
PartitionName=all Nodes=ALL Default=YES OverSubscribe=FORCE
"""
# A launcher falls back after a part of this, which must outlast any stall of the machine.
os.environ["DUNLIN_LINK_SECONDS"] = "300"


class Slurm(ClusterTest):
    @classmethod
    def setUpClass(cls):
        require("slurm-wlm, munge and libpmix-dev", "slurmctld", "slurmd", "srun", "munged")
        super().setUpClass()
        folder, login = cls.cluster.folder, cls.cluster.login
        (folder / "slurm.conf").write_text(CONFIGURATION.format(folder=folder))
        os.environ["SLURM_CONF"] = str(folder / "slurm.conf")
        login.run(f"""
            cd {folder}; mungekey --create --keyfile=key
            munged --force --key-file=$PWD/key --socket=$PWD/munge.socket --seed-file=$PWD/seed \\
                --pid-file=/run/munged.pid --log-file=/run/munged.log 2>/run/munged.errors
            slurmctld""")
        eventually(lambda: "UP" in login.run("scontrol ping || true"), "slurmctld does not start")
        for host in cls.cluster.hosts:
            host.run("slurmd")
        idle = "sinfo --noheader --states=idle --responding --format=%D"
        eventually(lambda: login.run(idle).strip() == "3", "the nodes do not come up")

    def srun(self, words, *command, **keywords):
        return self.command("srun", "--quiet", *words.split(), *command, **keywords)

    def allocate(self, words, *command, **keywords):
        return self.command("salloc", "--quiet", *words.split(), *command, **keywords)

    def test_one_node(self):
        for plugin in ("pmi2", "pmix"):
            with self.subTest(plugin):
                steps = ["hello", "attributes", f"0/system={RANK} hello", "finalize", "session=closed"]
                lines = sorted(self.srun(f"--mpi={plugin} -N1 -n2", RANK, *steps).stdout.splitlines())
                self.assertEqual([line for line in lines if " of " in line], ["0 of 1", "0 of 2", "1 of 2"])
                self.assertEqual([line.split()[2] for line in lines if "appnum" in line], ["0", "0"])

    def test_several_nodes(self):
        for plugin in ("pmi2", "pmix"):
            with self.subTest(plugin):
                result = self.srun(f"--mpi={plugin} -w n[1-2] --ntasks-per-node=2", TRAFFIC, "2")
                self.expect_ranks(result.stdout, "n1 n1 n2 n2")
                for late in ([], ["late"]):
                    result = self.srun(f"--mpi={plugin} -N3 --ntasks-per-node=2 -m cyclic", PLACE, *late)
                    self.assertEqual(self.places(result), "012012")

    def test_crays_library_with_and_without_a_mapping(self):
        library = {"LD_LIBRARY_PATH": str(BUILD / "tests/cluster/libpmi2")}
        for mapping in ({}, {"STAND_IN_MAPPING": "(vector,(0,3,1))"}):
            words = "--mpi=cray_shasta -N3 --ntasks-per-node=2 -m cyclic"
            self.assertEqual(self.places(self.srun(words, PLACE, variables=library | mapping)), "012012")

    def test_an_abort_ends_every_task(self):
        for plugin in ("pmi2", "pmix"):
            with self.subTest(plugin):
                self.srun(f"--mpi={plugin} -N1 -n2", RANK, "1/abort=6", "pause", status=None)
                self.nothing_is_left()

    def test_a_deadlock_ends_every_task(self):
        for options in ("--mpi=pmi2 -N1 -n2", "--mpi=pmix -N2 -n2"):
            with self.subTest(options):
                result = self.srun(options, RANK, "1/finalize", "0/receive=1", status=None)
                self.assertIn("for rank 1 to send a message", result.stderr)
                self.nothing_is_left()

    def test_tasks_without_pmi_refuse_to_run_alone(self):
        result = self.srun("--mpi=none -N1 -n2", RANK, "hello", status=None)
        self.assertEqual(result.stdout, "")
        self.assertIn("srun --mpi=pmi2", result.stderr)

    def test_mpiexec_fills_an_allocation_through_srun(self):
        script = f'test -n "$SLURM_STEP_ID" && exec {TRAFFIC} 2'
        result = self.allocate("-w n[1-2] --ntasks-per-node=2", MPIEXEC, "sh", "-c", script)
        self.expect_ranks(result.stdout, "n1 n1 n2 n2")
        self.nothing_is_left()

    def test_input_output_and_status_pass_through_srun(self):
        data = os.urandom(1 << 19) + bytes(1 << 19)
        for nodes, reader in (("-N1", "0"), ("-N3", "2")):
            words = [MPIEXEC, "--stdin", reader, "sh", "-c", f"cat; [ $PMI_RANK != {reader} ] || exit 5"]
            result = self.allocate(nodes, *words, input=data, text=False, status=5)
            self.assertTrue(result.stdout == data, result.stderr)

    def run_batch(self, script: str) -> str:
        words = ["-N3", "--ntasks-per-node=2", "--output=output", "--wrap", f"{script}; touch done"]
        self.command("sbatch", *words)
        self.eventually((self.here / "done").exists, "the batch job does not end")
        return (self.here / "output").read_text()

    def test_a_loop_in_a_batch_script_keeps_its_input(self):
        (self.here / "cases").write_text("a\nb\n")
        output = self.run_batch(f"while read -r case; do {MPIEXEC} -ppn 1 echo $case; done < cases")
        self.assertEqual(output.split(), list("aaabbb"))

    def test_the_step_is_one_that_newer_releases_accept(self):
        (self.here / "srun").write_text(f"""#!/bin/sh
            case "$*" in *--nodes*=arbitrary* | *=arbitrary*--nodes*)
                echo "srun: error: --nodes is incompatible with --distribution=arbitrary" >&2; exit 255
            esac
            exec {shutil.which("srun")} "$@"
            """)
        (self.here / "srun").chmod(0o755)
        path = {"PATH": f"{self.here}:{os.environ['PATH']}"}
        result = self.allocate("-N3", MPIEXEC, "-host", "n3,n1", "printenv", "SLURM_STEP_ID", variables=path)
        self.assertEqual((result.stdout, result.stderr), ("0\n0\n", ""))

    def test_on_slingshot_all_ranks_of_a_batch_script_are_in_one_step(self):
        rank = f"echo $SLURM_STEP_ID$DUNLIN_CALL_SECRET >> steps; exec {TRAFFIC} 1"
        output = self.run_batch(f"SLINGSHOT_VNIS=1 {MPIEXEC} -host n3,n2:2,n1 sh -c '{rank}'")
        self.expect_ranks(output, "n3 n2 n2 n1")
        self.assertEqual((self.here / "steps").read_text(), "0\n" * 4)
        self.nothing_is_left()

    def test_the_ranks_of_a_cancelled_job_have_time_to_save(self):
        save = 'save() { trap "" TERM; sleep 1; touch saved$PMI_RANK; exit; }'
        rank = f"{save}; trap save TERM; touch up$PMI_RANK; while :; do sleep 0.1 & wait; done"
        script = f"exec {MPIEXEC} sh -c '{rank}'"
        job = self.command("sbatch", "--parsable", "-N3", "--output=output", "--wrap", script).stdout.strip()
        self.eventually(lambda: len(list(self.here.glob("up*"))) == 3, "the ranks do not start")
        self.command("scancel", job)
        self.nothing_is_left()
        saved = sorted(path.name for path in self.here.glob("saved*"))
        self.assertEqual(saved, ["saved0", "saved1", "saved2"], (self.here / "output").read_text())

    def test_the_steps_first_task_is_on_the_first_host(self):
        result = self.allocate("-N3", MPIEXEC, "-host", "n3,n1", TRAFFIC, "spawn", "2", "n1,n2")
        self.expect_ranks(result.stdout, "n3 n1")
        self.expect_ranks(result.stdout, "n1 n2", "child ")
        self.nothing_is_left()

    def test_a_node_that_cannot_be_called_gets_a_step_of_its_own(self):
        first = self.cluster.hosts[0]
        first.run("grep -v n2 /etc/hosts > /run/hosts; mount --bind /run/hosts /etc/hosts")
        self.addCleanup(first.run, "umount /etc/hosts")
        result = self.allocate("-N3", MPIEXEC, TRAFFIC, "1")
        self.expect_ranks(result.stdout, "n1 n2 n3")
        self.assertRegex(result.stderr, "host n2 within one step.*the name n2 has no address")
        self.nothing_is_left()

    def check_fallback_at_firewall(self, verdict: str, reason: str, *options: str) -> None:
        require("nftables", "nft")
        second = self.cluster.hosts[1]
        chain = f"type filter hook input priority 0; tcp dport 10000-29999 {verdict};"
        second.run(f"nft 'table ip wall {{ chain in {{ {chain} }}; }}'")
        self.addCleanup(second.run, "nft delete table ip wall")
        result = self.allocate("-N3", MPIEXEC, *options, "uname", "-n")
        self.assertEqual(sorted(result.stdout.split()), ["n1", "n2", "n3"])
        self.assertRegex(result.stderr, f"within one step.*{reason}")
        self.nothing_is_left()

    def test_a_firewall_that_refuses_is_not_waited_for(self):
        self.check_fallback_at_firewall("reject", "n2: a firewall refuses")

    def test_one_that_feigns_a_closed_port_gets_a_third_of_a_logins_time(self):
        self.check_fallback_at_firewall("reject with tcp reset", "for 8 s", "-x", "DUNLIN_LINK_SECONDS=30")

    def test_a_lost_agent_is_named(self):
        script = "[ $PMI_RANK != 1 ] || { sleep 1; kill -KILL $PPID; }; sleep 999"
        result = self.allocate("-N3", MPIEXEC, "sh", "-c", script, status=1)
        self.assertRegex(result.stderr, "host n2.* rank 1: the connection has closed")
        self.nothing_is_left()

    def test_mpiexec_in_the_shell_of_srun_fills_the_allocation(self):
        """One that a task of another step runs from there stays where it is."""
        where = f"{MPIEXEC} uname -n"
        script = f"[ $SLURM_PROCID != 0 ] || {{ {where} > shell; srun --overlap -N2 -n2 {where} > tasks; }}"
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        words = ["srun", "-w", "n[1-2]", "--ntasks-per-node=2", "--pty", "bash", "-c", script]
        self.assertEqual(self.start(*words, stdin=theirs, stdout=theirs).wait(PATIENCE), 0)
        self.assertEqual(sorted((self.here / "shell").read_text().split()), ["n1", "n1", "n2", "n2"])
        self.assertEqual(sorted((self.here / "tasks").read_text().split()), ["n1", "n2"])
