import static org.junit.jupiter.api.Assertions.*;

import java.util.List;
import mpi.Cartcomm;
import mpi.Comm;
import mpi.Datatype;
import mpi.Graphcomm;
import mpi.Group;
import mpi.MPI;
import mpi.Op;
import mpi.Prequest;
import mpi.Request;
import mpi.Status;
import mpi.User_function;
import org.junit.jupiter.api.Test;

class ArraysTest extends World {
    @Test
    void offsetsSelectPartOfAnArray() {
        double[] values = {rank, rank + .5, -1, -1, -1};
        Status status =
            world.Sendrecv(values, 0, 2, MPI.DOUBLE, next, 6, values, 2, 3, MPI.DOUBLE, MPI.ANY_SOURCE, 6);
        assertArrayEquals(new double[] {rank, rank + .5, previous, previous + .5, -1}, values);
        assertEquals(List.of(previous, 6, 2),
                     List.of(status.source, status.tag, status.Get_count(MPI.DOUBLE)));
    }

    @Test
    void offsetsAndTypesAreChecked() {
        for (int offset : new int[] {-1, 2, Integer.MAX_VALUE, Integer.MIN_VALUE}) {
            Checks.assertError(MPI.ERR_BUFFER, () -> world.Irecv(new int[3], offset, 2, MPI.INT, 0, 0));
            Checks.assertError(MPI.ERR_BUFFER, () -> world.Irecv(new Object[3], offset, 2, MPI.OBJECT, 0, 0));
            Checks.assertError(MPI.ERR_BUFFER, () -> world.Send_init(new int[3], offset, 2, MPI.INT, 0, 0));
        }
        Checks.assertError(MPI.ERR_TYPE, () -> world.Send(new long[1], 0, 1, MPI.INT, 0, 0));
        Checks.assertError(MPI.ERR_TYPE, () -> world.Send(new int[1], 0, 1, MPI.OBJECT, 0, 0));
        Checks.assertError(MPI.ERR_RANK, () -> world.Send(new int[1], 0, 1, MPI.INT, size, 0));
    }

    @Test
    void pendingCallsSurviveTheCollectorMovingTheirArrays() {
        int[] received = new int[Checks.LONG];
        Request[] requests = {world.Irecv(received, 0, Checks.LONG, MPI.INT, previous, 0), null};
        System.gc();
        requests[1] = world.Isend(Checks.ints(Checks.LONG, i -> i + rank), 0, Checks.LONG, MPI.INT, next, 0);
        System.gc();
        Request.Waitall(requests);
        assertArrayEquals(Checks.ints(Checks.LONG, i -> i + previous), received);
    }

    @Test
    void theCollectorAndOtherThreadsRunWhileACallBlocks() throws InterruptedException {
        int[] received = new int[Checks.LONG];
        Thread sender = Checks.collectWhileIn(
            "MPI_Recv", () -> world.Send(Checks.ints(Checks.LONG, i -> i), 0, Checks.LONG, MPI.INT, rank, 0));
        world.Recv(received, 0, Checks.LONG, MPI.INT, rank, 0);
        sender.join();
        assertArrayEquals(Checks.ints(Checks.LONG, i -> i), received);
    }

    @Test
    void pendingReceivesMayInterleaveInOneArray() {
        Datatype column = Datatype.Vector(2, 1, 3, MPI.INT);
        int[] matrix = new int[6];
        Request[] requests = {world.Irecv(matrix, 0, 1, column, previous, 0),
                              world.Irecv(matrix, 2, 1, column, previous, 1)};
        column.free();
        matrix[1] = 9;
        world.Send(new int[] {1, 2}, 0, 2, MPI.INT, next, 0);
        world.Send(new int[] {3, 4}, 0, 2, MPI.INT, next, 1);
        Request.Waitall(requests);
        assertArrayEquals(new int[] {1, 9, 3, 2, 0, 4}, matrix);
        assertEquals(0, Request.Testsome(requests).length);
    }

