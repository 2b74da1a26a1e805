"""The network under other providers than the usual one, and with a stranger on it."""

import unittest

from launching import BUILD, FAR, PEERS, SANITIZED, LaunchTest

TESTS = BUILD / "tests"
NEWER = PEERS / "openmpi/lib/libfabric.so.1"
PROGRAMS = [
    "p2p/every_mode_delivers_every_size",
    "p2p/matching_keeps_order",
    "p2p/threads_send_and_receive_at_once",
    "network/large_messages_use_rma",
]


@unittest.skipUnless((TESTS / "network/libfabric/stranger").exists(), "install libfabric-dev")
class Providers(LaunchTest):
    def run_two(self, program, status=0, **variables):
        return self.launch("-n", "2", TESTS / program, status=status, variables={**FAR, **variables})

    def test_every_mode_that_a_provider_may_demand_is_honoured(self):
        for program in *PROGRAMS, "rma/windows_span_machines":
            strict = str(TESTS / "network/libfabric/strict")
            result = self.run_two(program, LD_LIBRARY_PATH=strict, FI_PROVIDER="tcp;ofi_rxm")
            self.assertEqual(result.stdout, "strict\nstrict\n")

    @unittest.skipIf(SANITIZED, "the providers themselves leak")
    def test_tcp_serves_under_the_layer_that_verbs_uses_too(self):
        for program in (
            "network/busy_peers_are_not_given_up",
            "p2p/waiting_ranks_sleep",
            "network/libfabric/stranger",
        ):
            self.run_two(program, FI_PROVIDER="tcp;ofi_rxm")

    @unittest.skipIf(SANITIZED, "it comes with another release of the sanitizers")
    @unittest.skipUnless(NEWER.exists(), "run .ci/install-peers")
    def test_libfabric_2_serves(self):
        for program in *PROGRAMS, "network/busy_peers_are_not_given_up", "rma/windows_span_machines":
            result = self.run_two(program, LD_LIBRARY_PATH=str(NEWER.parent), LD_DEBUG="libs")
            self.assertIn(f"calling init: {NEWER}", result.stderr)

    @unittest.skipIf(SANITIZED, "the provider itself leaks")
    def test_sockets_serves_with_many_packets_in_one_receive(self):
        for program in "p2p/matching_keeps_order", "network/large_messages_use_rma", "network/programs/brief":
            self.run_two(program, FI_PROVIDER="sockets", FI_SOCKETS_IFACE="lo")

    @unittest.skipIf(SANITIZED, "it comes with another release of the sanitizers")
    @unittest.skipUnless(NEWER.exists(), "run .ci/install-peers")
    def test_a_rank_may_vanish_once_it_has_finalized(self):
        """A rank that waited for the link's time-out would outlast the test's patience."""
        variables = {**FAR, "LD_LIBRARY_PATH": str(NEWER.parent), "DUNLIN_LINK_SECONDS": "10000"}
        for _ in range(12):
            self.launch("-n", "3", TESTS / "network/programs/brief", "_exit", variables=variables)

    def test_nothing_from_a_stranger_is_taken_for_a_message(self):
        self.run_two("network/libfabric/stranger")

    def test_a_missing_provider_is_named(self):
        result = self.run_two(PROGRAMS[0], status=16, FI_PROVIDER="smoke-signals")
        self.assertIn('FI_PROVIDER is "smoke-signals"', result.stderr)

    def test_a_mistyped_transport_is_named(self):
        result = self.run_two(PROGRAMS[0], status=13, DUNLIN_TRANSPORT="fabrik")
        self.assertIn('DUNLIN_TRANSPORT is "fabrik"', result.stderr)
