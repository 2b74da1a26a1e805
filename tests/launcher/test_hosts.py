"""Jobs on several hosts, which a stand-in for ssh makes of this one."""

import os
import pty
import signal
import subprocess
import time
from pathlib import Path

from launching import BUILD, LOCAL_SHELL, MPIEXEC, PATIENCE, PLACE, RANK, state_of
from pretended_hosts import WHERE, HostsTest
from whole_lines import check_whole_lines

# A host is given up after four fifths of this, which must outlast any stall of the machine.
LINK_SECONDS = 4
IMPATIENT = ["-x", f"DUNLIN_LINK_SECONDS={LINK_SECONDS}"]


class Placement(HostsTest):
    def test_flags(self):
        for words, expected in (
            ("--host a:2,b:1", "a a b"),
            ("--host a:2,b -n 5", "a a b a a"),
            ("--host a,b,a,localhost", "a b a here"),
            ("--host a -H b", "a b"),
            ("-hosts a,b -ppn 2", "a a b b"),
            ("-hosts a:3,b:3 -ppn 1 -n 3", "a b a"),
            ("--host a:3,b --map-by node", "a b a a"),
            ("--host a,a,b,b -rr", "a b a b"),
            ("--host a:9,b:9 --map-by ppr:2:node", "a a b b"),
            ("--host a:9,b:9 --pernode", "a b"),
            ("--host n[08-10,3]:1,r[1-2]x[7]", "n08 n09 n10 n3 r1x7 r2x7"),
        ):
            with self.subTest(words):
                self.assertEqual(self.hosts_of(*words.split(), *WHERE), expected)

    def test_each_program_may_have_its_hosts(self):
        words = ["-host", "a:2,b", *WHERE, ":", "-host", "c:2", *WHERE, ":", "-n", "2", *WHERE]
        self.assertEqual(self.hosts_of(*words), "a c c a b")
        self.assertEqual(self.hosts_of(*WHERE, ":", "-host", "b:2", *WHERE), "here b b")

    def test_hostfiles(self):
        for text, count, expected in (
            ("a:2\nb:1 ifhn=b-fast\n", [], "a a b"),
            ("a slots=2\nb\tslots = 1 # small\nc slots= 1\n", [], "a a b c"),
            ("\ufeff# made on Windows\r\n\r\na:2\r\nb", [], "a a b"),
            ("# lines end in CR\ra slots=2\rb\r", [], "a a b"),
            ("a:2#big\nb#was slots=4\n", [], "a a b"),
            ("a 2\nb\t1 port=22\nc 2#big\n", [], "a a b c c"),
            ("a slots =2 user = me\n", [], "me@a me@a"),
            ("a\na\nb\nb\n", [], "a a b b"),
            ("a user=me\nyou@b\n", [], "me@a you@b"),
            ("a slots=1 max_slots=1048576\n" * 2049, ["-n", "2"], "a a"),
            ("a slots=1 max_slots=2\nb\n", ["-n", "6"], "a b a b b b"),
        ):
            with self.subTest(text):
                (self.here / "hosts").write_bytes(text.encode())
                self.assertEqual(self.hosts_of("--hostfile", "hosts", *count, *WHERE), expected)

    def test_mistakes_start_nothing(self):
        shell = self.script("shell", "touch called")
        for text, message in (
            ("-oProxyCommand=true", "not the name of a host"),
            ("me@-x", "not the name of a host"),
            ("a;true", "not the name of a host"),
            ("$(true)", "not the name of a host"),
            ("a:0", 'not "0"'),
            ("a slots=many", 'not "many"'),
            ("a[3-1]", "no range"),
            ("a[0-99999999]", "at most 65536 hosts"),
            ("n\0o\0d\0e\0", "save it as UTF-8"),
            ("# nothing", "names no host"),
            ("a max_slots=1", "room for 1 of 2"),
        ):
            with self.subTest(text):
                (self.here / "hosts").write_text(text)
                result = self.launch("--remote-shell", shell, "-f", "hosts", "-n", "2", "true", status=2)
                self.assertIn(message, result.stderr)
        self.assertFalse((self.here / "called").exists())

    def test_a_stray_word_is_refused_with_its_file_and_line(self):
        unknown, repeated = "is not understood. A line is HOST, HOST:SLOTS", "repeats what the line has said"
        for line, message in (
            ("a b", f'"b" {unknown}'),
            ("a :4", f'":4" {unknown}'),
            ("a -4", f'"-4" {unknown}'),
            ("a = 4", f'"=" {unknown}'),
            ("a slots", f'"slots" {unknown}'),
            ("a slots 4", f'"slots" {unknown}'),
            ("a slot=4", f'"slot=4" {unknown}'),
            ("a 4 all.q", f'"all.q" {unknown}'),
            ("a user=", f'"user=" {unknown}'),
            ("a ifhn= slots=4", f'"ifhn=" {unknown}'),
            ("a 4 8", f'"8" {repeated}'),
            ("a:2 slots=4", f'"slots=4" {repeated}'),
            ("a binding=user:0,1", "a host cannot have its own binding"),
            ("a port=2222", "a host cannot have its own port"),
            ("a 4x", 'a host\'s slots must be a number from 1 to 1048576, not "4x"'),
        ):
            with self.subTest(line):
                (self.here / "hosts").write_bytes(f"# one\r\n\nb\r{line}\r\n".encode())
                result = self.launch("--hostfile", "hosts", "true", status=2)
                self.assertIn(f"mpiexec: hosts, line 4: {message}", result.stderr)

    def test_ranks_know_their_machines_and_find_addresses(self):
        for late in ([], ["late"]):
            places = self.places(self.launch("--host", "a,b:2,a,localhost", PLACE, *late))
            self.assertEqual(places, "01102")

    def test_regular_layouts_and_others_give_the_same_answers(self):
        for words, expected in (
            ("-H a:3,b:3,c:1", "0001112"),
            ("-H a:2,b:2 -n 7", "0011001"),
            ("-H a:2,b:2,c --map-by node", "01201"),
            ("-H a:1,b:2,c:2", "01122"),
        ):
            self.assertEqual(self.places(self.launch(*words.split(), PLACE)), expected)

    def test_each_job_has_a_secret_that_no_variable_holds(self):
        outputs = [self.launch("-H", "a", "sh", "-c", f"{PLACE}; env >&2") for _ in range(2)]
        secrets = [output.stdout.split()[-1] for output in outputs]
        self.assertNotEqual(*secrets)
        for spelling in (secrets[0], str(int(secrets[0], 16))):
            self.assertNotIn(spelling, outputs[0].stderr)

    def test_a_script_runs_several_programs_in_turn(self):
        lines = self.lines("--host", "a:2,localhost", "sh", "-c", f"{PLACE}; {PLACE}")
        identities = sorted(line.partition(";")[2] for line in lines)
        self.assertEqual(identities, [identities[0]] * 3 + [identities[-1]] * 3)
        self.assertNotEqual(identities[0], identities[-1])

    def test_another_library_can_use_pmi_across_hosts(self):
        script = f"unset DUNLIN_TICKET; exec {PLACE} late"
        self.assertEqual(self.places(self.launch("--host", "a,b:2,a", "sh", "-c", script)), "0110")

    def test_only_so_many_logins_are_under_way(self):
        """mpiexec itself logs in to every host that is named with a user."""
        shell = self.script("shell", f'touch "$1"; read -r go < gate; exec {LOCAL_SHELL} "$@"')
        os.mkfifo(self.here / "gate")
        gate = os.open(self.here / "gate", os.O_RDWR)
        self.addCleanup(os.close, gate)
        job = self.start(MPIEXEC, "--remote-shell", shell, "--host", "me@n[1-70]", "echo")
        self.eventually(lambda: len(list(self.here.glob("me@*"))) >= 64, "the first logins do not start")
        time.sleep(0.2)
        self.assertEqual(len(list(self.here.glob("me@*"))), 64)
        os.write(gate, b"\n" * 70)
        self.assertEqual(job.communicate(timeout=PATIENCE), (b"\n" * 70, b""))


