package mpjbuf;

/** The memory of a {@link Buffer}. */
public final class RawBuffer {
    final byte[] bytes;

    RawBuffer(int size) {
        bytes = new byte[size];
    }

    public int getCapacity() {
        return bytes.length;
    }
}
