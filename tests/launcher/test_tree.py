"""Jobs on so many pretended hosts that agents start agents."""

import os
import signal
import subprocess
import time
from collections import Counter
from pathlib import Path

from launching import LOCAL_SHELL, MPIEXEC, PATIENCE, PLACE, RANK, state_of
from pretended_hosts import WHERE, HostsTest
from tunnels import record_tunnels, start_up_frames

# Of nine hosts, n2 is behind n1. Of 73, n3 is behind n2 as well.
NINE = ["-H", "n[1-9]"]
MANY = ["-H", "n[1-73]"]
LINK_SECONDS = 4
# An agent leaves a login to mpiexec after a part of this, which must outlast any stall of the machine.
os.environ["DUNLIN_LINK_SECONDS"] = "300"


def names(count: int) -> str:
    return " ".join(f"n{number}" for number in range(1, count + 1))


class Starting(HostsTest):
    def logging_shell(self, check: str = "") -> list[str]:
        """Each login that passes the check adds "FROM TO" to the file "logins"."""
        text = f'{check}\necho "$HOSTNAME $1" >> {self.here}/logins; exec {LOCAL_SHELL} "$@"'
        return ["--remote-shell", self.script("shell", text)]

    def parents(self) -> dict[str, str]:
        return dict(reversed(line.split()) for line in (self.here / "logins").read_text().splitlines())

    def test_nobody_logs_in_to_more_than_eight_hosts(self):
        self.assertEqual(self.hosts_of(*self.logging_shell(), *MANY, *WHERE), names(73))
        parents = self.parents()
        self.assertEqual([parents["n1"], parents["n2"], parents["n3"]], ["here", "n1", "n2"])
        self.assertEqual(max(Counter(parents.values()).values()), 8)

    def test_mpiexec_logs_in_where_agents_cannot(self):
        shell = self.logging_shell('[ "$HOSTNAME" = here ] || { echo Permission denied. >&2; exit 255; }')
        result = self.launch(*shell, *MANY, *WHERE)
        self.assertEqual((len(result.stdout.splitlines()), result.stderr), (73, ""))
        self.assertEqual(self.parents(), dict.fromkeys(names(73).split(), "here"))

    def test_or_where_their_logins_hang(self):
        shell = self.logging_shell('[ "$HOSTNAME" = here ] || exec sleep 999')
        self.assertEqual(self.hosts_of("-x", "DUNLIN_LINK_SECONDS=30", *shell, *NINE, *WHERE), names(9))

    def test_a_host_that_nobody_reaches_is_named(self):
        for host, rank in (("n1", 0), ("n2", 1)):
            shell = self.logging_shell(f'[ "$1" != {host} ] || {{ echo No route >&2; exit 255; }}')
            errors = self.launch(*shell, *NINE, "sleep", "999", status=1).stderr
            self.assertRegex(errors, rf"^mpiexec: on host {host}: cannot start rank {rank}: .*No route.\n$")

    def test_a_host_that_cannot_run_its_program_is_named(self):
        words = [*NINE, "sleep", "999", ":", "./absent", ":", "-n", "7", "sleep", "999"]
        self.assertIn("on host n2: cannot run ./absent", self.launch(*words, status=127).stderr)

    def test_every_tunnel_carries_the_same_frames_at_start_up(self):
        shell = record_tunnels(self.here, LOCAL_SHELL)
        words = ["--stdin", "none", "--remote-shell", shell, "-H", "n[1-9],n2:2"]
        self.assertEqual(len(self.lines("-x", "DUNLIN_DETECT_DEADLOCK=0", *words, RANK, "hello")), 11)
        self.assertEqual({start_up_frames(shell, host) for host in names(9).split()}, {9})

    def test_addresses_reach_all_programs_of_a_script(self):
        lines = self.lines("-H", "n[1-9],localhost", "sh", "-c", f"{PLACE}; {PLACE} late")
        self.assertEqual(len(lines), 20)

    def test_ranks_that_talk_need_not_wait_for_one_that_is_late(self):
        """The last rank starts only when rank 1 has finished, which needs the addresses of ranks 0 to 7."""
        os.mkfifo(self.here / "gate")
        script = f"""case $PMI_RANK in
            1) {PLACE} 8 && echo > gate;;
            8) read -r go < gate; {PLACE} 8;;
            *) {PLACE} 8;; esac"""
        self.assertEqual(self.places(self.launch(*NINE, "sh", "-c", script)), "012345678")

    def test_spawning_passes_hosts_that_have_no_part_in_it(self):
        shell = self.logging_shell('[ "$1" != absent ] || exit 255')
        steps = ["1/spawn=n2", "1/spawn=n2,absent", "1/spawn=n2,new,n9"]
        expected = ["0 of 1", "0 of 3", "1 of 3", "2 of 3", "cannot spawn on n2,absent"]
        self.assertEqual(self.lines(*shell, *NINE, RANK, *steps), expected)

    def test_another_library_can_use_pmi(self):
        script = f"unset DUNLIN_TICKET; exec {PLACE}"
        self.assertEqual(self.places(self.launch(*NINE, "sh", "-c", script)), "012345678")

    def test_a_rank_that_never_joins(self):
        result = self.launch(*NINE, "true", ":", "-n", "8", RANK, "pause", status=1)
        self.assertIn("rank 0 on host n1 exited without calling MPI_Init", result.stderr)


