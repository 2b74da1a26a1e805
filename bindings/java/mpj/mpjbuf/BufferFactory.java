package mpjbuf;

/** Makes the memory of a {@link Buffer}. */
public final class BufferFactory {
    private BufferFactory() {}

    public static RawBuffer create(int size) {
        return new RawBuffer(size);
    }

    /** Has nothing to do: the garbage collector takes the memory back. */
    public static void destroy(RawBuffer buffer) {}
}
