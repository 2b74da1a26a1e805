"""The info keys of MPI_Comm_spawn are obeyed, or refused."""

import os

from launching import BUILD, LOCAL_SHELL, LOOPBACK, LaunchTest

KEYS = str(BUILD / "tests/processes/programs/keys")
VARIABLES = {**LOOPBACK, "DUNLIN_REMOTE_SHELL": LOCAL_SHELL, "HOSTNAME": "here", "B": "inherited"}
HOST, A, B, PROCESSORS = range(1, 5)


class Keys(LaunchTest):
    def column(self, column, *pairs, options=()):
        lines = self.lines(*options, KEYS, *pairs, variables=VARIABLES)
        self.assertEqual(len(lines), 4, lines)
        return " ".join(line.split(",")[column] for line in lines)

    def test_variables(self):
        self.assertEqual(self.column(A, "env", "B\r\n\nA=1=2\r\n"), " ".join(["1=2"] * 4))
        self.assertEqual(self.column(B, "env", "A=1\nB=new", "host", "a"), " ".join(["new"] * 4))

    def test_hosts(self):
        (self.here / "hosts").write_text("a slots=3\nb slots=2\n")
        for pairs, expected in (
            ("hostfile hosts", "a a a b"),
            ("add-hostfile hosts map_by node", "a b a b"),
            ("add-host a,b npernode 2", "a a b b"),
            ("host a,b ppr 2:node rank_by node", "a b a b"),
            (f"soft 1:4 arch {os.uname().machine} unheard_of 1", "here here here here"),
        ):
            with self.subTest(pairs):
                self.assertEqual(self.column(HOST, *pairs.split()), expected)
        self.assertEqual(self.column(HOST, "map_by", "node", options=["-H", "a:9,b:9", "-n", "1"]), "a b a b")

    def test_binding(self):
        self.assertEqual(self.column(PROCESSORS, "bind_to", "hwthread"), "1 1 1 1")

    def test_the_call_fails_and_names_what_cannot_be_obeyed(self):
        for key, value in (
            ("map_by", "moon"),
            ("bind_to", "moon"),
            ("soft", "1:3"),
            ("arch", "vax"),
            ("file", "more"),
            ("ompi_non_mpi", "true"),
            ("PMIX_MAPBY", "node"),
        ):
            with self.subTest(key):
                self.assertIn(key, self.launch(KEYS, key, value).stdout)
        self.assertIn("cannot read", self.launch(KEYS, "hostfile", "absent", variables=VARIABLES).stdout)
