package dunlin.call;

import static java.nio.charset.StandardCharsets.UTF_8;

import dunlin.internal.Environment;
import dunlin.internal.Library;
import java.nio.Buffer;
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
    enum Form { ONE, EACH, BLOCK, FAILED, PART }

    static {
        Library.load();
        prepare(Receiver.class);
    }

    private Native() {}

    static void requireRunning() {
        if (!Environment.isRunning()) {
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
        return (size == 0 ? ByteBuffer.allocate(0) : wrap(address, size)).order(ByteOrder.nativeOrder());
    }

    static byte[] terminated(String text) {
        return (text + '\0').getBytes(UTF_8);
    }

    static String text(long address) {
        return UTF_8.decode(view(address, textLength(address))).toString();
    }

    static long fail(Throwable thrown) {
        return fail(terminated(thrown.toString()));
    }

    // A function that receives values is given the receivers whose numbers are in their declarations.

    static native long serve(long intercomm, long services, int count, CallServer server,
                             Receiver[] receivers);

    static native long answer(long invocation, long results, int count);

    static native boolean isCancelled(long invocation);

    static native void chooseAgain(long invocation);

    private static native long fail(byte[] message);

    static native long connect(long intercomm, long[] client);

    static native long bind(long client, long service, long[] proxy);

    static native long want(long proxy, int method, int result, long part);

    static native long setTimeLimit(long client, double seconds);

    static native long call(long proxy, int method, long arguments, int count, long results,
                            Receiver[] receivers);

    static native long start(long proxy, int method, long arguments, int count);

    static native boolean test(long pending, long nanoseconds);

    static native void cancel(long pending);

    static native long await(long pending, long results, Receiver[] receivers);

    static native long stop(long client);

    /** The axes are the fields of each dunlin_axis in turn. */
    static native long newPart(int dimensions, long[] axes, int order, long[] part);

    static native long newList(long[] shape, int order, long[] indices, long[] part);

    static native long sharePart(long part);

    static native void storePart(long part, long address);

    static native void freePart(long part);

    /** Its order, its count, and its axes. */
    static native long[] partFields(long part);

    /** Null unless it is a list. */
    static native long[] partIndices(long part);

    /** An array of dunlin_received, for which the library finds the memory. */
    static native long newResults(int count);

    static native void freeResults(long results, int count);

    /** Gives the data, count, values, counts and part of one in an array of dunlin_received. */
    static native void describe(long array, int index, long[] fields);

    static native long addressOf(Buffer direct);

    /** The fields of a dunlin_failure, in their order. */
    static native long[] failureFields(long failure);

    static native void freeFailures(long list);

    private static native void prepare(Class<Receiver> receiver);

    private static native ByteBuffer wrap(long address, int size);

    private static native int rank(long comm);

    private static native int textLength(long address);
}
