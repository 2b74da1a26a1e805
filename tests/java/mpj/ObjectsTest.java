import static org.junit.jupiter.api.Assertions.*;

import java.io.InvalidClassException;
import java.io.InvalidObjectException;
import java.io.NotSerializableException;
import java.io.ObjectInputFilter;
import java.io.Serializable;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.Vector;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.Request;
import mpi.User_function;
import org.junit.jupiter.api.Test;

class ObjectsTest extends World {
    private static final Op CONCATENATE = new Op(new User_function() {
        @Override
        public void Call(Object in, int inOffset, Object inOut, int inOutOffset, int count, Datatype type) {
            for (int i = 0; i < count; i++) {
                ((String[]) inOut)[inOutOffset + i] =
                    ((String[]) in)[inOffset + i] + ((String[]) inOut)[inOutOffset + i];
            }
        }
    }, false);

    private record Forbidden(int secret) implements Serializable {}

    private record Link(Object next) implements Serializable {}

    /** Its name is read after its edges, so a cycle meets it without one. */
    private static final class Vertex implements Serializable {
        private static final long serialVersionUID = 1;

        Set<Vertex> edges = new HashSet<>();
        final Map<Vertex, String> labels = new LinkedHashMap<>();
        final String name;

        Vertex(String name) {
            this.name = name;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Vertex vertex && Objects.equals(name, vertex.name);
        }

        @Override
        public int hashCode() {
            return Objects.hashCode(name);
        }
    }

    private static Object chain(int length) {
        Object chain = null;
        for (int i = 0; i < length; i++) {
            chain = new Link(chain);
        }
        return chain;
    }

    private static String[] strings(int length, IntFunction<String> value) {
        return IntStream.range(0, length).mapToObj(value).toArray(String[] ::new);
    }

    private static String upTo(int ranks) {
        return String.join("", strings(ranks, String::valueOf));
    }

    @Test
    void aProbeTellsTheNumberOfObjects() {
        for (int count : new int[] {0, 1, 2, 31, 32, 1000}) {
            String[] sent = strings(count, i -> i % 7 == 3 ? null : "x".repeat(i % 50));
            Request request = world.Isend(sent, 0, count, MPI.OBJECT, next, 0);
            assertEquals(count, world.Probe(previous, 0).Get_count(MPI.OBJECT));
            String[] received = new String[count + 2];
            assertEquals(count,
                         world.Recv(received, 1, count + 1, MPI.OBJECT, previous, 0).Get_count(MPI.OBJECT));
            assertArrayEquals(sent, Arrays.copyOfRange(received, 1, count + 1));
            request.Wait();
        }
    }

    @Test
    void aPendingReceiveMakesProgressInEveryBlockingCall() {
        List<Runnable> calls =
            List.of(world::Barrier,
                    ()
                        -> world.Split(0, 0).Free(),
                    ()
                        -> world.Allreduce(new int[1], 0, new int[1], 0, 1, MPI.INT, MPI.SUM),
                    () -> world.Sendrecv_replace(new int[1], 0, 1, MPI.INT, next, 1, previous, 1));
        int[][] payload = {Checks.ints(Checks.LONG, i -> i)};
        for (Runnable call : calls) {
            int[][] received = new int[1][];
            Request request =
                rank == 0 ? world.Irecv(received, 0, 1, MPI.OBJECT, previous, 0) : MPI.REQUEST_NULL;
            if (next == 0) {
                world.Ssend(payload, 0, 1, MPI.OBJECT, 0, 0);
            }
            call.run();
            System.gc();
            request.Wait();
            assertArrayEquals(rank == 0 ? payload[0] : null, received[0]);
        }
    }

    @Test
    void receivesOfObjectsMatchInTheOrderOfPosting() {
        String[] received = new String[200];
        Request[] requests = new Request[received.length];
        Arrays.setAll(requests, i -> world.Irecv(received, i, 1, MPI.OBJECT, MPI.ANY_SOURCE, MPI.ANY_TAG));
        String[] sent = strings(received.length, String::valueOf);
        for (int i = 0; i < sent.length; i++) {
            world.Send(sent, i, 1, MPI.OBJECT, next, i);
        }
        int[] last = new int[1];
        world.Sendrecv(new int[] {5}, 0, 1, MPI.INT, next, 0, last, 0, 1, MPI.INT, previous, MPI.ANY_TAG);
        Request.Waitall(requests);
        assertArrayEquals(sent, received);
        assertEquals(5, last[0]);
    }

