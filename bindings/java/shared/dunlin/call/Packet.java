package dunlin.call;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** A growing direct buffer of longs and bytes that jni/call.c reads in order. Each item starts on a long. */
final class Packet {
    private static final int MOST_BYTES = Integer.MAX_VALUE - Long.BYTES;

    private ByteBuffer buffer = allocate(1024);

    private static ByteBuffer allocate(int size) {
        return ByteBuffer.allocateDirect(size).order(ByteOrder.nativeOrder());
    }

    ByteBuffer buffer() {
        return buffer;
    }

    int size() {
        return buffer.position();
    }

    Packet truncate(int size) {
        buffer.position(size);
        return this;
    }

    /** Adds that many bytes, and gives a buffer through which to fill them before the next addition. */
    ByteBuffer extend(long bytes) {
        int start = size();
        if (bytes > MOST_BYTES - start) {
            throw new IllegalArgumentException("the values of one call must be less than 2 GiB");
        }
        if (bytes > buffer.remaining()) {
            buffer =
                allocate((int) Math.min(Math.max(start + bytes, 2L * start), MOST_BYTES)).put(buffer.flip());
        }
        buffer.position(start + (int) bytes);
        return buffer.slice(start, (int) bytes).order(ByteOrder.nativeOrder());
    }

    Packet add(long... numbers) {
        extend((long) numbers.length * Long.BYTES).asLongBuffer().put(numbers);
        return this;
    }

    /** Adds a run of bytes, which the writer appends, after its length. */
    Packet addBytes(Runnable writer) {
        int start = add(0).size();
        writer.run();
        buffer.putLong(start - Long.BYTES, size() - start);
        extend(Math.floorMod(-size(), Long.BYTES));
        return this;
    }

    /** Null becomes no bytes at all. */
    Packet addText(String text) {
        byte[] bytes = text == null ? new byte[0] : Native.terminated(text);
        return addBytes(() -> extend(bytes.length).put(bytes));
    }
}
