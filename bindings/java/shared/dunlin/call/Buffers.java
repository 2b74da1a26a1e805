package dunlin.call;

import dunlin.internal.Element;
import java.lang.reflect.Array;
import java.lang.reflect.Type;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/**
 * The direct buffers of one class as values, which the library uses where they lie. One reaches from element
 * 0 to its capacity.
 *
 * @param view makes one on some bytes
 * @param order tells the byte order of one
 */
record Buffers(Element element, Function<ByteBuffer, Buffer> view, Function<Buffer, ByteOrder> order) {
    private static final Map<Type, Buffers> BY_CLASS = Map.of(
        ByteBuffer.class, new Buffers(Element.BYTE, bytes -> bytes, any -> ByteOrder.nativeOrder()),
        CharBuffer.class, new Buffers(Element.CHAR, ByteBuffer::asCharBuffer, b -> ((CharBuffer) b).order()),
        ShortBuffer.class,
        new Buffers(Element.SHORT, ByteBuffer::asShortBuffer, b -> ((ShortBuffer) b).order()),
        IntBuffer.class, new Buffers(Element.INT, ByteBuffer::asIntBuffer, b -> ((IntBuffer) b).order()),
        LongBuffer.class, new Buffers(Element.LONG, ByteBuffer::asLongBuffer, b -> ((LongBuffer) b).order()),
        FloatBuffer.class,
        new Buffers(Element.FLOAT, ByteBuffer::asFloatBuffer, b -> ((FloatBuffer) b).order()),
        DoubleBuffer.class,
        new Buffers(Element.DOUBLE, ByteBuffer::asDoubleBuffer, b -> ((DoubleBuffer) b).order()));

    /** Null for any other type. */
    static Buffers of(Type type) {
        return BY_CLASS.get(type);
    }

    /** Of a buffer or an array. */
    static int lengthOf(Object elements) {
        return elements instanceof Buffer buffer ? buffer.capacity() : Array.getLength(elements);
    }

    Buffer allocate(int count) {
        return view.apply(ByteBuffer.allocateDirect(Math.multiplyExact(count, element.size))
                              .order(ByteOrder.nativeOrder()));
    }

    long addressOf(Object value) {
        Buffer buffer = (Buffer) Objects.requireNonNull(value, "a buffer cannot be null");
        if (!buffer.isDirect() || order.apply(buffer) != ByteOrder.nativeOrder()) {
            throw new IllegalArgumentException("a buffer must be direct and have the machine's byte order");
        }
        return Native.addressOf(buffer);
    }

    /** For a scatter, whose values must follow each other. */
    void copy(Packet packet, Object value) {
        long address = addressOf(value);
        long bytes = (long) lengthOf(value) * element.size;
        packet.room(bytes).put(Native.view(address, (int) bytes));
    }
}
