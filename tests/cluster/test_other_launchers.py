"""Jobs under MPICH's Hydra and Open MPI's prterun, on one host and on several."""

# labels: cluster

from cluster import TRAFFIC, ClusterTest
from launching import PEERS, PLACE, RANK
from pmi_server import run_ranks


class OtherLaunchers(ClusterTest):
    def find(self, program):
        if not (PEERS / program).exists():
            self.skipTest("run .ci/install-peers")
        return str(PEERS / program)

    def check(self, launcher, hosts_option, by_node):
        steps = ["hello", f"0/system={RANK} hello", "finalize", "session=closed"]
        result = self.command(*launcher, "-n", "2", RANK, *steps)
        self.assertEqual(sorted(result.stdout.splitlines()), ["0 of 1", "0 of 2", "1 of 2"])
        self.command(*launcher, "-n", "2", RANK, "1/abort=6", "pause", status=6)

        launcher = [*launcher, hosts_option, "n1:2,n2:2", "-n", "4"]
        self.expect_ranks(self.command(*launcher, TRAFFIC, "2").stdout, "n1 n1 n2 n2")
        self.assertEqual(self.places(self.command(*launcher, *by_node, PLACE, "late")), "0101")
        self.nothing_is_left()

    def prterun(self):
        return [self.find("openmpi/bin/prterun"), "--allow-run-as-root", "--bind-to", "none"]

    def test_hydra(self):
        self.check([self.find("mpich/bin/mpiexec.hydra")], "-hosts", ["-ppn", "1"])
        words = ["-hosts", "n1:2,n2:1,n3:2", "-n", "7", PLACE]
        self.assertEqual(self.places(self.command(self.find("mpich/bin/mpiexec.hydra"), *words)), "0012200")

    def test_prterun_with_its_own_libpmix(self):
        library = self.find("openmpi/lib/libpmix.so.2")
        self.check([*self.prterun(), "-x", f"LD_PRELOAD={library}"], "--host", ["--map-by", "node"])

    def test_prterun_with_the_systems_libpmix(self):
        self.check([*self.prterun(), "-x", "LD_LIBRARY_PATH=/nowhere"], "--host", ["--map-by", "node"])

    def test_ranks_find_their_neighbours_if_the_launcher_does_not_tell(self):
        """Flux gives an empty mapping, and Hydra none, when it would be too long."""
        commands = [[*self.cluster.hosts[int(number)].enter, PLACE] for number in "0110200"]
        for mapping in ("", None):
            self.assertEqual(self.places(run_ranks(commands, mapping)), "0110200")
