package dunlin.internal;

import static dunlin.internal.Abi.*;

import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import mpi.MPIException;

/**
 * The buffer of a receive whose message may have any length.
 *
 * <p>It is a long range of addresses that take memory only where the message lands. The receive is thus an
 * ordinary one to MPI: it matches in order, can be cancelled, and makes progress in every call.
 */
public final class Inbox {
    private static final String SETTING = "dunlin.maxObjectBytes";
    private static final int LONGEST_ARRAY = Integer.MAX_VALUE - 8;

    private static final int CAPACITY =
        System.getProperty(SETTING) == null ? LONGEST_ARRAY : Integer.getInteger(SETTING, 0);

    /** A range that a longer message has filled is not used again, so that its memory goes back. */
    private static final int LONGEST_REUSED = 4 << 20;
    private static final Queue<Long> SPARE = new ArrayBlockingQueue<>(8);

    /** Takes the message once it has arrived. */
    public interface Consumer {
        void accept(byte[] message) throws MPIException;
    }

    private final Consumer consumer;

    private Inbox(Consumer consumer) {
        this.consumer = consumer;
    }

    /** The length of the longest message. */
    public static int capacity() throws MPIException {
        if (CAPACITY <= 0) {
            throw Errors.of(MPI_ERR_ARG,
                            SETTING + " is '" + System.getProperty(SETTING)
                                + "', not a number of bytes from 1 to " + LONGEST_ARRAY);
        }
        return CAPACITY;
    }

    /** The argument for a receive. A cancelled one, or one from MPI_PROC_NULL, delivers no bytes. */
    public static Data of(Consumer consumer) throws MPIException {
        return new Data(new Inbox(consumer), 0, capacity(), Type.BYTE);
    }

    long reserve(Frame frame) throws MPIException {
        Long spare = SPARE.poll();
        long address = spare != null ? spare : Memory.reserve(CAPACITY);
        if (address == 0) {
            throw Errors.of(MPI_ERR_NO_MEM,
                            "cannot reserve " + CAPACITY + " bytes of addresses for a receive of "
                                + "objects; lower that with -D" + SETTING + "=BYTES");
        }
        long[] length = {CAPACITY};
        frame.onDelivery(() -> {
            length[0] = frame.receivedBytes();
            byte[] message = new byte[(int) length[0]];
            Memory.copy(message, 0, address, message.length, true);
            consumer.accept(message);
        });
        frame.onClose(() -> {
            if (length[0] > LONGEST_REUSED || !SPARE.offer(address)) {
                Memory.unreserve(address, CAPACITY);
            }
        });
        return address;
    }
}