class Running(HostsTest):
    def test_input_arrives_exactly(self):
        data = os.urandom(1 << 20)
        self.assertEqual(self.launch(*MANY, "--stdin", "2", "cat", input=data, text=False).stdout, data)

    def test_a_slow_reader_costs_no_memory_on_the_way(self):
        script = """case $PMI_RANK in
            0) echo $PPID >&2;;
            1) read -r go; head -c 100000000 /dev/zero | tr '\\0' '\\n';; esac"""
        job = self.start(MPIEXEC, *NINE, "--stdin", "1", "sh", "-c", script)
        agent = self.read_until(job.stderr.fileno(), b"\n").decode().strip()
        job.stdin.write(b"\n")
        time.sleep(1)
        pages = int(Path(f"/proc/{agent}/statm").read_text().split()[1])
        self.assertLess(pages * os.sysconf("SC_PAGESIZE"), 50e6)
        count = subprocess.run(["wc", "-c"], stdin=job.stdout, capture_output=True, timeout=PATIENCE).stdout
        self.assertEqual((int(count), job.wait(PATIENCE)), (100000000, 0))

    def test_each_rank_gets_a_signal_once(self):
        script = (
            "trap 'echo user' USR1; trap 'echo stop; exit' INT; echo up; while :; do sleep 9 & wait; done"
        )
        job = self.start(MPIEXEC, "-x", "DUNLIN_GRACE_SECONDS=999", *NINE, "sh", "-c", script)
        for word, then in (("up", signal.SIGUSR1), ("user", signal.SIGINT), ("stop", signal.SIGINT)):
            self.assertEqual([self.read_line(job) for _ in range(9)], [word] * 9)
            job.send_signal(then)
        self.assertEqual(job.wait(PATIENCE), 130)

    def test_a_job_is_suspended_and_goes_on(self):
        job, ranks, _ = self.sleepers(*NINE, count=9)
        job.send_signal(signal.SIGTSTP)
        self.eventually(lambda: all(state_of(pid) == "T" for pid in [job.pid, *ranks]), "they do not stop")
        job.send_signal(signal.SIGCONT)
        self.eventually(lambda: all(state_of(pid) == "S" for pid in ranks), "they do not go on")

    def test_what_a_successful_job_leaves_behind_runs_on(self):
        script = "[ $PMI_RANK != 1 ] || { sleep 999 > /dev/null 2>&1 & echo $! $PPID; }"
        daemon, agent = map(int, self.launch(*NINE, "sh", "-c", script).stdout.split())
        self.all_end([agent])
        self.assertNotEqual(state_of(daemon), "Z")
        os.kill(daemon, signal.SIGKILL)


class Faults(HostsTest):
    def test_ranks_die_with_mpiexec(self):
        job, ranks, agents = self.sleepers(*NINE, count=9)
        job.kill()
        self.all_end(ranks + agents)

    def test_a_lost_host_is_named_wherever_it_is(self):
        for rank in (0, 1):
            job, ranks, agents = self.sleepers(*NINE, count=9)
            os.kill(agents[rank], signal.SIGKILL)
            self.assertEqual(job.wait(PATIENCE), 1)
            self.assertIn(f"lost host n{rank + 1}, with rank {rank}:".encode(), job.stderr.read())
            self.all_end(ranks + agents)

    def test_a_silent_host_in_the_middle(self):
        job, ranks, agents = self.sleepers(*NINE, count=9, DUNLIN_LINK_SECONDS=str(LINK_SECONDS))
        os.kill(agents[0], signal.SIGSTOP)
        self.assertEqual(job.wait(PATIENCE), 1)
        self.assertIn(b"lost host n1, with rank 0: it has not answered", job.stderr.read())
        self.all_end(ranks + agents)
