import static org.junit.jupiter.api.Assertions.*;

import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Op;
import mpi.Request;
import mpi.Status;
import mpi.User_function;
import org.junit.jupiter.api.Test;

/** Large arrays, which MPI uses where they lie if the partners are prompt, and else by way of copies. */
class PinsTest extends World {
    private static final int LENGTH = 40_000;
    private static final int SOME = 10;

    private int[] numbers(int owner, int round) {
        return Checks.ints(LENGTH, i -> i + 7 * owner + 1000 * round);
    }

    /** Pauses lie on both sides of the calls' patience. */
    private static void dawdle(Random random) {
        if (random.nextBoolean()) {
            LockSupport.parkNanos(random.nextInt(300_000));
        }
    }

    @Test
    void messagesArriveOnceAndInOrderHoweverLateEitherSideIs() {
        Random random = new Random(rank);
        int[] received = new int[LENGTH + 2];
        for (int round = 0; round < 200; round++) {
            dawdle(random);
            int[] mine = numbers(rank, round);
            Status status;
            if (round % 2 == 0) {
                status = world.Sendrecv(mine, 0, LENGTH, MPI.INT, next, 0, received, 1, LENGTH + 1, MPI.INT,
                                        MPI.ANY_SOURCE, 0);
            } else {
                if (rank == 0) {
                    world.Send(mine, 0, LENGTH, MPI.INT, next, 0);
                }
                status = world.Recv(received, 1, LENGTH + 1, MPI.INT, previous, MPI.ANY_TAG);
                if (rank != 0) {
                    world.Send(mine, 0, LENGTH, MPI.INT, next, 0);
                }
            }
            assertArrayEquals(numbers(previous, round), Arrays.copyOfRange(received, 1, LENGTH + 1));
            assertArrayEquals(
                new int[] {0, 0, previous, LENGTH},
                new int[] {received[0], received[LENGTH + 1], status.source, status.Get_count(MPI.INT)});
            assertFalse(status.Test_cancelled());
        }
    }

    @Test
    void aProbedMessageIsTheOneReceivedThoughOtherThreadsSendToo() throws InterruptedException {
        for (int round = 0; round < 20 && rank < 2; round++) {
            if (rank == 0) {
                // The new thread makes its first call at any point of this one's first send.
                Random random = new Random(round);
                Thread other = new Thread(() -> {
                    dawdle(random);
                    sendSome(2 * Checks.LONG);
                });
                other.start();
                sendSome(Checks.LONG);
                other.join();
            }
            for (int message = 0; rank == 1 && message < 2 * SOME; message++) {
                int[] room = new int[world.Probe(0, 0).Get_count(MPI.INT)];
                LockSupport.parkNanos(message % 2 * 500_000);
                assertEquals(room.length, world.Recv(room, 0, room.length, MPI.INT, 0, 0).Get_count(MPI.INT));
            }
        }
    }

    private void sendSome(int length) {
        int[] array = new int[length];
        for (int message = 0; message < SOME; message++) {
            world.Send(array, 0, length, MPI.INT, 1, 0);
        }
    }

    @Test
    void oneArrayMayBeBothBuffers() {
        Random random = new Random(rank);
        for (int round = 0; round < 50; round++) {
            int[] array = numbers(rank, round);
            dawdle(random);
            world.Sendrecv_replace(array, 0, LENGTH, MPI.INT, next, 0, previous, 0);
            assertArrayEquals(numbers(previous, round), array);
            world.Allreduce(array, 0, array, 0, LENGTH, MPI.INT, MPI.MAX);
            assertArrayEquals(numbers(size - 1, round), array);
            int half = LENGTH / 2;
            world.Sendrecv(array, 0, half, MPI.INT, next, 0, array, half, half, MPI.INT, previous, 0);
            assertArrayEquals(Arrays.copyOf(array, half), Arrays.copyOfRange(array, half, LENGTH));
        }
    }

    @Test
    void aTruncatedReceiveThrowsAndItsSendStillArrives() {
        int[] room = new int[LENGTH];
        Checks.assertError(MPI.ERR_TRUNCATE,
                           ()
                               -> world.Sendrecv(numbers(rank, 0), 0, LENGTH, MPI.INT, next, 0, room, 0,
                                                 LENGTH - 1, MPI.INT, previous, 0));
        assertEquals(0, room[LENGTH - 1]);
        Checks.assertError(MPI.ERR_RANK, () -> world.Send(room, 0, LENGTH, MPI.INT, size, 0));
        Checks.assertError(MPI.ERR_RANK, () -> world.Recv(room, 0, LENGTH, MPI.INT, size, 0));
    }

