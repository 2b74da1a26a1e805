import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.junit.jupiter.api.Assertions.*;

import dunlin.call.*;
import dunlin.call.CallException.Cause;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import mpi.MPIException;
import org.junit.jupiter.api.Test;

/** Started calls, time limits and cancelling. Rank 0 is the only client. */
class CallFuturesTest extends Groups {
    interface Work {
        CompletableFuture<IReduce<Integer>> negate(IReduce<Integer> number);

        /** Runs until it is given up. */
        CompletableFuture<Void> linger();

        IGather<Integer> ping();
    }

    interface Script {
        void run(CallClient client, Work work) throws Exception;
    }

    private static final class Worker implements Work {
        @Override
        public CompletableFuture<IReduce<Integer>> negate(IReduce<Integer> number) {
            return CompletableFuture.supplyAsync(
                () -> Values.one(Math.negateExact(last(number))), Runnable::run);
        }

        @Override
        public CompletableFuture<Void> linger() {
            while (!Invocation.current().isCancelled()) {
                LockSupport.parkNanos(100_000);
            }
            return CompletableFuture.completedFuture(null);
        }

        @Override
        public IGather<Integer> ping() {
            return Values.one(1);
        }
    }

    private static int last(IReduce<Integer> numbers) {
        return numbers.reduce((earlier, later) -> later, 0);
    }

    private void run(Script script) throws MPIException {
        meet(size - 1, server -> server.add(Work.class, new Worker()), client -> {
            Work work = client.proxy(Work.class);
            script.run(client, work);
            assertEquals(size - 1, work.ping().gather().size());
        });
    }

    @Test
    void futuresCompleteWhileNobodyWaitsForThem() throws MPIException {
        run((client, work) -> {
            CompletableFuture<Integer> outcome = new CompletableFuture<>();
            work.negate(Values.one(5))
                .thenCompose(first -> work.negate(Values.one(last(first) + 1)))
                .thenAccept(second -> outcome.complete(last(second)));
            assertEquals(4, outcome.get());

            List<CompletableFuture<IReduce<Integer>>> many =
                IntStream.range(0, 300).mapToObj(i -> work.negate(Values.one(i))).toList();
            CompletableFuture.allOf(many.toArray(CompletableFuture<?>[] ::new)).join();
            IntStream.range(0, many.size()).forEach(i -> assertEquals(-i, last(many.get(i).getNow(null))));
        });
    }

    @Test
    void anActionMayWaitForAnotherCall() throws MPIException {
        run((client, work) -> {
            CompletableFuture<Integer> outcome = new CompletableFuture<>();
            work.negate(Values.one(5))
                .thenAccept(
                    first
                    -> outcome.complete(work.negate(Values.one(7)).thenApply(CallFuturesTest::last).join()));
            assertEquals(-7, outcome.get());
        });
    }

    @Test
    void everyFutureIsDoneAfterTheClose() throws MPIException {
        meet(size - 1, server -> server.add(Work.class, new Worker()), client -> {
            Work work = client.proxy(Work.class);
            List<CompletableFuture<IReduce<Integer>>> many =
                IntStream.range(0, 100).mapToObj(i -> work.negate(Values.one(i))).toList();
            client.close();
            IntStream.range(0, many.size()).forEach(i -> assertEquals(-i, last(many.get(i).getNow(null))));
        });
    }

    @Test
    void aFailureIsWrappedAsJavasFuturesDo() throws MPIException {
        run((client, work) -> {
            CompletableFuture<?> failed = work.negate(Values.one(Integer.MIN_VALUE));
            assertInstanceOf(CallException.class,
                             assertThrows(ExecutionException.class, failed::get).getCause());
            assertInstanceOf(CallException.class,
                             assertThrows(CompletionException.class, failed::join).getCause());
            assertFails("java.lang.ArithmeticException: integer overflow", ((PendingCall<?>) failed)::await);
        });
    }

    @Test
    void cancellingReachesTheServers() throws MPIException {
        run((client, work) -> {
            CompletableFuture<Void> first = work.linger();
            CompletableFuture<Void> second = work.linger();
            assertThrows(TimeoutException.class, () -> first.get(2, MILLISECONDS));
            Thread.currentThread().interrupt();
            assertThrows(InterruptedException.class, first::get);
            assertTrue(second.cancel(false));
            assertFalse(((PendingCall<?>) first).test());
            assertThrows(CancellationException.class, second::join);
            first.orTimeout(1, MILLISECONDS);
        });
    }

    @Test
    void aTimeLimitEndsACallBehindOneThatHasNone() throws MPIException {
        run((client, work) -> {
            CompletableFuture<Void> endless = work.linger();
            client.setTimeLimit(Duration.ofMillis(5));
            assertEquals(Cause.TIMED_OUT, failureOf(work::ping).cause());
            assertEquals(Cause.TIMED_OUT, failureOf(client.start(() -> work.ping())::await).cause());
            client.setTimeLimit(Duration.ZERO);
            assertThrows(IllegalArgumentException.class, () -> client.setTimeLimit(Duration.ofMillis(-1)));
            endless.cancel(true);
        });
    }
}
