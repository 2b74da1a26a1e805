package dunlin.call;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** A growing direct buffer of longs and bytes that jni/call.c reads in order. Each item starts on a long. */
final class Packet {
    private static final int MOST_BYTES = Integer.MAX_VALUE - Long.BYTES;

    private ByteBuffer buffer;
    private long address;

    Packet() {
        allocate(1024);
    }

    private void allocate(int size) {
        buffer = ByteBuffer.allocateDirect(size).order(ByteOrder.nativeOrder());
        address = Native.addressOf(buffer);
    }

    /** It is valid while the packet is reachable and does not grow. */
    long address() {
        return address;
    }

    int size() {
        return buffer.position();
    }

    /** Values follow two longs: how many of them the library has on loan, and whether it may borrow them. */
    Packet beginValues(boolean mayBeLent) {
        return truncate(0).add(0).add(mayBeLent ? 1 : 0);
    }

    boolean isLent() {
        return buffer.getLong(0) > 0;
    }

    Packet truncate(int size) {
        buffer.position(size);
        return this;
    }

    /** A buffer in which to put up to that many bytes, before the next addition. */
    ByteBuffer room(long bytes) {
        int start = size();
        if (bytes > buffer.remaining()) {
            if (bytes > MOST_BYTES - start) {
                throw new IllegalArgumentException("the values of one call must be less than 2 GiB");
            }
            ByteBuffer old = buffer;
            allocate((int) Math.min(Math.max(start + bytes + bytes / 16 + 1024, 2L * start), MOST_BYTES));
            buffer.put(old.flip());
        }
        return buffer;
    }

    Packet add(long number) {
        room(Long.BYTES).putLong(number);
        return this;
    }

    /** Adds zeroes up to that size. */
    void padTo(long size) {
        ByteBuffer room = room(size - size());
        while (room.position() < size) {
            room.put((byte) 0);
        }
    }

    /** Begins a run of bytes, which follow their length. Gives what {@link #endBytes} needs. */
    int beginBytes() {
        return add(0).size();
    }

    Packet endBytes(int start) {
        buffer.putLong(start - Long.BYTES, size() - start);
        padTo((size() + Long.BYTES - 1L) & -Long.BYTES);
        return this;
    }

    /** Null becomes no bytes at all. */
    Packet addLongs(long[] numbers) {
        int start = beginBytes();
        for (int i = 0; numbers != null && i < numbers.length; i++) {
            add(numbers[i]);
        }
        return endBytes(start);
    }

    /** So does a null text. */
    Packet addText(String text) {
        byte[] bytes = text == null ? new byte[0] : Native.terminated(text);
        int start = beginBytes();
        room(bytes.length).put(bytes);
        return endBytes(start);
    }
}
