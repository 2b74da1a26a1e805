package dunlin.internal;

import static dunlin.internal.Abi.*;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import mpi.MPIException;

/** A committed datatype, with the measures that bounds checks need. All of them are in bytes. */
public final class Type {
    private static final Queue<Type> PREDEFINED = new ConcurrentLinkedQueue<>();

    public static final Type NULL = predefined(MPI_DATATYPE_NULL, 0);
    public static final Type BYTE = predefined(MPI_BYTE, Byte.BYTES);
    public static final Type CHAR = predefined(MPI_UINT16_T, Character.BYTES);
    public static final Type SHORT = predefined(MPI_SHORT, Short.BYTES);
    public static final Type BOOLEAN = predefined(MPI_C_BOOL, 1);
    public static final Type INT = predefined(MPI_INT, Integer.BYTES);
    public static final Type LONG = predefined(MPI_INT64_T, Long.BYTES);
    public static final Type FLOAT16 = predefined(MPI_REAL2, Short.BYTES);
    public static final Type BFLOAT16 = predefined(MPIX_BFLOAT16, Short.BYTES);
    public static final Type FLOAT = predefined(MPI_FLOAT, Float.BYTES);
    public static final Type DOUBLE = predefined(MPI_DOUBLE, Double.BYTES);
    public static final Type PACKED = predefined(MPI_PACKED, 1);

    /** Beyond every buffer, and far enough from the end of a long that a few such values can be added. */
    private static final long FAR = 1L << 60;

    /** Where an item begins, and how far it reaches from there. */
    public record Bounds(long lower, long extent) {}

    public final long handle;
    public final long size;
    public final Bounds bounds;
    public final Bounds trueBounds;
    /** Whether items are plain bytes: in order, from the origin, and without gaps. */
    public final boolean dense;
    /** Null for a predefined type. */
    private final AtomicInteger references;
    /** The handle of a duplicate that nobody has borrowed, or 0. */
    private final AtomicLong spareDuplicate = new AtomicLong();

    private Type(long handle, long size, Bounds bounds, Bounds trueBounds, boolean dense, boolean derived) {
        this.handle = handle;
        this.size = size;
        this.bounds = bounds;
        this.trueBounds = trueBounds;
        this.dense = dense;
        references = derived ? new AtomicInteger(1) : null;
        if (!derived) {
            PREDEFINED.add(this);
        }
    }

    public static Type predefined(long handle, int size) {
        return new Type(handle, size, new Bounds(0, size), new Bounds(0, size), true, false);
    }

    /** The C structure of a value and an int, which MAXLOC and MINLOC take. */
    public static Type pair(long handle, int valueSize) {
        int half = Math.max(valueSize, Integer.BYTES);
        return new Type(handle, valueSize + Integer.BYTES, new Bounds(0, 2 * half),
                        new Bounds(0, half + Integer.BYTES), valueSize == Integer.BYTES, false);
    }

    private static Type derive(boolean dense, Call constructor) throws MPIException {
        long made = Calls.wide(constructor);
        long handle = Calls.wide(f -> MPI_Type_commit(f.result(made)));
        return new Type(
            handle, Calls.wide(f -> MPI_Type_size_c(handle, f.result)),
            Calls.make(f -> MPI_Type_get_extent(handle, f.result, f.second), Type::readBounds),
            Calls.make(f -> MPI_Type_get_true_extent(handle, f.result, f.second), Type::readBounds), dense,
            true);
    }

    private static Bounds readBounds(Frame frame) {
        return new Bounds(frame.longAt(frame.result), frame.longAt(frame.second));
    }

    public Type duplicate() throws MPIException {
        return derive(dense, f -> MPI_Type_dup(handle, f.result));
    }

    public Type contiguous(int count) throws MPIException {
        return derive(dense, f -> MPI_Type_contiguous(count, handle, f.result));
    }

    /** Evenly spaced blocks. The stride is in units of {@code unit} bytes. */
    public Type vector(int count, int blockLength, int stride, long unit) throws MPIException {
        return derive(
            false, f -> MPI_Type_create_hvector(count, blockLength, scale(stride, unit), handle, f.result));
    }