    @Test
    void eachStartSendsTheArrayAsItIsThen() {
        long[] value = new long[2];
        Prequest[] requests = {world.Recv_init(value, 1, 1, MPI.LONG, previous, 0),
                               world.Bsend_init(value, 0, 1, MPI.LONG, next, 0)};
        for (value[0] = 1; value[0] < 4; value[0]++) {
            Prequest.Startall(requests);
            Request.Waitall(requests);
            assertEquals(value[0], value[1]);
        }
    }

    @Test
    void datatypesCountElementsAndKeepTheirMarkers() {
        Datatype marked = Datatype.Struct(new int[] {1, 2, 1}, new int[] {-1, 0, 5},
                                          new Datatype[] {MPI.LB, MPI.SHORT, MPI.UB});
        assertEquals(List.of(-1, 5, 6, 2), List.of(marked.Lb(), marked.Ub(), marked.Extent(), marked.Size()));
        Datatype outer =
            Datatype.Struct(new int[] {2, 1}, new int[] {0, 20}, new Datatype[] {marked, MPI.SHORT});
        assertEquals(List.of(-1, 11), List.of(outer.Lb(), outer.Ub()));
        Datatype backwards = Datatype.Hvector(2, 1, -2, MPI.SHORT);
        short[] received = new short[2];
        world.Sendrecv(new short[] {1, 2, 3}, 2, 1, backwards, next, 0, received, 0, 2, MPI.SHORT, previous,
                       0);
        assertArrayEquals(new short[] {3, 1}, received);
        Checks.assertError(
            MPI.ERR_TYPE,
            () -> Datatype.Struct(new int[] {1, 1}, new int[] {0, 1}, new Datatype[] {MPI.INT, MPI.OBJECT}));
    }

    @Test
    void rootedCollectivesTakeNullsAwayFromTheRoot() {
        boolean root = rank == 2;
        Datatype rootType = root ? MPI.INT : null;
        int[] all = root ? new int[size + 1] : null;
        int[] ones = root ? Checks.ints(size, i -> 1) : null;
        int[] reversed = root ? Checks.ints(size, i -> size - 1 - i) : null;
        int[] mine = {-1, rank};
        world.Gatherv(mine, 1, 1, MPI.INT, all, 1, ones, reversed, rootType, 2);
        world.Scatter(all, 1, 1, rootType, mine, 0, 1, MPI.INT, 2);
        assertEquals(size - 1 - rank, mine[0]);
        world.Gather(mine, 1, 1, MPI.INT, all, 1, 1, rootType, 2);
        world.Scatterv(all, 1, ones, reversed, rootType, mine, 1, 1, MPI.INT, 2);
        assertEquals(size - 1 - rank, mine[1]);
        world.Reduce(mine, 1, all, 0, 1, MPI.INT, MPI.MAX, 2);
        world.Bcast(root ? all : mine, 0, 1, MPI.INT, 2);
        assertEquals(size - 1, (root ? all : mine)[0]);
    }

    @Test
    void collectivesAmongAllUseTheirOffsets() {
        int[] in = new int[size + 1];
        int[] ones = Checks.ints(size, i -> 1);
        int[] places = Checks.ints(size, i -> i);
        int[] out = Checks.ints(size + 1, i -> 10 * rank + i);
        world.Allgather(out, 1, 1, MPI.INT, in, 1, 1, MPI.INT);
        assertEquals(10 * (size - 1) + 1, in[size]);
        world.Allgatherv(out, 2, 1, MPI.INT, in, 1, ones, places, MPI.INT);
        assertEquals(10 * (size - 1) + 2, in[size]);
        world.Alltoall(out, 1, 1, MPI.INT, in, 1, 1, MPI.INT);
        assertEquals(10 + rank + 1, in[2]);
        world.Alltoallv(out, 0, ones, places, MPI.INT, in, 1, ones, places, MPI.INT);
        assertEquals(10 + rank, in[2]);
        world.Reduce_scatter(out, 1, in, 1, ones, MPI.INT, MPI.MIN);
        assertEquals(rank + 1, in[1]);
        world.Scan(ones, 1, in, 2, 1, MPI.INT, MPI.SUM);
        assertEquals(rank + 1, in[2]);
        world.Reduce_local(ones, 0, in, 2, 1, MPI.INT, MPI.SUM);
        assertEquals(List.of(0, rank + 2), List.of(in[0], in[2]));
    }

