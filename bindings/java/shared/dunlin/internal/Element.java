package dunlin.internal;

import java.lang.ref.Reference;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.Objects;

/** Java's primitive types, as the elements of arrays and buffers. */
public enum Element {
    BOOLEAN(boolean.class, 1),
    BYTE(byte.class, Byte.BYTES),
    CHAR(char.class, Character.BYTES),
    SHORT(short.class, Short.BYTES),
    INT(int.class, Integer.BYTES),
    LONG(long.class, Long.BYTES),
    FLOAT(float.class, Float.BYTES),
    DOUBLE(double.class, Double.BYTES);

    /** Up to this many elements, a loop in Java is cheaper than a call through JNI. */
    static final int FEW = 16;

    /** The size in bytes. */
    public final int size;
    private final Class<?> primitive;

    Element(Class<?> primitive, int size) {
        this.primitive = primitive;
        this.size = size;
    }

    /** What an array or a buffer holds, or null if it is neither or holds objects. */
    public static Element of(Object buffer) {
        if (buffer instanceof byte[] || buffer instanceof ByteBuffer) {
            return BYTE;
        }
        if (buffer instanceof int[] || buffer instanceof IntBuffer) {
            return INT;
        }
        if (buffer instanceof double[] || buffer instanceof DoubleBuffer) {
            return DOUBLE;
        }
        if (buffer instanceof long[] || buffer instanceof LongBuffer) {
            return LONG;
        }
        if (buffer instanceof float[] || buffer instanceof FloatBuffer) {
            return FLOAT;
        }
        if (buffer instanceof char[] || buffer instanceof CharBuffer) {
            return CHAR;
        }
        if (buffer instanceof short[] || buffer instanceof ShortBuffer) {
            return SHORT;
        }
        return buffer instanceof boolean[] ? BOOLEAN : null;
    }

    public Object newArray(int length) {
        return Array.newInstance(primitive, length);
    }

    /** Copies between a whole array and a buffer's position, which it advances. */
    public void copyAll(Object array, ByteBuffer bytes, boolean toArray) {
        int length = Array.getLength(array);
        int at = bytes.position();
        Objects.checkFromIndexSize(at, (long) length * size, bytes.limit());
        // A boolean must be 0 or 1, whatever byte arrives.
        boolean sameBytes = this != BOOLEAN && bytes.order() == ByteOrder.nativeOrder();
        if (length <= FEW || !sameBytes || !bytes.isDirect() || bytes.isReadOnly()) {
            copy(array, 0, bytes, at, length, toArray);
        } else {
            Memory.copy(array, 0, Memory.addressOf(bytes) + at, (long) length * size, toArray);
        }
        bytes.position(at + length * size);
        Reference.reachabilityFence(bytes);
    }

    /** Takes one element from a buffer's position, in its box. */
    public Object get(ByteBuffer bytes) {
        switch (this) {
        case BYTE:
            return bytes.get();
        case INT:
            return bytes.getInt();
        case DOUBLE:
            return bytes.getDouble();
        case LONG:
            return bytes.getLong();
        case FLOAT:
            return bytes.getFloat();
        case CHAR:
            return bytes.getChar();
        case SHORT:
            return bytes.getShort();
        default:
            return bytes.get() != 0;
        }
    }

    public ByteBuffer put(ByteBuffer bytes, Object box) {
        switch (this) {
        case BYTE:
            return bytes.put((Byte) box);
        case INT:
            return bytes.putInt((Integer) box);
        case DOUBLE:
            return bytes.putDouble((Double) box);
        case LONG:
            return bytes.putLong((Long) box);
        case FLOAT:
            return bytes.putFloat((Float) box);
        case CHAR:
            return bytes.putChar((Character) box);
        case SHORT:
            return bytes.putShort((Short) box);
        default:
            return bytes.put((byte) ((Boolean) box ? 1 : 0));
        }
    }

    /**
     * Copies {@code length} elements between an array, from {@code index}, and a buffer, from byte {@code
     * at}.
     */
    void copy(Object array, int index, ByteBuffer bytes, int at, int length, boolean toArray) {
        for (int i = 0; i < length; i++) {
            if (toArray) {
                load(array, index + i, bytes, at + i * size);
            } else {
                store(array, index + i, bytes, at + i * size);
            }
        }
    }

    private void load(Object array, int index, ByteBuffer bytes, int at) {
        switch (this) {
        case BYTE:
            ((byte[]) array)[index] = bytes.get(at);
            break;
        case INT:
            ((int[]) array)[index] = bytes.getInt(at);
            break;
        case DOUBLE:
            ((double[]) array)[index] = bytes.getDouble(at);
            break;
        case LONG:
            ((long[]) array)[index] = bytes.getLong(at);
            break;
        case FLOAT:
            ((float[]) array)[index] = bytes.getFloat(at);
            break;
        case CHAR:
            ((char[]) array)[index] = bytes.getChar(at);
            break;
        case SHORT:
            ((short[]) array)[index] = bytes.getShort(at);
            break;
        default:
            ((boolean[]) array)[index] = bytes.get(at) != 0;
        }
    }

    private void store(Object array, int index, ByteBuffer bytes, int at) {
        switch (this) {
        case BYTE:
            bytes.put(at, ((byte[]) array)[index]);
            break;
        case INT:
            bytes.putInt(at, ((int[]) array)[index]);
            break;
        case DOUBLE:
            bytes.putDouble(at, ((double[]) array)[index]);
            break;
        case LONG:
            bytes.putLong(at, ((long[]) array)[index]);
            break;
        case FLOAT:
            bytes.putFloat(at, ((float[]) array)[index]);
            break;
        case CHAR:
            bytes.putChar(at, ((char[]) array)[index]);
            break;
        case SHORT:
            bytes.putShort(at, ((short[]) array)[index]);
            break;
        default:
            bytes.put(at, (byte) (((boolean[]) array)[index] ? 1 : 0));
        }
    }

    @Override
    public String toString() {
        return primitive.getName();
    }
}