    /** Blocks at displacements in units of {@code unit} bytes. */
    public Type indexed(int[] lengths, int[] displacements, long unit) throws MPIException {
        long[] starts = scale(displacements, lengths.length, unit);
        return derive(
            false,
            f -> MPI_Type_create_hindexed(starts.length, f.in(lengths), f.in(starts), handle, f.result));
    }

    public static Type struct(int[] lengths, int[] displacements, long unit, Type[] types)
        throws MPIException {
        long[] starts = scale(displacements, lengths.length, unit);
        long[] handles = handles(types, lengths.length);
        return derive(
            false,
            f -> MPI_Type_create_struct(starts.length, f.in(lengths), f.in(starts), f.in(handles), f.result));
    }

    public Type resized(long lower, long extent) throws MPIException {
        return derive(false, f -> MPI_Type_create_resized(handle, lower, extent, f.result));
    }

    static long[] handles(Type[] types, int count) throws MPIException {
        Errors.requireLength("datatypes", types, count);
        long[] handles = new long[count];
        for (int i = 0; i < count; i++) {
            handles[i] = types[i].handle;
        }
        return handles;
    }

    private static long[] scale(int[] displacements, int count, long unit) throws MPIException {
        Errors.requireLength("displacements", displacements, count);
        long[] bytes = new long[count];
        for (int i = 0; i < count; i++) {
            bytes[i] = scale(displacements[i], unit);
        }
        return bytes;
    }

    /** A product that stops at a value beyond every buffer instead of overflowing. */
    static long scale(long count, long bytes) {
        long product = count * bytes;
        if (Math.multiplyHigh(count, bytes) != product >> 63) {
            return (count < 0) == (bytes < 0) ? FAR : -FAR;
        }
        return clamp(product);
    }

    private static long clamp(long bytes) {
        return Math.max(-FAR, Math.min(FAR, bytes));
    }

    /** The first byte that one or more items cover. */
    long start(long count) {
        return dense ? 0 : clamp(trueBounds.lower) + Math.min(0, scale(count - 1, bounds.extent));
    }

    /** The byte after the last that one or more items cover. */
    long end(long count) {
        if (dense) {
            return scale(count, size);
        }
        return clamp(trueBounds.lower) + clamp(trueBounds.extent)
            + Math.max(0, scale(count - 1, bounds.extent));
    }

    /** The handle to use with an operation: Java's bytes are numbers, and MPI's are only bits. */
    public long numericHandle(long operation) {
        boolean bitsSuffice = operation == MPI_BAND || operation == MPI_BOR || operation == MPI_BXOR
            || operation == MPI_REPLACE || operation == MPI_NO_OP;
        return handle == MPI_BYTE && !bitsSuffice ? MPI_INT8_T : handle;
    }

    /** Keeps the handle valid until a matching {@link #release}. */
    public void retain() {
        if (references != null) {
            references.incrementAndGet();
        }
    }

    public void release() {
        if (references != null && references.decrementAndGet() == 0) {
            freeHandle(spareDuplicate.getAndSet(0));
            freeHandle(handle);
        }
    }

    /** A handle of the same layout that nobody else has. The type is retained until it is returned. */
    long borrowDuplicate() throws MPIException {
        long spare = spareDuplicate.getAndSet(0);
        long duplicate = spare != 0 ? spare : Calls.wide(f -> MPI_Type_dup(handle, f.result));
        retain();
        return duplicate;
    }

    void returnDuplicate(long duplicate) {
        freeHandle(spareDuplicate.getAndSet(duplicate));
        release();
    }

    /** Frees what the predefined types keep, which MPI_Finalize would take for a leak. */
    static void freeSpareDuplicates() {
        PREDEFINED.forEach(type -> freeHandle(type.spareDuplicate.getAndSet(0)));
    }

    private static void freeHandle(long handle) {
        if (handle == 0) {
            return;
        }
        try (Frame frame = Frame.open()) {
            MPI_Type_free(frame.result(handle));
        }
    }

    /** Gives up the user's reference. */
    public void free() throws MPIException {
        Environment.requireRunning();
        if (references == null) {
            throw Errors.of(MPI_ERR_TYPE, "a predefined or null datatype cannot be freed");
        }
        release();
    }
}
