package dunlin.call;

import static java.nio.charset.StandardCharsets.UTF_8;

import dunlin.internal.Environment;
import dunlin.internal.Library;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import mpi.Intercomm;

/**
 * dunlin/call.h, through jni/call.c. Pointers are longs, and a function that can fail returns its failure.
 * Declarations and values go there in a {@link Packet}.
 */
final class Native {
    static final long VARYING = -1;

    /** In the order of dunlin_kind, which starts at 1. */
    enum Kind { GATHER, REDUCE, SCAN, ARRAY, ANY }

    /** In the order of dunlin_form. */
    enum Form { ONE, EACH, BLOCK, FAILED }

    /** A dunlin_received. */
    record Received(long data, long count, int values, long counts, long first, long total) {
        static Received at(long array, int index) {
            long[] fields = receivedFields(array, index);
            return new Received(fields[0], fields[1], (int) fields[2], fields[3], fields[4], fields[5]);
        }

        long countOf(int value) {
            return Environment.longAt(counts + (long) value * Long.BYTES);
        }
    }

    static {
        Library.load();
    }

    private Native() {}

    static void requireRunning() {
        if (!Environment.isInitialized() || Environment.isFinalized()) {
            throw new IllegalStateException("MPI is not running");
        }
    }

    static long handleOf(Intercomm comm) {
        requireRunning();
        return comm.nativeHandle();
    }

    static int rankIn(Intercomm comm) {
        return rank(handleOf(comm));
    }

    static ByteBuffer view(long address, int size) {
        return wrap(address, size).order(ByteOrder.nativeOrder());
    }

    static byte[] terminated(String text) {
        return (text + '\0').getBytes(UTF_8);
    }

    static String text(long address) {
        return UTF_8.decode(view(address, textLength(address))).toString();
    }

    static native long serve(long intercomm, ByteBuffer services, int count, CallServer server);

    static native long answer(long invocation, ByteBuffer results, int count);

    static native long fail(byte[] message);

    static native long connect(long intercomm, long[] client);

    static native long bind(long client, ByteBuffer service, long[] proxy);

    static native long call(long proxy, int method, ByteBuffer arguments, int count, long results);

    static native long start(long proxy, int method, ByteBuffer arguments, int count);

    static native boolean test(long pending);

    static native long await(long pending, long results);

    static native long stop(long client);

    /** An array of dunlin_received, for which the library finds the memory. */
    static native long newResults(int count);

    static native void freeResults(long results, int count);

    private static native long[] receivedFields(long array, int index);

    /** The fields of a dunlin_failure, in their order. */
    static native long[] failureFields(long failure);

    static native void freeFailures(long list);

    private static native ByteBuffer wrap(long address, int size);

    private static native int rank(long comm);

    private static native int textLength(long address);
}