    @Test
    void locationsPreferTheLowestIndex() {
        double[] doubles = {rank == 0 ? 1 : 2, rank};
        world.Allreduce(doubles, 0, doubles, 0, 1, MPI.DOUBLE2, MPI.MAXLOC);
        assertArrayEquals(new double[] {2, 1}, doubles);
        long[] longs = {Long.MAX_VALUE - rank, rank};
        world.Allreduce(longs, 0, longs, 0, 1, MPI.LONG2, MPI.MINLOC);
        assertArrayEquals(new long[] {Long.MAX_VALUE - (size - 1), size - 1}, longs);
        Checks.assertError(MPI.ERR_OP, () -> world.Allreduce(longs, 0, longs, 0, 1, MPI.LONG, MPI.MINLOC));
    }

    @Test
    void aUsersFunctionSeesItsDatatypesLayout() {
        Datatype sparse = Datatype.Indexed(new int[] {1, 1}, new int[] {-1, 1}, MPI.INT);
        Op add = new Op(new User_function() {
            @Override
            public void Call(Object in, int inOffset, Object inOut, int inOutOffset, int count,
                             Datatype type) {
                assertSame(sparse, type);
                ((int[]) inOut)[inOutOffset - 1] += ((int[]) in)[inOffset - 1];
                ((int[]) inOut)[inOutOffset + 1] += ((int[]) in)[inOffset + 1];
            }
        }, true);
        int[] sums = {0, -1, 0};
        world.Allreduce(new int[] {1, 5, 2}, 1, sums, 1, 1, sparse, add);
        assertArrayEquals(new int[] {size, -1, 2 * size}, sums);
    }

    @Test
    void constructorsGiveNullToThoseLeftOut() {
        assertEquals(rank == 0, world.Split(rank == 0 ? MPI.UNDEFINED : 0, 0) == null);
        assertEquals(rank == 0, world.Create(world.Group().Excl(new int[] {0})) == null);
        Cartcomm pair = world.Create_cart(new int[] {2}, new boolean[] {true}, false);
        Graphcomm graph = world.Create_graph(new int[] {1, 2}, new int[] {1, 0}, false);
        assertEquals(List.of(rank >= 2, rank >= 2), List.of(pair == null, graph == null));
        if (rank < 2) {
            assertEquals(1 - rank, ((Cartcomm) pair.clone()).Shift(0, 1).rank_dest);
            assertArrayEquals(new int[] {1 - rank}, graph.Neighbours(rank));
            assertEquals(MPI.CONGRUENT, Comm.Compare(pair, graph));
        }
    }

    @Test
    void whatIsUndefinedIsMinusOne() {
        Group others = world.Group().Excl(new int[] {rank});
        Status status = world.Sendrecv_replace(new int[1], 0, 1, MPI.INT, next, 0, previous, 0);
        int[] undefined = {MPI.UNDEFINED,
                           others.Rank(),
                           Group.Translate_ranks(world.Group(), new int[] {rank}, others)[0],
                           world.Topo_test(),
                           status.Get_count(MPI.INT2),
                           Request.Waitany(new Request[0]).index};
        assertArrayEquals(Checks.ints(undefined.length, i -> - 1), undefined);
    }

    @Test
    void aNestedInitDropsTheArgumentsOfMpjExpress() {
        assertArrayEquals(new String[] {"x"}, MPI.Init(new String[] {"0", "mpj.conf", "niodev", "x"}));
        MPI.Finalize();
        assertArrayEquals(new String[] {"1", "2", "3"}, MPI.Init(new String[] {"1", "2", "3"}));
        MPI.Finalize();
        assertEquals(size, world.Size());
    }

    @Test
    void aRequestThatHasFailedCanBeFreed() {
        Request sent = world.Isend(new int[2], 0, 2, MPI.INT, rank, 1);
        world.Probe(rank, 1);
        Request truncated = world.Irecv(new int[1], 0, 1, MPI.INT, rank, 1);
        truncated.Free();
        assertTrue(truncated.Is_null());
        sent.Wait();
    }
}