    @Test
    void collectivesAgreeHoweverLateAnyRankIs() {
        Random random = new Random(rank);
        for (int round = 0; round < 60; round++) {
            // A new communicator has not yet learnt to leave out meetings.
            Intracomm comm = (Intracomm) world.clone();
            int root = round % size;
            int[] mine = numbers(rank, round);
            int[] one = rank == root ? mine.clone() : new int[LENGTH];
            int[] all = new int[size * LENGTH];
            int[] counts = Checks.ints(size, i -> LENGTH);
            int[] backwards = Checks.ints(size, i -> (size - 1 - i) * LENGTH);
            dawdle(random);
            comm.Bcast(one, 0, LENGTH, MPI.INT, root);
            assertArrayEquals(numbers(root, round), one);
            comm.Barrier();
            comm.Allreduce(mine, 0, one, 0, LENGTH, MPI.INT, MPI.MIN);
            assertArrayEquals(numbers(0, round), one);
            comm.Barrier();
            comm.Gatherv(mine, 0, LENGTH, MPI.INT, all, 0, counts, backwards, MPI.INT, root);
            comm.Scatter(all, 0, LENGTH, MPI.INT, one, 0, LENGTH, MPI.INT, root);
            assertArrayEquals(numbers(size - 1 - rank, round), one);
            comm.Barrier();
            comm.Allgather(mine, 0, LENGTH, MPI.INT, all, 0, LENGTH, MPI.INT);
            assertArrayEquals(numbers(next, round),
                              Arrays.copyOfRange(all, next * LENGTH, (next + 1) * LENGTH));
            comm.Free();
        }
    }

    /** The late rank comes only once another thread of each waiting rank has collected garbage. */
    private void waitForRankZero(String functions, Runnable call) throws InterruptedException {
        if (rank == 0) {
            for (int others = 1; others < size; others++) {
                world.Recv(new int[0], 0, 0, MPI.INT, MPI.ANY_SOURCE, 1);
            }
            call.run();
        } else {
            Thread collector =
                Checks.collectWhileIn(functions, () -> world.Send(new int[0], 0, 0, MPI.INT, 0, 1));
            call.run();
            collector.join();
        }
    }

    @Test
    void theCollectorRunsWhileACallWaitsForALateRank() throws InterruptedException {
        int[] mine = numbers(rank, 0);
        int[] result = new int[LENGTH];
        waitForRankZero("MPI_Allreduce", () -> world.Allreduce(mine, 0, result, 0, LENGTH, MPI.INT, MPI.MAX));
        assertArrayEquals(numbers(size - 1, 0), result);
        // So long that the send waits for its receive on any transport.
        int[] sent = Checks.ints(1 << 20, i -> i);
        waitForRankZero("MPI_Send|MPI_Wait", () -> {
            if (rank != 0) {
                world.Send(sent, 0, sent.length, MPI.INT, 0, 0);
            }
            for (int sender = 1; rank == 0 && sender < size; sender++) {
                int[] received = new int[sent.length];
                world.Recv(received, 0, received.length, MPI.INT, sender, 0);
                assertArrayEquals(sent, received);
            }
        });
    }

    @Test
    void threadsThatPinCollectAndReduceInJavaDoNotHoldEachOtherUp() {
        Op sum = new Op(new User_function() {
            @Override
            public void Call(Object in, int from, Object inOut, int to, int count, Datatype type) {
                ((int[]) inOut)[to] += ((int[]) in)[from];
            }
        }, true);
        CompletableFuture<?>[] threads = new CompletableFuture<?>[ 3 ];
        for (int thread = 0; thread < threads.length; thread++) {
            Intracomm comm = (Intracomm) world.clone();
            boolean reducesInJava = thread == 0;
            threads[thread] = CompletableFuture.runAsync(() -> {
                for (int round = 0; round < 40; round++) {
                    int[] result = new int[LENGTH];
                    comm.Allreduce(numbers(rank, round), 0, result, 0, LENGTH, MPI.INT, MPI.MAX);
                    assertArrayEquals(numbers(size - 1, round), result);
                    Request receive = comm.Irecv(result, 0, LENGTH, MPI.INT, previous, 0);
                    comm.Send(numbers(rank, round), 0, LENGTH, MPI.INT, next, 0);
                    receive.Wait();
                    assertArrayEquals(numbers(previous, round), result);
                    if (reducesInJava && round % 10 == rank) {
                        System.gc();
                    } else if (reducesInJava && round % 10 == 9) {
                        comm.Allreduce(new int[] {1}, 0, result, 0, 1, MPI.INT, sum);
                        assertEquals(size, result[0]);
                    }
                }
                comm.Free();
            }, work -> new Thread(work).start());
        }
        CompletableFuture.allOf(threads).join();
    }
}
