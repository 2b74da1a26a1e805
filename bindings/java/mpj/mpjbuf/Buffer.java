package mpjbuf;

/**
 * What programs for MPJ Express pack into, and send as {@link mpi.MPI#PACKED}. A byte array serves as well.
 */
public final class Buffer {
    private final RawBuffer memory;

    public Buffer(int capacity) {
        memory = new RawBuffer(capacity);
    }

    /** Uses all of the memory, since messages need no room for a header. */
    public Buffer(RawBuffer memory, int overhead, int capacity) {
        this.memory = memory;
    }

    public RawBuffer getStaticBuffer() {
        return memory;
    }

    /** The packed bytes. */
    public byte[] array() {
        return memory.bytes;
    }
}
