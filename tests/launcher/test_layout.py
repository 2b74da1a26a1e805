"""Every word about the ranks' hosts and processors is obeyed, or refused."""

from pretended_hosts import MACHINE, WHERE, HostsTest


class Hosts(HostsTest):
    def test_mapping_and_ranking(self):
        (self.here / "hosts").write_text("a slots=2\nb slots=3\na\n")
        for words, expected in (
            ("-H a:2,b:2 --map-by NODE", "a b a b"),
            ("-H a:2,b:2 --map-by slot:OVERSUBSCRIBE -n 5", "a a b b a"),
            ("-H a:2,b:2 -rr -byslot", "a a b b"),
            ("-H a:3,b:3 -n 4 --rank-by node", "a b a a"),
            ("-H a:3,b:3 -n 4 --map-by node --rank-by slot", "a a b b"),
            ("-H a:4,b:4 -n 2 --map-by socket:span", "a b"),
            ("-H localhost:2,a:2 --map-by :NOLOCAL", "a a"),
            ("-H a:2,b --map-by :NOOVERSUBSCRIBE", "a a b"),
            ("-f hosts --map-by seq", "a b a"),
            ("--map-by seq:file=hosts -n 2", "a b"),
            ("-f hosts --host b", "b b b"),
            ("--host b:1,a -f hosts", "b a a a"),
        ):
            with self.subTest(words):
                self.assertEqual(self.hosts_of(*words.split(), *WHERE), expected)

    def test_a_rank_file_names_the_hosts(self):
        text = "\ufeff# by hand\r\nrank 1=a slot=0\r\n\r\nrank 0 = +n1 slot = 0:*\r\n"
        text += "rank 2=localhost slot=0 # ours"
        (self.here / "Ranks").write_bytes(text.encode())
        for words in ("--map-by rankfile:file=Ranks", "--map-by RANKFILE:FILE=Ranks", "--rankfile Ranks"):
            self.assertEqual(self.hosts_of("-H", "b,b,c", *words.split(), *WHERE), "c a here")

    def test_what_cannot_be_obeyed_is_refused(self):
        (self.here / "hosts").write_text("a\n")
        for words, message in (
            ("--map-by moon", 'not "moon"'),
            ("--map-by pe-list=0,1", "use --cpu-set"),
            ("--map-by node:moon", 'cannot obey "moon"'),
            ("--map-by node:span", 'cannot obey "span"'),
            ("--map-by slot:file=hosts", 'cannot obey "file=hosts"'),
            ("--map-by ppr:2", "a number and a part"),
            ("--map-by ppr:2:moon", "a number and a part"),
            ("--map-by slot:PE=", "needs a number"),
            ("--map-by rankfile", "needs the file's name"),
            ("--map-by rankfile:file=absent", "cannot read absent"),
            ("--map-by :NOLOCAL", "have no other"),
            ("-H a:2 -n 3 --map-by :NOOVERSUBSCRIBE", "a would have 3 ranks on 2 slots"),
            ("-f hosts -n 2 --map-by seq", "there are 1"),
            ("-f hosts -H b", "b is not in the hostfile"),
            ("--rank-by moon", 'not "moon"'),
            ("--rank-by socket", "needs --map-by socket"),
            ("--bind-to core:moon", 'cannot obey "moon"'),
            ("--bind-to none --map-by slot:PE=2", "--bind-to does not agree with --map-by"),
            ("--cpus-per-proc 1 --map-by slot:PE=2", "does not agree"),
            ("-ppn 1 --map-by ppr:2:node", "does not agree"),
            ("--bind-to none true : --bind-to core", "holds for all programs"),
            ("-launcher lsf", 'not "lsf"'),
            ("-launcher fork -H a", "cannot reach a"),
            ("-rmk pbs", 'not "pbs"'),
        ):
            self.check_refused(words, message)

    def test_so_is_a_rank_file_that_is_wrong(self):
        for text, words, message in (
            ("", "", "places no rank"),
            ("rank 1=a slot=0", "", "no line for rank 0"),
            ("rank 0=a slot=0\nrank 0=b slot=0", "", "more than one line for rank 0"),
            ("\nrank 0=a", "", "line 2: a line is such as"),
            ("rank 0=a slot=first", "", "line 1: a line is such as"),
            ("rank 0=-oProxyCommand slot=0", "", "not the name of a host"),
            ("rank 0=+n1 slot=0", "", "none of the job's hosts"),
            ("rank 0=localhost slot=0\nrank 1=localhost slot=1000", "", "gives rank 1 slot=1000"),
            ("rank 0=a slot=1000:0", "", "on host a: the rank file gives rank 0"),
            ("rank 0=a slot=0", "-n 2", "there are 1"),
            ("rank 0=a slot=0", "-rr", "by node"),
            ("rank 0=a slot=0", "--map-by socket", "cannot be dealt out"),
            ("rank 0=a slot=0", "--bind-to socket", "does not agree"),
        ):
            (self.here / "ranks").write_text(text)
            self.check_refused(f"--rankfile ranks {words}", message)


