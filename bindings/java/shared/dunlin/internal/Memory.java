package dunlin.internal;

import java.nio.Buffer;

/** Native memory, and copies between it and arrays. Nothing here checks bounds: {@link Region} does. */
final class Memory {
    static {
        Library.load();
        prepare(Buffer.class);
    }

    private Memory() {}

    private static native void prepare(Class<Buffer> bufferClass);

    /** The address of element 0 of a direct buffer. */
    static native long addressOf(Buffer direct);

    /** How far a direct buffer lies into the one that it is a slice or a view of. */
    static long bytesBefore(Buffer direct) {
        return attachmentOf(direct) instanceof Buffer whole && whole.isDirect()
            ? addressOf(direct) - addressOf(whole)
            : 0;
    }

    private static native Object attachmentOf(Buffer direct);

    /** Returns 0 if there is no memory. */
    static native long allocate(long bytes);

    static native void free(long address);

    /** Addresses that take memory only where they are written, or 0 if there are not that many. */
    static native long reserve(long bytes);

    static native void unreserve(long address, long bytes);

    /** Copies bytes between an array, from the byte at {@code offset}, and native memory. */
    static native void copy(Object array, long offset, long address, long bytes, boolean toArray);

    /** Copies only the bytes that items of a datatype cover, and returns an MPI error code. */
    static native int copyItems(Object array, long offset, long address, long count, long type,
                                boolean toArray);

    /** MPI_Pack or MPI_Unpack. Without an array, the origin is an address. */
    static native int pack(Object array, long origin, long count, long type, byte[] packed, long at,
                           long bytes, long comm, boolean unpacks);
}
