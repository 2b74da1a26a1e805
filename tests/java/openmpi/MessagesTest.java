import static org.junit.jupiter.api.Assertions.*;

import java.nio.IntBuffer;
import java.util.List;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Message;
import mpi.Prequest;
import mpi.Request;
import mpi.Status;
import org.junit.jupiter.api.Test;

class MessagesTest extends World {
    private <T> T passOn(T sent, T received, int count, Datatype type) throws MPIException {
        Status status =
            world.sendRecv(sent, count, type, next, 4, received, count, type, previous, MPI.ANY_TAG);
        assertEquals(List.of(previous, 4, count),
                     List.of(status.getSource(), status.getTag(), status.getCount(type)));
        return received;
    }

    @Test
    void arraysOfEveryPrimitiveArrive() throws MPIException {
        assertArrayEquals(new byte[] {-1, 2}, passOn(new byte[] {-1, 2}, new byte[2], 2, MPI.BYTE));
        assertArrayEquals(new char[] {'\uffee'}, passOn(new char[] {'\uffee'}, new char[1], 1, MPI.CHAR));
        assertArrayEquals(new short[] {-3}, passOn(new short[] {-3}, new short[1], 1, MPI.SHORT));
        assertArrayEquals(new boolean[] {false, true},
                          passOn(new boolean[] {false, true}, new boolean[2], 2, MPI.BOOLEAN));
        assertArrayEquals(new long[] {1L << 40}, passOn(new long[] {1L << 40}, new long[1], 1, MPI.LONG));
        assertArrayEquals(new float[] {.5f}, passOn(new float[] {.5f}, new float[1], 1, MPI.FLOAT));
        assertArrayEquals(new double[] {.1, 2}, passOn(new double[] {.1, 2}, new double[2], 2, MPI.DOUBLE));
    }

    @Test
    void aShortMessageLeavesTheRestOfTheArrayAlone() throws MPIException {
        for (int room : new int[] {2, 16, 17, 200, Checks.LONG}) {
            int[] received = Checks.ints(room, i -> - 1);
            world.sendRecv(Checks.ints(room, i -> i), room - 1, MPI.INT, next, 0, received, room, MPI.INT,
                           previous, 0);
            assertArrayEquals(Checks.ints(room, i -> i < room - 1 ? i : -1), received);
        }
    }

    @Test
    void slicesStartAtTheirOffsetAndPositionsAreIgnored() throws MPIException {
        int[] array = new int[4];
        passOn(MPI.slice(direct(1, 2, 3), 1), MPI.slice(array, 2), 2, MPI.INT);
        assertArrayEquals(new int[] {0, 0, 2, 3}, array);
        assertArrayEquals(new int[] {0, 2}, contents(passOn(MPI.slice(array, 1), direct(9, 9), 2, MPI.INT)));
    }

    @Test
    void replaceWorksOnArraysAndBuffers() throws MPIException {
        int[] array = {rank};
        IntBuffer buffer = direct(rank);
        world.sendRecvReplace(array, 1, MPI.INT, next, 0, previous, 0);
        world.sendRecvReplace(buffer, 1, MPI.INT, next, 0, previous, 0);
        assertEquals(List.of(previous, previous), List.of(array[0], buffer.get(0)));
    }

    @Test
    void everyModeOfSendingArrives() throws MPIException {
        byte[] attached = new byte[2 * (MPI.BSEND_OVERHEAD + Integer.BYTES)];
        MPI.attachBuffer(attached);
        IntBuffer received = MPI.newIntBuffer(8);
        Request[] requests = new Request[12];
        for (int tag = 0; tag < 8; tag++) {
            requests[tag] = world.iRecv(MPI.slice(received, tag), 1, MPI.INT, previous, tag);
        }
        world.barrier();
        world.send(direct(10), 1, MPI.INT, next, 0);
        world.bSend(direct(11), 1, MPI.INT, next, 1);
        world.sSend(direct(12), 1, MPI.INT, next, 2);
        world.rSend(direct(13), 1, MPI.INT, next, 3);
        requests[8] = world.iSend(direct(14), 1, MPI.INT, next, 4);
        requests[9] = world.ibSend(direct(15), 1, MPI.INT, next, 5);
        requests[10] = world.isSend(direct(16), 1, MPI.INT, next, 6);
        requests[11] = world.irSend(direct(17), 1, MPI.INT, next, 7);
        assertEquals(7, Request.waitAllStatus(requests)[7].getTag());
        assertArrayEquals(Checks.ints(8, i -> 10 + i), contents(received));
        assertSame(attached, MPI.detachBuffer());
    }

    @Test
    void aBufferedSendNeedsNoAttachedBuffer() throws MPIException {
        int[] values = Checks.ints(Checks.LONG, i -> rank);
        world.bSend(values, values.length, MPI.INT, next, 0);
        world.recv(values, values.length, MPI.INT, previous, 0);
        assertEquals(previous, values[values.length - 1]);
    }

    @Test
    void completionsNameTheirRequests() throws MPIException {
        Request[] requests = {MPI.REQUEST_NULL, world.iRecv(direct(0), 1, MPI.INT, rank, 1),
                              world.iRecv(direct(0), 1, MPI.INT, rank, 2)};
        assertNull(Request.testAnyStatus(requests));
        assertFalse(Request.testAll(requests));
        assertArrayEquals(new int[0], Request.testSome(requests));
        world.send(direct(0), 1, MPI.INT, rank, 2);
        assertEquals(2, Request.waitAny(requests));
        assertTrue(requests[2].isNull());
        world.send(direct(0), 1, MPI.INT, rank, 1);
        assertArrayEquals(new int[] {1}, Request.waitSome(requests));
        assertNull(Request.waitSome(requests));
        assertEquals(MPI.UNDEFINED, Request.waitAny(requests));
    }

    @Test
    void aReceiveCanBeCancelled() throws MPIException {
        Request request = world.iRecv(direct(0), 1, MPI.INT, previous, 99);
        assertNull(request.getStatus());
        request.cancel();
        assertTrue(request.waitStatus().isCancelled());
    }

    @Test
    void persistentRequestsOutliveTheirDatatypeAndCommunicator() throws MPIException {
        Intracomm comm = world.dup();
        Datatype pair = Datatype.createContiguous(2, MPI.INT);
        IntBuffer out = direct(0, 0);
        IntBuffer in = direct(0, 0);
        Prequest[] requests = {comm.recvInit(in, 1, pair, previous, 0), comm.sendInit(out, 1, pair, next, 0)};
        pair.free();
        comm.free();
        for (int round = 1; round < 4; round++) {
            out.put(1, round * rank);
            Prequest.startAll(requests);
            Checks.assertError(MPI.ERR_REQUEST, requests[0] ::start);
            Request.waitAll(requests);
            assertEquals(round * previous, in.get(1));
        }
        for (Prequest request : requests) {
            assertFalse(request.isNull());
            request.free();
            assertTrue(request.isNull());
        }
    }

    @Test
    void aProbedMessageIsReceivedThroughItsHandle() throws MPIException {
        Message message = new Message();
        assertNull(message.imProbe(previous, 77, world));
        Request sent = world.iSend(direct(rank, 5), 2, MPI.INT, next, 3);
        assertEquals(2, world.probe(previous, 3).getCount(MPI.INT));
        int[] received = new int[message.mProbe(previous, 3, world).getCount(MPI.INT)];
        assertNull(world.iProbe(previous, 3));
        message.mRecv(received, 2, MPI.INT);
        assertArrayEquals(new int[] {previous, 5}, received);
        assertTrue(message.isNull());
        sent.waitFor();
    }
}
