"""Who becomes a rank: wrappers, children, nested launchers, and launchers of other kinds."""

import contextlib
import os
import socket
import sys
import threading

from launching import BUILD, LOCAL_SHELL, MPIEXEC, PATIENCE, PLACE, RANK, LaunchTest
from pmi_server import run_ranks

LOCALITY = str(BUILD / "tests/launcher/programs/locality")
TWO = ["0 of 2", "1 of 2"]


class OurLauncher(LaunchTest):
    def test_a_program_runs_alone(self):
        self.assertEqual(self.command(RANK, "hello").stdout, "0 of 1\n")

    def test_a_child_never_takes_its_parents_rank(self):
        lines = self.lines("-n", "2", RANK, "fork", f"system={RANK} hello", "hello")
        self.assertEqual(lines, ["0 of 1", "0 of 1", *TWO])

    def test_nor_with_a_copy_of_the_first_environment(self):
        child = f"DUNLIN_TICKET=$DUNLIN_TICKET PMI_FD=$PMI_FD {RANK} hello"
        script = f'{RANK} "system={child}" hello'
        self.assertEqual(self.lines("-n", "2", "sh", "-c", script), ["0 of 1", "0 of 1", *TWO])

    def test_a_launcher_inside_a_rank(self):
        inner = f"{MPIEXEC} -n 2 {RANK} hello"
        self.assertEqual(self.lines(RANK, f"system={inner}", "hello"), ["0 of 1", *TWO])
        self.assertEqual(self.lines("-n", "2", *inner.split()), sorted(TWO * 2))

    def test_a_wrapper_that_closes_descriptors(self):
        wrapper = [sys.executable, "-S", "-c", "import subprocess, sys; subprocess.run(sys.argv[1:])"]
        self.assertEqual(self.lines(*wrapper, RANK, "hello", ":", RANK, "hello"), TWO)

    def test_a_script_runs_several_programs_in_turn(self):
        script = f"for round in 1 2 3; do {RANK} hello; done"
        self.assertEqual(self.lines("-n", "2", "sh", "-c", script), sorted(TWO * 3))

    def test_two_programs_at_once_end_the_job_and_say_why(self):
        words = ["-n", "2", "sh", "-c", f"{RANK} hello pause & {RANK} hello pause; wait"]
        for place in ([], ["--remote-shell", LOCAL_SHELL, "-H", "a"]) * 3:
            result = self.launch(*place, *words, status=1)
            self.assertRegex(result.stderr, "rank [01] runs two MPI programs at once")
            self.assertNotIn("0 of 1", result.stdout)

    def test_in_a_job_of_one_rank_both_run(self):
        script = f"{RANK} print=up 'system=cat pipe' | (read -r up; {RANK} hello > pipe; cat)"
        os.mkfifo(self.here / "pipe")
        self.assertEqual(self.lines("sh", "-c", script), ["0 of 1"])

    def test_a_program_that_has_ended_gives_up_its_rank_before_it_is_reaped(self):
        script = f"""
import os, subprocess
first = subprocess.Popen(["{RANK}", "hello"])
os.waitid(os.P_PID, first.pid, os.WEXITED | os.WNOWAIT)
subprocess.run(["{RANK}", "hello"])
"""
        self.assertEqual(self.lines("-n", "2", sys.executable, "-S", "-c", script), sorted(TWO * 2))

    def test_a_script_cannot_hide_that_its_program_died(self):
        result = self.launch("sh", "-c", f"{RANK} exit=0; {RANK} pause", status=1)
        self.assertIn("rank 0 ended without calling MPI_Finalize", result.stderr)

    def test_plain_pmi_is_served(self):
        client = """
import os, socket
rank, server = os.environ["PMI_RANK"], socket.socket(fileno=int(os.environ["PMI_FD"])).makefile("rw")
def ask(request):
    print("cmd=" + request, file=server, flush=True)
    return dict(pair.split("=") for pair in server.readline().split())
assert ask("init pmi_version=1 pmi_subversion=1")["rc"] == "0"
store = ask("get_my_kvsname")["kvsname"]
ask(f"put kvsname={store} key=k{rank} value=from{rank}")
ask("barrier_in")
assert ask(f"get kvsname={store} key=absent")["rc"] != "0"
print(rank, ask(f"get kvsname={store} key=k{1 - int(rank)}")["value"])
ask("finalize")
"""
        self.assertEqual(self.lines("-n", "2", sys.executable, "-S", "-c", client), ["0 from1", "1 from0"])


