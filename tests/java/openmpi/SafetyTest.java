import static org.junit.jupiter.api.Assertions.*;

import java.lang.ref.WeakReference;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import org.junit.jupiter.api.Test;

class SafetyTest extends World {
    @Test
    void errorsOfMpiAreExceptionsWithTheirClass() throws MPIException {
        Checks.assertError(MPI.ERR_RANK, () -> world.send(new int[1], 1, MPI.INT, size, 0));
        Checks.assertError(MPI.ERR_TAG, () -> world.iSend(direct(0), 1, MPI.INT, 0, -5));
        Checks.assertError(MPI.ERR_OP, () -> world.allReduce(new double[1], 1, MPI.DOUBLE, MPI.BAND));
        Checks.assertError(
            MPI.ERR_TRUNCATE,
            () -> world.sendRecv(new int[2], 2, MPI.INT, next, 0, new int[1], 1, MPI.INT, previous, 0));
        Checks.assertError(MPI.ERR_OTHER, () -> MPI.Init(new String[0]));
        assertSame(MPI.ERRORS_RETURN, world.getErrhandler());
    }

    @Test
    void oneFailedRequestDoesNotLoseTheOthers() throws MPIException {
        IntBuffer whole = IntBuffer.allocate(1);
        Request[] requests = {world.iRecv(whole, 1, MPI.INT, rank, 2),
                              world.iRecv(direct(0), 1, MPI.INT, rank, 1)};
        Checks.assertError(MPI.ERR_REQUEST, () -> Request.waitAll(new Request[] {requests[0], requests[0]}));
        world.send(new int[] {3}, 1, MPI.INT, rank, 2);
        world.send(new int[2], 2, MPI.INT, rank, 1);
        Checks.assertError(MPI.ERR_TRUNCATE, () -> Request.waitAll(requests));
        assertEquals(3, whole.get(0));
    }

    @Test
    void countsAreCheckedAgainstTheBuffer() {
        for (Object buffer :
             List.of(new int[3], direct(0, 0, 0), MPI.slice(new int[5], 2), MPI.newByteBuffer(15))) {
            Checks.assertError(MPI.ERR_BUFFER, () -> world.recv(buffer, 4, MPI.INT, 0, 0));
            Checks.assertError(MPI.ERR_BUFFER, () -> world.send(buffer, Integer.MAX_VALUE, MPI.DOUBLE, 0, 0));
            Checks.assertError(MPI.ERR_COUNT, () -> world.send(buffer, -1, MPI.INT, 0, 0));
        }
        assertEquals(
            "4 items cover elements 0 to 3, but the buffer has 3 elements of type int",
            Checks.assertError(MPI.ERR_BUFFER, () -> world.send(new int[3], 4, MPI.INT, 0, 0)).getMessage());
    }

    @Test
    void onlyWritableMemoryOfPrimitivesReceives() {
        for (Object buffer :
             Arrays.asList(null, "text", new Integer[1], new int[1][1], direct(0).asReadOnlyBuffer())) {
            Checks.assertError(MPI.ERR_BUFFER, () -> world.recv(buffer, 1, MPI.INT, 0, 0));
        }
        Checks.assertError(MPI.ERR_TYPE, () -> world.recv(new int[1], 1, null, 0, 0));
    }

    @Test
    void datatypesCannotReachOutsideTheBuffer() throws MPIException {
        Datatype wide = Datatype.createVector(2, 1, Integer.MAX_VALUE, MPI.LONG);
        for (Datatype type :
             List.of(Datatype.createHIndexed(new int[] {1}, new int[] {-4}, MPI.INT),
                     Datatype.createResized(MPI.INT, 0, -4), Datatype.createVector(2, 1, 4, MPI.INT), wide)) {
            Checks.assertError(MPI.ERR_BUFFER, () -> world.recv(new int[8], 2, type, 0, 0));
        }
        Checks.assertError(MPI.ERR_BUFFER, () -> world.iRecv(direct(0), Integer.MAX_VALUE, wide, 0, 0));
        wide.free();
        Checks.assertError(MPI.ERR_TYPE, () -> world.send(new long[1], 0, wide, 0, 0));
        Checks.assertError(MPI.ERR_TYPE, MPI.INT::free);
    }

