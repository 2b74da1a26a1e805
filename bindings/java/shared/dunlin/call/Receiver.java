package dunlin.call;

import dunlin.internal.Environment;
import java.lang.ref.Reference;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;

/**
 * Takes one parameter's values, for one proxy or one server. Buffers and arrays of primitives are filled in
 * place, and all else is read from the library's memory.
 */
final class Receiver {
    // What Native.describe gives.
    private static final int DATA = 0;
    private static final int COUNT = 1;
    private static final int VALUES = 2;
    private static final int COUNTS = 3;
    private static final int PART = 4;

    final Parameter parameter;
    /** Its place in the array through which jni/call.c finds it. */
    final int number;
    /** Null unless a server chooses its part. */
    Function<long[], Part> chooser;

    private final Codec codec;
    private final int rank;
    private final long[] fields = new long[PART + 1];
    /** The arrays that {@link #allocate} has given, by sender. */
    private final List<Object> arrays = new ArrayList<>();

    // These seldom change from call to call.
    private Part part;
    private ByteBuffer view;
    private long viewAddress;

    Receiver(Parameter parameter, int number, int rank) {
        this.parameter = parameter;
        this.number = number;
        this.rank = rank;
        codec = parameter.codec;
    }

    /** The value for the method's signature, from one in an array of dunlin_received. */
    Object read(long received, int index) {
        Native.describe(received, index, fields);
        int senders = (int) fields[VALUES];
        List<Object> values = codec.maker() != null ? takeArrays(senders) : decode(senders);
        if (!parameter.isArray()) {
            return new Values.Incoming<>(values, rank);
        }
        if (part == null || part.handle != fields[PART]) {
            part = new Part(Native.sharePart(fields[PART]));
        }
        return new DistributedArray<>(values.get(0), part);
    }

    private List<Object> takeArrays(int senders) {
        List<Object> values = new ArrayList<>(arrays.subList(0, senders));
        if (!parameter.isReused) {
            arrays.clear();
        }
        return values;
    }

    private List<Object> decode(int senders) {
        ByteBuffer bytes = viewOf(fields[DATA], fields[COUNT] * codec.elementSize());
        List<Object> values = new ArrayList<>(senders);
        for (int i = 0; i < senders; i++) {
            long count = codec.count() != Native.VARYING ? codec.count()
                : senders == 1                           ? fields[COUNT]
                               : Environment.longAt(fields[COUNTS] + (long) i * Long.BYTES);
            values.add(codec.reader().read(bytes, (int) count));
        }
        return values;
    }

    private ByteBuffer viewOf(long address, long bytes) {
        if (bytes > Integer.MAX_VALUE) {
            throw new IllegalArgumentException(
                bytes + " bytes have arrived for one parameter, and Java takes 2 GiB");
        }
        if (view == null || address != viewAddress || bytes > view.capacity()) {
            view = Native.view(address, (int) bytes);
            viewAddress = address;
        }
        return view.clear().limit((int) bytes);
    }

    /** jni/call.c calls this for each sender in turn. Null fails the call. */
    private Object allocate(int sender, long count) {
        if (sender == arrays.size()) {
            arrays.add(null);
        }
        Object array = arrays.get(sender);
        if (array == null || Buffers.lengthOf(array) != count) {
            try {
                array = count > Integer.MAX_VALUE ? null : codec.maker().apply((int) count);
            } catch (OutOfMemoryError | ArithmeticException noRoom) {
                array = null;
            }
            arrays.set(sender, array);
        }
        return array instanceof Buffer buffer ? buffer.clear() : array;
    }

    /** And this, if it cannot fill the array in place. */
    private int elementSize() {
        return codec.elementSize();
    }

    /** And this, to get a failure, or a part at that address. */
    private long choose(long[] shape, long address) {
        try {
            Part chosen = Objects.requireNonNull(chooser.apply(shape), "the chooser gave no part");
            Native.storePart(Native.sharePart(chosen.handle), address);
            Reference.reachabilityFence(chosen);
            return 0;
        } catch (RuntimeException | Error thrown) {
            return Native.fail(thrown);
        }
    }
}