class Binding(HostsTest):
    def test_ranks_follow_caches_and_nodes(self):
        for words, expected in (
            ("-n 2", "0-7 8-15"),
            ("-n 3", "0-3 4-7 8-15"),
            ("-n 6", "0-1 2-3 4-7 8-9 10-11 12-15"),
            ("-n 3 --bind-to l3cache", "0-3 4-7 8-11"),
            ("-n 4 --bind-to numa", "0-7 0-7 8-15 8-15"),
            ("-n 1 --bind-to socket", "0-7"),
            ("-n 2 --bind-to core", "0-1 2-3"),
            ("-n 2 --bind-to core --map-by socket", "0-1 8-9"),
            ("--map-by ppr:1:numa:PE=3", "0-5 8-13"),
        ):
            with self.subTest(words):
                self.assertEqual(self.bindings(words), expected)

    def test_each_host_binds_its_own_ranks(self):
        shell = self.script("shell", 'shift; DUNLIN_TEST_TOPOLOGY="socket:2 core:3" exec sh -c "$*"')
        self.assertEqual(self.bindings(f"--remote-shell {shell} -H a:2"), "0-2 3-5")

    def test_ranks_are_bound_within_the_part_that_they_are_mapped_to(self):
        for words, expected in (
            ("-n 1 --map-by socket", "0-7"),
            ("-n 3 --map-by socket", "0-3 4-7 8-15"),
            ("-n 2 --map-by l3cache", "0-3 4-7"),
            ("-n 3 --map-by core", "0-1 2-3 4-5"),
            ("-n 3 --map-by hwthread", "0 1 2"),
            ("-n 2 --map-by core --bind-to none", "- -"),
            ("-n 17 --map-by core", " ".join("-" * 17)),
            ("-n 2 --map-by core --bind-to socket", "0-7 0-7"),
            ("-n 2 --map-by core:2 --bind-to core", "0-1 4-5"),
            ("-n 4 --map-by socket --bind-to core:overload-allowed", "0-1 2-3 8-9 10-11"),
            ("-n 4 --map-by socket --bind-to core --rank-by span", "0-1 8-9 2-3 10-11"),
            ("-n 4 --map-by socket --bind-to core --rank-by socket", "0-1 8-9 2-3 10-11"),
            ("-n 2 --map-by ppr:2:socket --bind-to core", "0-1 2-3"),
            ("-n 2 --map-by core:PE=2 --bind-to core", "0-3 4-7"),
            ("-n 2 --map-by slot:PE=3 --use-hwthread-cpus", "0-2 3-5"),
            ("-n 2 --bind-to hwthread --map-by socket:PE=2", "0-1 8-9"),
        ):
            with self.subTest(words):
                self.assertEqual(self.bindings(words), expected)

    def test_a_span_goes_round_the_parts_of_all_hosts(self):
        words = ["-H", "a,b", "--map-by", "ppr:2:socket", "--rank-by", "span", *WHERE]
        self.assertEqual(
            self.hosts_of(*words, variables={"DUNLIN_TEST_TOPOLOGY": MACHINE}), "a a b b a a b b"
        )

    def test_a_rank_file_names_the_processors(self):
        slots = ["1:0-1", "0,2", "1:*", "0:3;1:3"]
        shell = self.script("shell", f'shift; DUNLIN_TEST_TOPOLOGY="{MACHINE}" exec sh -c "$*"')
        for host in ("localhost", "a"):
            (self.here / "ranks").write_text(
                "".join(f"rank {i}={host} slot={s}\n" for i, s in enumerate(slots))
            )
            words = f"--remote-shell {shell} --map-by rankfile:file=ranks"
            self.assertEqual(self.bindings(words), "8-11 0-1,4-5 8-15 6-7,14-15")
            self.assertEqual(self.bindings(f"{words}:hwtcpus"), "8-9 0,2 8-15 3,11")
