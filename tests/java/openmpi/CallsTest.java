import static org.junit.jupiter.api.Assertions.*;

import dunlin.call.*;
import dunlin.call.CallException.Cause;
import dunlin.call.CallException.Failure;
import java.io.Serializable;
import java.util.List;
import java.util.Random;
import java.util.function.BiConsumer;
import mpi.MPIException;
import org.junit.jupiter.api.Test;

/** Collective calls. The last rank serves, and the others call. */
class CallsTest extends Groups {
    record Node(int rank, Object next) implements Serializable {}

    record Echo(IGather<Boolean> flags, IGather<long[]> rows) {}

    interface Store {
        IGather<Node> chain(IReduce<Node> nodes);

        Echo echo(IGather<Boolean> flags, IGather<long[]> rows);

        void add(IReduce<Integer> amounts);

        IReduce<Integer> total();
    }

    /** The same service as a client may see it, with two mistakes. */
    interface StoreClient {
        void add(int amount);

        IScatter<Integer> total();

        IGather<String> chain(IScatter<String> nodes);

        IGather<Integer> missing();
    }

    interface Unclear {
        int count(int items);
    }

    @Test
    void objectsAreFoldedInRankOrder() throws MPIException {
        run((client, store) -> {
            Node expected = null;
            for (int sender = 0; sender < size - 1; sender++) {
                expected = new Node(sender, expected);
            }
            assertEquals(List.of(expected), store.chain(Values.one(new Node(rank, null))).gather());
        });
    }

    @Test
    void arraysAreScatteredAndRecordsHoldSeveralResults() throws MPIException {
        run((client, store) -> {
            long[] row = new Random(rank).longs(5000L * rank).toArray();
            Echo echo = store.echo(Values.each(List.of(rank == 0)), Values.one(row));
            assertEquals(List.of(rank == 0), echo.flags().gather());
            assertArrayEquals(row, echo.rows().gather().get(0));
        });
    }

    @Test
    void startedCallsAreAwaitedInAnyOrder() throws MPIException {
        run((client, store) -> {
            PendingCall<?> added = client.start(() -> store.add(Values.one(2)));
            PendingCall<IReduce<Integer>> before = client.start(() -> store.total());
            store.add(Values.one(3));
            assertEquals(5 * (size - 1), client.start(() -> store.total()).await().reduce(Integer::sum, 0));
            assertTrue(added.test());
            added.await();
            client.close();
            assertEquals(2 * (size - 1), before.await().reduce(Integer::sum, 0));
            assertSame(before.await(), before.await());
            assertThrows(IllegalStateException.class, store::total);
        });
    }

    @Test
    void aValueThatOneClientCannotSendFailsAtAll() throws MPIException {
        run((client, store) -> {
            Failure failure =
                failureOf(() -> store.chain(Values.one(new Node(0, rank == 1 ? new Object() : null))));
            assertEquals(List.of(Cause.METHOD_FAILED, false, 1),
                         List.of(failure.cause(), failure.atServer(), failure.rank()));
            assertTrue(failure.message().contains("NotSerializableException"), failure.message());
            assertEquals(Cause.WRONG_LENGTH, failureOf(() -> store.chain(Values.each(List.of()))).cause());
            assertThrows(IllegalArgumentException.class, () -> client.start(() -> 1));
            assertEquals(0, store.total().reduce(Integer::sum, 0));
        });
    }

    @Test
    void anExceptionArrivesAtTheNextCall() throws MPIException {
        run((client, store) -> {
            store.add(Values.one(-1));
            assertEquals("server 0 in an earlier call of Store.add: java.lang.ArithmeticException: in debt",
                         assertThrows(CallException.class, store::total).getMessage());
            assertEquals(0, store.total().reduce(Integer::sum, 0));
        });
    }

    @Test
    void theSidesMayHaveTheirOwnInterfaces() throws MPIException {
        run((client, shared) -> {
            StoreClient store = client.proxy(StoreClient.class, "store");
            assertEquals(Cause.UNKNOWN_METHOD, failureOf(store::missing).cause());
            assertEquals(Cause.WRONG_SIGNATURE, failureOf(() -> store.chain(Values.one("x"))).cause());
            store.add(4);
            assertEquals(List.of(4 * (size - 1)), store.total().gather());
            assertEquals(List.of(0), client.proxy(StoreClient.class, "spare").total().gather());
            assertEquals("proxy of Store", shared.toString());
            assertThrows(IllegalArgumentException.class, () -> client.proxy(Unclear.class));
        });
    }

    private void run(BiConsumer<CallClient, Store> script) throws MPIException {
        meet(1,
             server
             -> server.add(Store.class, new Service()).add(Store.class, new Service(), "spare"),
             client -> script.accept(client, client.proxy(Store.class)));
    }

    private static final class Service implements Store {
        private int total;

        @Override
        public IGather<Node> chain(IReduce<Node> nodes) {
            return Values.one(nodes.reduce((chain, node) -> new Node(node.rank(), chain), null));
        }

        @Override
        public Echo echo(IGather<Boolean> flags, IGather<long[]> rows) {
            System.gc();
            return new Echo(Values.each(flags.gather()), Values.each(rows.gather()));
        }

        @Override
        public void add(IReduce<Integer> amounts) {
            int sum = amounts.reduce(Integer::sum, total);
            if (sum < 0) {
                throw new ArithmeticException("in debt");
            }
            total = sum;
        }

        @Override
        public IReduce<Integer> total() {
            return Values.one(total);
        }
    }
}