class Surroundings(HostsTest):
    def test_text_stays_text_and_off_the_command_line(self):
        text = "a  b'\"$(touch hit);`touch hit`\n\\*é"
        shell = self.script("shell", f'echo "$@" > {self.here}/words; exec {LOCAL_SHELL} "$@"')
        (self.here / text).mkdir()
        words = ["-H", "a", "--remote-shell", shell, "-wdir", text, "-env", "SET", text]
        script = 'printf "%s|" "$1" "$SET" "$INHERITED" "${PWD##*/}" "$2"'
        result = self.launch(*words, "sh", "-c", script, "sh", text, "", variables={"INHERITED": text})
        self.assertEqual(result.stdout, f"{text}|" * 4 + "|")
        self.assertEqual((self.here / "words").read_text(), f"a exec '{MPIEXEC}' --serve-host\n")

    def test_an_installation_with_an_awkward_path(self):
        copy = self.here / "it's $mine/mpiexec"
        copy.parent.mkdir()
        copy.write_bytes(Path(MPIEXEC).read_bytes())
        copy.chmod(0o755)
        self.assertEqual(self.command(copy, "-H", "a", *WHERE).stdout, "0 a\n")

    def test_directory_mask_and_variables(self):
        shell = self.script("shell", 'shift; cd /; umask 0; LOGIN=1 BOTH=login SSH_TTY=far exec sh -c "$*"')
        script = 'echo "$(pwd) $(umask) $LOGIN $BOTH $SSH_TTY"'
        words = ["--remote-shell", shell, "-H", "a", "/bin/sh", "-c", script]
        result = self.launch(*words, variables={"BOTH": "ours", "SSH_TTY": "near"}, umask=0o27)
        self.assertEqual(result.stdout, f"{self.here} 0027 1 ours far\n")
        self.assertEqual(
            self.launch("-genvnone", *words, umask=0o27).stdout.split(), [str(self.here), "0027"]
        )

    def test_a_login_may_chatter(self):
        chatter = f'seq 50000; printf "no newline\\0"; seq 50000 >&2; {LOCAL_SHELL} "$@"; echo bye'
        result = self.launch("--remote-shell", self.script("shell", chatter), "-H", "a", *WHERE)
        self.assertEqual((result.stdout, result.stderr), ("0 a\n", ""))

    def test_other_programs_are_redirected_there(self):
        if not list(BUILD.glob("lib/**/*redirect*.so")):
            self.skipTest("this build has no module for redirection")
        self.assertIn(str(BUILD), self.launch("-H", "a", "printenv", "LD_AUDIT").stdout)