class OtherLaunchers(LaunchTest):
    def test_a_launcher_that_cannot_be_joined_is_named(self):
        signs = {
            "PMIX_RANK": "1",
            "OMPI_COMM_WORLD_SIZE": "2",
            "SLURM_STEP_NUM_TASKS": "4",
            "PALS_RANKID": "1",
        }
        for name, value in signs.items():
            rank = self.start(RANK, "hello", env={**os.environ, name: value})
            output, errors = rank.communicate(timeout=PATIENCE)
            self.assertNotEqual(rank.returncode, 0)
            self.assertEqual(output, b"")
            self.assertIn(f"({name} is set)", errors.decode())
            self.assertEqual(self.lines("-n", "2", RANK, "hello", variables={name: value}), TWO)

    def test_one_task_of_such_a_launcher_runs_alone(self):
        variables = {"PMIX_RANK": "0", "OMPI_COMM_WORLD_SIZE": "1"}
        self.assertEqual(self.command(RANK, "hello", variables=variables).stdout, "0 of 1\n")

    def test_a_plain_pmi_launcher_is_joined(self):
        script = f"unset DUNLIN_TICKET; exec {RANK} hello 'system={RANK} hello' finalize session=closed"
        self.assertEqual(self.lines("-n", "2", "sh", "-c", script), ["0 of 1", "0 of 1", *TWO])
        self.launch("-n", "2", "sh", "-c", f"unset DUNLIN_TICKET; exec {RANK} 1/abort=6 pause", status=6)

    def test_a_second_program_beside_one_of_its_ranks_says_so(self):
        second = f"read -r up; {RANK} hello; echo > pipe"
        script = f"unset DUNLIN_TICKET; {RANK} print=up 'system=cat pipe > /dev/null' | ({second})"
        os.mkfifo(self.here / "pipe")
        self.assertIn("another MPI program is running as rank 0", self.launch("sh", "-c", script).stderr)

    def test_a_rank_that_cannot_reach_rank_0_says_so(self):
        ours, theirs = socket.socketpair()

        def serve():
            with contextlib.suppress(OSError), ours, ours.makefile("rw") as connection:
                for request in connection:
                    value = "(vector,(0,1,2))" if "mapping" in request else "5-6-"
                    print(f"cmd=any rc=0 kvsname=k value={value}", file=connection, flush=True)

        threading.Thread(target=serve, daemon=True).start()
        with theirs:
            variables = {**os.environ, "PMI_FD": str(theirs.fileno()), "PMI_RANK": "1", "PMI_SIZE": "2"}
            rank = self.start(RANK, "hello", env=variables, pass_fds=[theirs.fileno()])
        self.assertIn(b"another machine", rank.communicate(timeout=PATIENCE)[1])
        self.assertNotEqual(rank.returncode, 0)

    def test_a_mapping_of_any_length_is_read(self):
        """Slurm's grows by an entry for each node that differs from the one before."""
        for nodes in (114, 20000):
            mapping = "(vector" + "".join(f",({node},1,{1 + node % 2})" for node in range(nodes)) + ")"
            self.assertEqual(self.places(run_ranks([[PLACE]] * 4, mapping)), "0112")

    def test_ranks_are_oversubscribed_only_if_together_they_have_too_few_cores(self):
        cpus = [str(cpu) for cpu in sorted(os.sched_getaffinity(0))[:2]]
        if len(cpus) < 2:
            self.skipTest("needs two processors")
        for chosen, expected in ((cpus, "roomy"), (cpus[:1] * 2, "oversubscribed")):
            wrappers = [["taskset", "-c", cpu, "sh", "-c", f"{LOCALITY}; true"] for cpu in chosen]
            lines = run_ranks(wrappers, "(vector,(0,1,2))").stdout.splitlines()
            self.assertEqual([line.split()[-1] for line in lines], [expected] * 2)