    @Test
    void collectivesCheckEveryRanksBlock() {
        int[] one = new int[1];
        int[] all = new int[size];
        int[] ones = Checks.ints(size, i -> 1);
        Checks.assertError(MPI.ERR_BUFFER,
                           () -> world.allGather(one, 1, MPI.INT, new int[size - 1], 1, MPI.INT));
        Checks.assertError(MPI.ERR_BUFFER, () -> world.allToAll(one, 1, MPI.INT, all, 1, MPI.INT));
        Checks.assertError(MPI.ERR_BUFFER,
                           () -> world.allGatherv(all, ones, Checks.ints(size, i -> i + 1), MPI.INT));
        Checks.assertError(MPI.ERR_BUFFER,
                           () -> world.allGatherv(all, ones, Checks.ints(size, i -> i - 1), MPI.INT));
        Checks.assertError(MPI.ERR_ARG, () -> world.allGatherv(all, one, all, MPI.INT));
        Checks.assertError(MPI.ERR_BUFFER, () -> world.reduceScatter(one, one, ones, MPI.INT, MPI.SUM));
        Checks.assertError(MPI.ERR_BUFFER, () -> world.reduceScatterBlock(one, 1, MPI.INT, MPI.SUM));
        Checks.assertError(MPI.ERR_ARG, () -> world.createGraph(new int[] {5}, one, false));
    }

    private WeakReference<IntBuffer> sendAndForget(boolean free) throws MPIException {
        IntBuffer buffer = direct(Checks.ints(Checks.LONG, i -> i));
        Request request = world.isSend(buffer, Checks.LONG, MPI.INT, next, 0);
        if (free) {
            request.free();
        }
        return new WeakReference<>(buffer);
    }

    @Test
    void aFreedRequestKeepsItsBufferUntilItIsComplete() throws MPIException {
        assertKeptUntilReceived(sendAndForget(true));
    }

    @Test
    void aFreedRequestsFailureDoesNotReachOtherCalls() throws MPIException {
        Request sent = world.iSend(direct(rank), 1, MPI.INT, rank, 2);
        Request tooLong = world.iSend(direct(1, 2), 2, MPI.INT, rank, 1);
        world.probe(rank, 1);
        world.iRecv(direct(0), 1, MPI.INT, rank, 1).free();
        world.iRecv(direct(0), 1, MPI.INT, rank, 1).free();
        world.send(new int[2], 2, MPI.INT, rank, 1);
        int[] received = {-1};
        world.recv(received, 1, MPI.INT, rank, 2);
        assertEquals(rank, received[0]);
        Request.waitAll(new Request[] {sent, tooLong});
    }

    @Test
    void aDroppedRequestKeepsItsBufferUntilItIsComplete() throws MPIException {
        assertKeptUntilReceived(sendAndForget(false));
    }

    private void assertKeptUntilReceived(WeakReference<IntBuffer> sent) throws MPIException {
        assertTrue(Checks.survivesCollection(sent));
        world.barrier();
        int[] received = new int[Checks.LONG];
        world.recv(received, received.length, MPI.INT, previous, 0);
        assertArrayEquals(Checks.ints(Checks.LONG, i -> i), received);
        do {
            world.iProbe(0, 0);
        } while (Checks.survivesCollection(sent));
    }

    @Test
    void aPendingRequestKeepsItsBufferAndACompleteOneDoesNot() throws MPIException {
        IntBuffer buffer = direct(0);
        WeakReference<IntBuffer> weak = new WeakReference<>(buffer);
        Request request = world.iRecv(buffer, 1, MPI.INT, rank, 0);
        buffer = null;
        assertTrue(Checks.survivesCollection(weak));
        world.send(new int[1], 1, MPI.INT, rank, 0);
        request.waitFor();
        assertFalse(Checks.survivesCollection(weak));
    }
}
