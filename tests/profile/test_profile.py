"""mpiexec --profile and --trace."""

import json
import os
import re
import shutil
import unittest
from pathlib import Path

from launching import BUILD, FAR, SANITIZED, LaunchTest

WORK = BUILD / "tests/profile/programs/work"
SOURCE = Path(__file__).parent / "programs/work.c"
MILLISECOND = 10**6


class Profile(LaunchTest):
    def profile(self, ranks, *words, **keywords):
        self.launch("-n", str(ranks), "--profile", "out.json", WORK, *words, **keywords)
        profile = json.loads((self.here / "out.json").read_text())
        self.assertEqual(profile["version"], 1)
        self.assertEqual([each["rank"] for each in profile["ranks"]], list(range(ranks)))
        return profile

    def calls(self, profile, rank):
        return {
            profile["sites"][call["site"]]["function"]: {**call, **profile["sites"][call["site"]]}
            for call in profile["ranks"][rank]["calls"]
        }

    def check_that_rank_1_is_late(self, profile):
        for rank in profile["ranks"]:
            self.assertEqual(rank["computing_ns"] + rank["communicating_ns"] + rank["waiting_ns"], rank["ns"])
        self.assertGreater(profile["ranks"][1]["computing_ns"], 600 * MILLISECOND)
        for rank in 0, 2:
            # In the barrier either may wait for the other too, and on a busy machine for any length of time.
            waits = {name: call["waiting_ns"] for name, call in self.calls(profile, rank).items()}
            peers = {peer["rank"]: peer["waiting_ns"] for peer in profile["ranks"][rank]["peers"]}
            self.assertGreater(peers[1], 0)
            self.assertGreaterEqual(peers[1], waits["MPI_Ssend"] + waits["MPI_Recv"])
            self.assertLessEqual(peers.get(2 - rank, 0), waits["MPI_Barrier"])
        sent = {peer["rank"]: peer["sent"] for peer in profile["ranks"][1]["peers"]}
        self.assertEqual(sent, {0: 2000, 2: 2000})

    def test_it_shows_who_is_waited_for_and_where(self):
        profile = self.profile(3, "late")
        self.check_that_rank_1_is_late(profile)
        line = 1 + SOURCE.read_text().partition("the first wait")[0].count("\n")
        self.assertRegex(self.calls(profile, 0)["MPI_Recv"]["location"], rf"^work\.c:{line} in ")
        self.assertEqual(self.calls(profile, 1)["MPI_Send"]["count"], 6)

    @unittest.skipUnless(shutil.which("fi_info"), "install libfabric-dev and libfabric-bin")
    def test_it_works_across_machines(self):
        self.check_that_rank_1_is_late(self.profile(3, "late", variables=FAR))

    def test_each_kind_of_transfer_counts_its_bytes(self):
        profile = self.profile(2, "kinds")
        expected = {"Put": 100, "Get": 2000, "Start": 20000, "Send_init": 0, "Allreduce": 20, "Allgatherv": 7}
        expected["Get_accumulate"] = 300
        calls = self.calls(profile, 0)
        self.assertEqual({name: calls[f"MPI_{name}"]["bytes"] for name in expected}, expected)
        [peer] = profile["ranks"][0]["peers"]
        self.assertEqual([peer[key] for key in ("rank", "messages", "sent", "fetched")], [1, 5, 20100, 2300])
        sizes = {bits: count for bits, count in enumerate(profile["ranks"][0]["sizes"]) if count}
        self.assertEqual(sizes, {3: 1, 5: 1, 7: 1, 9: 1, 11: 1, 14: 2})

    def test_a_place_is_named_after_a_function_only_if_it_lies_in_it(self):
        source = """
        #include <mpi.h>
        void before(void) {}
        static void unnamed(void) { MPI_Barrier(MPI_COMM_WORLD); }
        int main(void)
        {
            MPI_Init(0, 0), unnamed(), MPI_Bcast(0, 0, MPI_INT, 0, MPI_COMM_SELF);
            return MPI_Finalize();
        }
        """
        self.command(BUILD / "bin/mpicc", "-x", "c", "-", "-rdynamic", "-o", "whole", input=source)
        for option in "--strip-all", "--discard-all":
            self.command("strip", option, "-o", "bare", "whole")
            self.launch("--profile", "out.json", "./bare")
            calls = self.calls(json.loads((self.here / "out.json").read_text()), 0)
            self.assertRegex(calls["MPI_Barrier"]["location"], r"^bare\+0x")
            self.assertRegex(calls["MPI_Bcast"]["location"], r"^main \(bare\+0x")

    def test_a_long_run_takes_no_more_memory_and_its_trace_is_bounded(self):
        self.launch("--profile", "out.json", "--trace", "trace.json", WORK, "1000000")
        profile = json.loads((self.here / "out.json").read_text())
        self.assertEqual(sum(call["count"] for call in profile["ranks"][0]["calls"]), 1000000)
        title, *spans = json.loads((self.here / "trace.json").read_text())["traceEvents"]
        self.assertIn("calls from", title["args"]["name"])
        self.assertLessEqual(len(spans), 100000)

    def test_the_trace_has_each_ranks_calls_in_order(self):
        self.launch("-n", "2", "--trace", "trace.json", WORK, "late")
        events = json.loads((self.here / "trace.json").read_text())["traceEvents"]
        spans = [event for event in events if event["ph"] == "X" and event["pid"] == 1]
        names = [span["name"] for span in spans]
        self.assertEqual(names, ["MPI_Ssend", "MPI_Recv", "MPI_Irecv", "MPI_Wait", "MPI_Barrier"])
        for before, after in zip(spans, spans[1:]):
            self.assertTrue(0 <= before["ts"] <= before["ts"] + before["dur"] <= after["ts"] + 0.001)

    def most_awaited(self, page):
        """By the page's own data. It is the late rank, unless the machine has held up another for longer."""
        ranks = json.loads(re.search(r'(?s)<script id="data".*?>(.*?)</script>', page)[1])["ranks"]
        caused = [0] * len(ranks)
        for rank in ranks:
            for peer in rank["peers"]:
                caused[peer["rank"]] += peer["waiting_ns"]
        return caused.index(max(caused))

    @unittest.skipIf(SANITIZED, "the page is the same")
    @unittest.skipUnless(shutil.which("chromium"), "install chromium")
    def test_a_browser_draws_the_page_and_names_stay_text(self):
        name = os.fsdecode('<img src=x onerror="alert(1)"><!--<script>é'.encode() + b"\xff")
        shutil.copy(WORK, self.here / name)
        self.launch("-n", "3", "--profile", "out.html", self.here / name, "late")
        self.assertNotRegex((self.here / "out.html").read_text(), r"https?://|<img")
        flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
        flags += " --disable-component-update --disable-sync --user-data-dir=browser --dump-dom"
        flags += " --no-sandbox" * (os.geteuid() == 0)
        page = self.command("chromium", *flags.split(), (self.here / "out.html").as_uri()).stdout
        text = re.sub(r"(?s)<script.*?</script>", "", page)
        self.assertIn('&lt;img src=x onerror="alert(1)"&gt;&lt;!--&lt;script&gt;é\ufffd</h1>', text)
        self.assertIn(f"for rank {self.most_awaited(page)} most", text)
        self.assertEqual(text.count('class="column"'), 3)
        self.assertIn("<canvas", text)
        self.assertIn(">MPI_Recv</td>", text)

    def test_a_file_that_cannot_be_written_is_named_at_the_start(self):
        result = self.launch("--profile", "missing/out.html", WORK, "late", status=35)
        self.assertIn("missing/out.html: No such file or directory", result.stderr)

    def test_a_forgotten_name_does_not_overwrite_the_program(self):
        self.assertIn("ends in .html or .json", self.launch("--profile", WORK, "late", status=2).stderr)

    def test_a_job_that_fails_leaves_an_earlier_profile(self):
        (self.here / "out.html").write_text("earlier")
        self.launch("-n", "3", "--profile", "out.html", WORK, "kinds-of-nothing", ":", "false", status=1)
        self.assertEqual((self.here / "out.html").read_text(), "earlier")
