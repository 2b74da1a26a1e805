"""Collectives on pretended machines with sockets and caches, where each rank seems to have a core."""

import unittest

from launching import BUILD, LOCAL_SHELL, LOOPBACK, SANITIZED, LaunchTest

MODEL = str(BUILD / "tests/coll/random_collectives_match_the_model")
LARGE = str(BUILD / "tests/coll/large_data_is_cut_at_whole_items")
SHORT = str(BUILD / "tests/coll/short_blocks_are_delivered")
SUMS = str(BUILD / "tests/coll/sums_have_the_same_bits_everywhere")
ONCE = str(BUILD / "tests/coll/large_blocks_are_copied_once")
DISAGREEMENT = str(BUILD / "tests/coll/programs/disagreement")
LATE_PART = str(BUILD / "tests/coll/programs/late_part")
PAGE_TABLES = str(BUILD / "tests/coll/programs/page_tables")

# One socket has 3 caches of 6 cores, and the other has a single core.
UNEVEN = "socket:2 l3:3,1 core:6,1"
SEED, BATCHES = "1", "40"


class Hierarchies(LaunchTest):
    def on(self, topology, *words):
        return self.lines(*words, variables={"DUNLIN_TEST_TOPOLOGY": topology, **LOOPBACK})

    @unittest.skipIf(SANITIZED, "too many ranks")
    def test_two_sockets_of_twelve_caches(self):
        self.on("socket:2 l3:12 core:2", "-n", "48", MODEL, SEED, BATCHES)

    def test_uneven_parts(self):
        self.on(UNEVEN, "-n", "19", MODEL, SEED, BATCHES)
        for program in LARGE, SHORT, DISAGREEMENT:
            self.on(UNEVEN, "-n", "19", program)

    def test_a_root_waits_for_its_own_socket(self):
        self.on("socket:2 core:9", "-n", "18", LATE_PART)

    def test_ranks_dealt_to_the_sockets_in_turn(self):
        self.on("socket:2 l3:2 core:5", "-n", "19", "--map-by", "socket", MODEL, SEED, BATCHES)

    def test_unbound_ranks(self):
        self.on("core:17", "-n", "17", "--bind-to", "none", MODEL, SEED, BATCHES)

    def test_large_blocks_go_as_messages(self):
        for ranks in "2", "6":
            self.on("core:6", "-n", ranks, ONCE, "cores")

    def test_ranks_that_share_cores(self):
        self.on("core:2", "-n", "18", MODEL, SEED, BATCHES)

    @unittest.skipIf(SANITIZED, "too many ranks")
    def test_teams_below_the_network(self):
        hosts = ["--host", "machine-a:2,machine-b:19", "--remote-shell", LOCAL_SHELL]
        self.on(UNEVEN, *hosts, MODEL, SEED, BATCHES)

    @unittest.skipIf(SANITIZED, "too many ranks")
    def test_sums_have_the_same_bits_with_fewer_cores(self):
        words = "-n", "35", "--bind-to", "none", SUMS
        self.assertEqual(self.on("core:35", *words), self.on("core:2", *words))

    @unittest.skipIf(SANITIZED, "its shadow memory has page tables too")
    def test_a_rank_touches_the_memory_of_few_others(self):
        self.launch("-n", "256", PAGE_TABLES)