    @Test
    void aReceiveOfObjectsCanBeCancelledOrComeFromNobody() {
        Object[] untouched = {"kept"};
        Request request = world.Irecv(untouched, 0, 1, MPI.OBJECT, previous, 9);
        request.Cancel();
        assertTrue(request.Wait().Test_cancelled());
        assertEquals(0, world.Recv(untouched, 0, 1, MPI.OBJECT, MPI.PROC_NULL, 0).Get_count(MPI.OBJECT));
        assertEquals("kept", untouched[0]);
    }

    @Test
    void datatypesAndPackingTakeObjects() {
        Datatype everyOther = Datatype.Vector(2, 1, 2, MPI.OBJECT);
        byte[] packed = new byte[200];
        int middle = world.Pack(new String[] {"a", "b", "c"}, 0, 1, everyOther, packed, 0);
        int end = world.Pack(new int[] {4}, 0, 1, MPI.INT, packed, middle);
        world.Sendrecv_replace(packed, 0, end, MPI.PACKED, next, 0, previous, 0);
        String[] received = new String[4];
        assertEquals(middle, world.Unpack(packed, 0, received, 1, 1, everyOther));
        assertArrayEquals(new String[] {null, "a", null, "c"}, received);
    }

    private void passOn(Object[] sent, Object[] received) {
        world.Sendrecv(sent, 0, sent.length, MPI.OBJECT, next, 0, received, 0, received.length, MPI.OBJECT,
                       previous, 0);
    }

    @Test
    void aChainMayBeDeeperThanTheStack() {
        Object[] chain = {rank == 0 ? chain(20_000) : null};
        world.Bcast(chain, 0, 1, MPI.OBJECT, 0);
        int length = 0;
        for (Object next = chain[0]; next instanceof Link link; next = link.next()) {
            length++;
        }
        assertEquals(20_000, length);
    }

    @Test
    void aDeepChainBehindTheSendersOwnLockIsAnErrorAndNotAHang() {
        Vector<Object> locked = new Vector<>(List.of(chain(20_000)));
        synchronized (locked) {
            String message =
                Checks.assertError(MPI.ERR_TYPE, () -> passOn(new Object[] {locked}, new Object[1]))
                    .getMessage();
            assertTrue(message.contains("holds the lock of java.util.Vector"), message);
        }
    }

    @Test
    void aGraphInHashTablesKeepsItsEdges() {
        for (int seed = 0; seed < 20; seed++) {
            Random random = new Random(seed);
            Vertex[] sent = Arrays.stream(strings(12, i -> "v" + i)).map(Vertex::new).toArray(Vertex[] ::new);
            for (int edge = 0; edge < 3 * seed; edge++) {
                Vertex from = sent[random.nextInt(sent.length)];
                Vertex to = sent[random.nextInt(sent.length)];
                from.edges.add(to);
                to.labels.put(from, "edge " + edge);
            }
            Vertex[] received = new Vertex[sent.length];
            passOn(sent, received);
            for (int i = 0; i < sent.length; i++) {
                assertEquals(received[i].edges, sent[i].edges, "seed " + seed);
                assertEquals(sent[i].labels, received[i].labels, "seed " + seed);
                assertIterableEquals(sent[i].labels.keySet(), received[i].labels.keySet(), "seed " + seed);
            }
        }
    }

    @Test
    void anImmutableSetThatMissesItsKeysIsAnError() {
        Vertex[] sent = {new Vertex("a")};
        sent[0].edges = Set.of(new Vertex("b"), new Vertex("c"), new Vertex("d"));
        Vertex[] received = new Vertex[1];
        passOn(sent, received);
        assertEquals(received[0].edges, sent[0].edges);

        sent[0].edges = Set.of(sent[0], new Vertex("b"), new Vertex("c"));
        assertInstanceOf(InvalidObjectException.class,
                         Checks.assertError(MPI.ERR_TYPE, () -> passOn(sent, received)).getCause());
    }