class Streams(HostsTest):
    def test_input_arrives_exactly(self):
        data = os.urandom(3 << 20)
        self.assertEqual(self.launch("-H", "a,b", "--stdin", "1", "cat", input=data, text=False).stdout, data)
        (self.here / "data").write_bytes(data)
        with open(self.here / "data") as file:
            self.assertEqual(self.launch("-H", "a:2", "cat", stdin=file, text=False).stdout, data)

    def test_a_prompt_shows_and_is_answered(self):
        job = self.start(MPIEXEC, "-H", "a", "sh", "-c", 'printf "name? "; read -r name; echo "hello $name"')
        self.read_until(job.stdout.fileno(), b"name? ")
        job.stdin.write(b"you\n")
        self.assertEqual(self.read_line(job), "hello you")
        self.assertEqual(job.wait(PATIENCE), 0)

    def test_lines_stay_whole_and_streams_apart(self):
        check_whole_lines(self, "-l", "-H", "a:2,b,localhost")

    def test_a_slow_reader_loses_nothing_and_costs_no_memory(self):
        script = "echo $PPID >&2; read -r go; head -c 100000000 /dev/zero | tr '\\0' '\\n'"
        job = self.start(MPIEXEC, "-H", "a", *IMPATIENT, "sh", "-c", script)
        agent = self.read_until(job.stderr.fileno(), b"\n").decode().strip()
        job.stdin.write(b"\n")
        time.sleep(LINK_SECONDS)
        pages = int(Path(f"/proc/{agent}/statm").read_text().split()[1])
        self.assertLess(pages * os.sysconf("SC_PAGESIZE"), 50e6)
        count = subprocess.run(["wc", "-c"], stdin=job.stdout, capture_output=True, timeout=PATIENCE).stdout
        self.assertEqual((int(count), job.wait(PATIENCE)), (100000000, 0))

    def test_a_terminal_that_pauses_is_no_cut(self):
        words = ["-H", "a", *IMPATIENT, "sh", "-c", "seq 500000; echo done"]
        launcher, terminal = pty.fork()
        if launcher == 0:
            os.execv(MPIEXEC, [MPIEXEC, *words])
        self.addCleanup(os.close, terminal)
        self.read_until(terminal, b"\n")
        time.sleep(LINK_SECONDS)
        shown = subprocess.run(["cat"], stdin=terminal, capture_output=True, timeout=PATIENCE).stdout
        self.assertEqual((shown[-14:], os.waitpid(launcher, 0)[1]), (b"500000\r\ndone\r\n", 0))

    def test_a_reader_that_leaves_ends_the_job(self):
        job = self.start(MPIEXEC, "-H", "a,b", "yes")
        self.read_line(job)
        job.stdout.close()
        self.assertEqual((job.wait(PATIENCE), job.stderr.read()), (128 + signal.SIGPIPE, b""))


