import static org.junit.jupiter.api.Assertions.*;

import java.nio.IntBuffer;
import java.util.List;
import mpi.CartComm;
import mpi.Comm;
import mpi.DistGraphNeighbors;
import mpi.GraphComm;
import mpi.Group;
import mpi.Info;
import mpi.Intercomm;
import mpi.MPI;
import mpi.MPIException;
import org.junit.jupiter.api.Test;

class CommunicatorsTest extends World {
    @Test
    void duplicatesKeepTheirClassAndAttributes() throws MPIException {
        CartComm ring = world.createCart(new int[] {size}, new boolean[] {true}, false);
        int key = Comm.createKeyval();
        ring.setAttr(key, List.of("kept"));
        CartComm copy = ring.iDup();
        copy.getRequest().waitFor();
        ring.deleteAttr(key);
        assertNull(ring.getAttr(key));
        assertEquals(List.of("kept"), copy.getAttr(key));
        assertEquals(MPI.CONGRUENT, Comm.compare(ring, copy));
        assertTrue((Integer) world.getAttr(MPI.TAG_UB) >= 32767);
        copy.setName("r\u00efng \ud83d\udc26");
        assertEquals("r\u00efng \ud83d\udc26", copy.getName());
        ring.free();
        copy.free();
        Checks.assertError(MPI.ERR_COMM, copy::getRank);
    }

    @Test
    void ranksThatAreLeftOutGetANullCommunicator() throws MPIException {
        Group others = world.getGroup().rangeExcl(new int[][] {{0, 0, 1}});
        assertArrayEquals(new int[] {1}, Group.translateRanks(others, new int[] {0}, world.getGroup()));
        assertEquals(rank == 0, world.create(others).isNull());
        assertEquals(rank == 0, world.split(rank == 0 ? MPI.UNDEFINED : 0, 0).isNull());
        assertEquals(size, world.splitType(Comm.TYPE_SHARED, 0, MPI.INFO_NULL).getSize());
    }

    @Test
    void aLineHasNoNeighbourBeyondItsEnds() throws MPIException {
        CartComm line = world.createCart(new int[] {size}, new boolean[] {false}, false);
        assertEquals(rank == 0 ? MPI.PROC_NULL : rank - 1, line.shift(0, 1).getRankSource());
        assertEquals(rank, line.getRank(line.getCoords(rank)));
        assertEquals(size, line.getTopo().getDim(0));
        int[] neighbors = Checks.ints(100, i -> - 1);
        line.neighborAllGather(Checks.ints(50, i -> rank), 50, MPI.INT, neighbors, 50, MPI.INT);
        assertEquals(List.of(rank - 1, next == 0 ? -1 : next), List.of(neighbors[0], neighbors[99]));
        Checks.assertError(MPI.ERR_ARG, () -> line.getRank(new int[0]));
        line.free();
    }

    @Test
    void aDistributedGraphKnowsItsEdges() throws MPIException {
        GraphComm graph = world.createDistGraph(new int[] {rank}, new int[] {1}, new int[] {next},
                                                new int[] {rank + 5}, MPI.INFO_NULL, false);
        DistGraphNeighbors neighbors = graph.getDistGraphNeighbors();
        assertEquals(
            List.of(previous, previous + 5, next),
            List.of(neighbors.getSource(0), neighbors.getSourceWeight(0), neighbors.getDestination(0)));
        IntBuffer received = direct(-1);
        graph.iNeighborAllToAll(direct(rank), 1, MPI.INT, received, 1, MPI.INT).waitFor();
        assertEquals(previous, received.get(0));
        graph.free();
    }

    @Test
    void buffersOfAnIntercommunicatorFollowTheRemoteGroup() throws MPIException {
        boolean alone = rank == 0;
        Intercomm bridge = world.createIntercomm(world.split(alone ? 0 : 1, 0), 0, alone ? 1 : 0, 8);
        int[] remote = new int[bridge.getRemoteSize()];
        bridge.allGather(new int[] {rank}, 1, MPI.INT, remote, 1, MPI.INT);
        assertArrayEquals(alone ? Checks.ints(size - 1, i -> i + 1) : new int[] {0}, remote);
        int[] value = rank < 2 ? new int[] {rank} : null;
        bridge.bcast(value, 1, MPI.INT, alone ? 0 : rank == 1 ? MPI.ROOT : MPI.PROC_NULL);
        assertTrue(rank >= 2 || value[0] == 1);
        assertEquals(rank, bridge.merge(!alone).getRank());
        assertTrue(Intercomm.getParent().isNull());
    }

    @Test
    void infoHoldsPairs() throws MPIException {
        Info info = new Info();
        info.set("colour", "gr\u00fcn");
        Info copy = info.clone();
        info.delete("colour");
        assertNull(info.get("colour"));
        assertEquals(List.of(1, "colour", "gr\u00fcn"),
                     List.of(copy.size(), copy.getKey(0), copy.get("colour")));
        Checks.assertError(MPI.ERR_INFO_NOKEY, () -> info.delete("colour"));
        info.free();
        copy.free();
    }
}
