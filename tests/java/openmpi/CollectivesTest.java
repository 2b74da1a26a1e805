import static org.junit.jupiter.api.Assertions.*;

import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import mpi.Comm;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.Request;
import mpi.UserFunction;
import org.junit.jupiter.api.Test;

class CollectivesTest extends World {
    /** Appends decimal digits, which does not commute. */
    private static final Op APPEND = new Op(new UserFunction() {
        @Override
        public void call(Object in, Object inOut, int count, Datatype type) {
            int[] right = (int[]) inOut;
            Arrays.setAll(right, i -> Integer.parseInt("" + ((int[]) in)[i] + right[i]));
        }
    }, false);

    private static int digitsUpTo(int last) {
        return IntStream.rangeClosed(1, last).reduce(0, (number, digit) -> 10 * number + digit);
    }

    private static Op throwing(RuntimeException exception) {
        return new Op(new UserFunction() {
            @Override
            public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype type) {
                throw exception;
            }
        }, true);
    }

    @Test
    void anOperationOnArraysSeesEveryElement() throws MPIException {
        int[] digits = Checks.ints(100, i -> i % 2 * (rank + 1));
        world.allReduce(digits, digits.length, MPI.INT, APPEND);
        assertArrayEquals(Checks.ints(100, i -> i % 2 * digitsUpTo(size)), digits);
    }

    @Test
    void broadcastReachesArraysAndBuffers() throws MPIException {
        int[] array = Checks.ints(Checks.LONG, i -> rank == 1 ? i : 0);
        world.bcast(array, array.length, MPI.INT, 1);
        assertArrayEquals(Checks.ints(Checks.LONG, i -> i), array);
        IntBuffer buffer = direct(rank);
        world.iBcast(buffer, 1, MPI.INT, 2).waitFor();
        assertEquals(2, buffer.get(0));
    }

    @Test
    void argumentsOfTheRootMayBeNullElsewhere() throws MPIException {
        boolean root = rank == 1;
        int[] all = root ? new int[size] : null;
        world.gather(new int[] {rank}, 1, MPI.INT, all, 1, root ? MPI.INT : null, 1);
        int[] mine = new int[1];
        world.scatterv(all, root ? Checks.ints(size, i -> 1) : null,
                       root ? Checks.ints(size, i -> size - 1 - i) : null, root ? MPI.INT : null, mine, 1,
                       MPI.INT, 1);
        assertEquals(size - 1 - rank, mine[0]);
        world.reduce(mine, all, 1, MPI.INT, MPI.MAX, 1);
        assertTrue(!root || all[0] == size - 1);
    }

    @Test
    void formsInPlaceKeepTheOwnBlock() throws MPIException {
        int[] all = Checks.ints(size, i -> i == rank ? rank + 1 : 0);
        world.allGather(all, 1, MPI.INT);
        assertArrayEquals(Checks.ints(size, i -> i + 1), all);
        int[] gathered = rank == 0 ? Checks.ints(size, i -> 7) : new int[] {rank};
        world.gather(gathered, 1, MPI.INT, 0);
        assertTrue(rank != 0 || Arrays.equals(Checks.ints(size, i -> i == 0 ? 7 : i), gathered));
        world.reduceScatterBlock(all, 1, MPI.INT, MPI.SUM);
        assertEquals(size * (rank + 1), all[0]);
    }

    @Test
    void blocksLeaveTheirGapsAlone() throws MPIException {
        int[] received = Checks.ints(2 * size, i -> - 1);
        int[] ones = Checks.ints(size, i -> 1);
        world.allToAllv(Checks.ints(size, i -> 10 * rank + i), ones, Checks.ints(size, i -> i), MPI.INT,
                        received, ones, Checks.ints(size, i -> 2 * i + 1), MPI.INT);
        assertArrayEquals(Checks.ints(2 * size, i -> i % 2 == 0 ? -1 : 10 * (i / 2) + rank), received);
    }

    @Test
    void aPendingCollectiveKeepsItsOwnCounts() throws MPIException {
        int[] counts = Checks.ints(size, i -> 1);
        int[] bytes = Checks.ints(size, i -> Integer.BYTES * i);
        Datatype[] types = Collections.nCopies(size, MPI.INT).toArray(new Datatype[0]);
        IntBuffer received = MPI.newIntBuffer(size);
        Request request = world.iAllToAllw(direct(Checks.ints(size, i -> rank)), counts, bytes, types,
                                           received, counts, bytes, types);
        Arrays.fill(counts, Integer.MAX_VALUE);
        System.gc();
        request.waitFor();
        assertArrayEquals(Checks.ints(size, i -> i), contents(received));
    }

    @Test
    void bytesAreSignedNumbers() throws MPIException {
        byte[] least = {(byte) -rank};
        world.allReduce(least, 1, MPI.BYTE, MPI.MIN);
        assertEquals(1 - size, least[0]);
    }

    @Test
    void aUsersOperationKeepsRankOrder() throws MPIException {
        int[] result = {-1};
        world.exScan(new int[] {rank + 1}, result, 1, MPI.INT, APPEND);
        assertTrue(rank == 0 || result[0] == digitsUpTo(rank), "exScan gave " + result[0]);
        world.scan(new int[] {rank + 1}, result, 1, MPI.INT, APPEND);
        assertEquals(digitsUpTo(rank + 1), result[0]);
        world.reduceScatter(Checks.ints(size, i -> rank + 1), result, Checks.ints(size, i -> 1), MPI.INT,
                            APPEND);
        assertEquals(digitsUpTo(size), result[0]);
    }

    @Test
    void pendingReductionsEachRunTheirOwnOperation() throws MPIException {
        Op times = new Op(new UserFunction() {
            @Override
            public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype type) {
                System.gc();
                inOut.putInt(0, in.getInt(0) * inOut.getInt(0));
            }
        }, true);
        IntBuffer digits = direct(rank + 1);
        IntBuffer product = direct(2);
        Request[] requests = {world.iAllReduce(digits, 1, MPI.INT, APPEND),
                              world.iAllReduce(product, 1, MPI.INT, times)};
        times.free();
        Request.waitAll(requests);
        assertEquals(List.of(digitsUpTo(size), 1 << size), List.of(digits.get(0), product.get(0)));
    }

    @Test
    void anExceptionInAnOperationReachesEveryCaller() throws MPIException {
        RuntimeException thrown = new IllegalStateException("no");
        Exception caught = assertThrows(
            Exception.class, () -> world.reduce(new int[1], new int[1], 1, MPI.INT, throwing(thrown), 0));
        assertTrue(caught == thrown || ((MPIException) caught).getErrorClass() == MPI.ERR_OP,
                   caught::toString);
        int[] originals = {caught == thrown ? 1 : 0};
        world.allReduce(originals, 1, MPI.INT, MPI.SUM);
        assertNotEquals(0, originals[0]);
        assertSame(
            thrown,
            assertThrows(Exception.class,
                         () -> Comm.reduceLocal(new int[1], new int[1], 1, MPI.INT, throwing(thrown))));
    }

    @Test
    void anExceptionInAPendingOperationComesFromTheWait() throws MPIException {
        RuntimeException thrown = new IllegalStateException("no");
        Request request = world.iAllReduce(direct(1), 1, MPI.INT, throwing(thrown));
        int[] throwers = {0};
        try {
            request.waitFor();
        } catch (IllegalStateException caught) {
            assertSame(thrown, caught);
            throwers[0]++;
        }
        world.allReduce(throwers, 1, MPI.INT, MPI.SUM);
        assertNotEquals(0, throwers[0]);
    }
}