class Ending(HostsTest):
    def test_a_failure_names_host_and_rank(self):
        for step, status, message in (
            ("exit=3", 3, "exited with status 3"),
            ("exit=0", 1, "exited without calling MPI_Finalize"),
            ("abort=7", 7, "aborted the job with status 7"),
            ("raise=9", 137, "was killed by signal 9"),
        ):
            with self.subTest(step):
                words = ["--merge-stderr-to-stdout", "-H", "a,b", RANK, "1/print=last", f"1/{step}", "pause"]
                result = self.launch(*words, status=status)
                self.assertIn("last\n", result.stdout)
                self.assertIn(f"rank 1 on host b {message}", result.stderr)

    def test_a_rank_that_never_joins(self):
        result = self.launch("-H", "a,b", RANK, "pause", ":", "true", status=1)
        self.assertIn("rank 1 on host b exited without calling MPI_Init", result.stderr)

    def test_a_host_that_cannot_start(self):
        for text, message in (
            ("echo Permission denied. >&2; exit 255", "(Permission denied.)"),
            ('printf "\\ndunlin-agent 0.0.0/0\\n"; exec cat', "another version"),
        ):
            shell = self.script("shell", f'[ "$1" = a ] && exec {LOCAL_SHELL} "$@"; {text}')
            result = self.launch("--remote-shell", shell, "-H", "a,b:2,localhost", "sleep", "999", status=1)
            self.assertIn("on host b: cannot start ranks 1-2", result.stderr)
            self.assertIn(message, result.stderr)
        result = self.launch("--remote-shell", "./absent", "-H", "a", "true", status=1)
        self.assertIn("cannot run ./absent", result.stderr)
        result = self.launch("-H", "a,b", "sleep", "999", ":", "./absent", status=127)
        self.assertIn("on host b: cannot run ./absent", result.stderr)

    def test_a_login_that_hangs_is_interrupted(self):
        job = self.start(
            MPIEXEC, "--remote-shell", self.script("shell", "echo $$ > pid; sleep 999"), "-H", "a", "true"
        )
        self.eventually(
            lambda: self.here.joinpath("pid").exists() and self.here.joinpath("pid").read_text(), "no login"
        )
        job.send_signal(signal.SIGINT)
        self.assertEqual((job.wait(PATIENCE), job.stderr.read()), (130, b""))
        self.all_end([int((self.here / "pid").read_text())])

    def test_signals_reach_remote_ranks(self):
        script = (
            "trap 'echo user' USR1; trap 'echo stop; exit' INT; echo up; while :; do sleep 0.1 & wait; done"
        )
        job = self.start(MPIEXEC, "-H", "a,b", "sh", "-c", script)
        for word, then in (("up", signal.SIGUSR1), ("user", signal.SIGINT), ("stop", 0)):
            self.assertEqual([self.read_line(job), self.read_line(job)], [word, word])
            job.send_signal(then)
        self.assertEqual(job.wait(PATIENCE), 130)

    def test_ranks_die_with_mpiexec(self):
        job, ranks, agents = self.sleepers("-H", "a,b")
        job.kill()
        self.all_end(ranks + agents)

    def test_a_killed_agent(self):
        job, ranks, agents = self.sleepers("-H", "a,b:2,a,b", count=5)
        os.kill(agents[1], signal.SIGKILL)
        self.assertEqual(job.wait(PATIENCE), 1)
        self.assertIn(b"lost host b, with ranks 1-2,4", job.stderr.read())
        self.all_end(ranks + agents)

    def test_a_silent_agent(self):
        job, ranks, agents = self.sleepers("-H", "a,b", DUNLIN_LINK_SECONDS=str(LINK_SECONDS))
        os.kill(agents[1], signal.SIGSTOP)
        self.assertEqual(job.wait(PATIENCE), 1)
        self.assertIn(b"lost host b, with rank 1: it has not answered", job.stderr.read())
        self.all_end(ranks + agents)

    def test_a_suspended_job_outlasts_the_link_time(self):
        job, ranks, _ = self.sleepers("-H", "a,b", DUNLIN_LINK_SECONDS=str(LINK_SECONDS))
        job.send_signal(signal.SIGTSTP)
        self.eventually(lambda: all(state_of(pid) == "T" for pid in [job.pid, *ranks]), "they do not stop")
        time.sleep(LINK_SECONDS)
        job.send_signal(signal.SIGCONT)
        self.eventually(lambda: all(state_of(pid) == "S" for pid in ranks), "they do not go on")
        self.assertIsNone(job.poll())
        job.terminate()
        self.assertEqual((job.wait(PATIENCE), job.stderr.read()), (143, b""))