    @Test
    void objectsThatDoNotFitAreErrors() {
        Checks.assertError(MPI.ERR_TRUNCATE, () -> passOn(new String[2], new String[1]));
        Checks.assertError(MPI.ERR_TYPE, () -> passOn(new String[] {"text"}, new Integer[1]));
        assertInstanceOf(
            NotSerializableException.class,
            Checks.assertError(MPI.ERR_TYPE, () -> passOn(new Object[] {new Object()}, new Object[1]))
                .getCause());
    }

    @Test
    void theDeserializationFilterOfTheJvmApplies() {
        ObjectInputFilter.Config.setSerialFilter(
            ObjectInputFilter.Config.createFilter("!" + Forbidden.class.getName()));
        Object[] received = new Object[1];
        assertInstanceOf(
            InvalidClassException.class,
            Checks.assertError(MPI.ERR_TYPE, () -> passOn(new Object[] {new Forbidden(1)}, received))
                .getCause());
        assertNull(received[0]);
    }

    @Test
    void collectivesMoveObjects() {
        boolean root = rank == 1;
        String[] all = root ? new String[size] : null;
        String[] mine = {"rank " + rank, null};
        world.Gather(mine, 0, 1, MPI.OBJECT, all, 0, 1, root ? MPI.OBJECT : null, 1);
        world.Scatterv(all, 0, root ? Checks.ints(size, i -> 1) : null,
                       root ? Checks.ints(size, i -> (i + 1) % size) : null, root ? MPI.OBJECT : null, mine,
                       1, 1, MPI.OBJECT, 1);
        assertEquals("rank " + next, mine[1]);
        world.Bcast(mine, 1, 1, MPI.OBJECT, 0);
        assertEquals("rank 1", mine[1]);

        String[] each = new String[size];
        world.Allgather(mine, 0, 1, MPI.OBJECT, each, 0, 1, MPI.OBJECT);
        assertArrayEquals(strings(size, i -> "rank " + i), each);
        world.Alltoall(strings(size, to -> rank + " to " + to), 0, 1, MPI.OBJECT, each, 0, 1, MPI.OBJECT);
        assertArrayEquals(strings(size, from -> from + " to " + rank), each);
    }

    @Test
    void reductionsOfObjectsKeepRankOrder() {
        String[] mine = strings(size + 1, i -> String.valueOf(rank));
        String[] result = new String[2];
        world.Reduce(mine, 1, rank == 2 ? result : null, 1, 1, MPI.OBJECT, CONCATENATE, 2);
        assertEquals(rank == 2 ? upTo(size) : null, result[1]);
        world.Scan(mine, 1, result, 1, 1, MPI.OBJECT, CONCATENATE);
        assertEquals(upTo(rank + 1), result[1]);
        world.Allreduce(mine, 1, result, 0, 1, MPI.OBJECT, CONCATENATE);
        world.Reduce_scatter(mine, 1, result, 1, Checks.ints(size, i -> 1), MPI.OBJECT, CONCATENATE);
        assertArrayEquals(new String[] {upTo(size), upTo(size)}, result);
        world.Reduce_local(new String[] {"+"}, 0, result, 1, 1, MPI.OBJECT, CONCATENATE);
        assertEquals("+" + upTo(size), result[1]);
        assertEquals(String.valueOf(rank), mine[1]);
    }

    @Test
    void aFailureOnOneRankLeavesNobodyWaiting() {
        Object[] mine = {rank == 1 ? new Object() : "fine"};
        int errorClass = rank == 1 ? MPI.ERR_TYPE : MPI.ERR_OTHER;
        Checks.assertError(errorClass, () -> world.Bcast(mine, 0, 1, MPI.OBJECT, 1));
        Checks.assertError(errorClass,
                           () -> world.Allgather(mine, 0, 1, MPI.OBJECT, new Object[size], 0, 1, MPI.OBJECT));
        Object[] notStrings = {1};
        Class<? extends Exception> expected = rank == 0 ? ClassCastException.class : MPIException.class;
        assertThrows(expected,
                     () -> world.Allreduce(notStrings, 0, notStrings, 0, 1, MPI.OBJECT, CONCATENATE));
    }
}
