package dunlin.call;

import static java.nio.charset.StandardCharsets.UTF_8;

import dunlin.internal.Element;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;

/** A Java type that has a schema, and its values as the bytes that docs/calls.md gives for that schema. */
abstract class Shape {
    /** The length of a string or a list that is null. */
    static final long NULL = -1;

    final String schema;
    /** Whether it has no string or list, so that it lies as in C. */
    final boolean isFixed;
    /** The bytes of a value, or the fewest that one can have. */
    final int size;
    final int alignment;

    Shape(String schema, boolean isFixed, int size, int alignment) {
        this.schema = schema;
        this.isFixed = isFixed;
        this.size = size;
        this.alignment = alignment;
    }

    abstract void write(Packet packet, Object value);

    /** Takes a value from bytes that it does not trust. */
    abstract Object read(ByteBuffer bytes);

    final Object required(Object value) {
        if (value == null) {
            throw new NullPointerException("a value of " + schema + " cannot be null");
        }
        return value;
    }

    /** The length of a string or a list, which may be {@link #NULL}. */
    static int readLength(ByteBuffer bytes, int itemSize) {
        long length = bytes.getLong();
        if (length < NULL || length > bytes.remaining() / itemSize) {
            throw new BufferUnderflowException();
        }
        return (int) length;
    }

    /** A primitive, or its box. */
    static final class Numeric extends Shape {
        final Element element;

        Numeric(Element element, boolean unsigned) {
            super(nameOf(element, unsigned), true, element.size, element.size);
            this.element = element;
        }

        private static String nameOf(Element element, boolean unsigned) {
            int bits = Byte.SIZE * element.size;
            switch (element) {
            case BOOLEAN:
                return "bool";
            case BYTE:
                return "byte";
            case FLOAT:
            case DOUBLE:
                return "float" + bits;
            default:
                return (unsigned || element == Element.CHAR ? "uint" : "int") + bits;
            }
        }

        @Override
        void write(Packet packet, Object value) {
            element.put(packet.room(size), required(value));
        }

        @Override
        Object read(ByteBuffer bytes) {
            return element.get(bytes);
        }
    }

    static final class Text extends Shape {
        Text() {
            super("string", false, Long.BYTES, 1);
        }

        @Override
        void write(Packet packet, Object value) {
            if (value == null) {
                packet.add(NULL);
                return;
            }
            byte[] bytes = ((String) value).getBytes(UTF_8);
            packet.add(bytes.length).room(bytes.length).put(bytes);
        }

        @Override
        Object read(ByteBuffer bytes) {
            int length = readLength(bytes, 1);
            return length == NULL ? null : read(bytes, length);
        }

        static String read(ByteBuffer bytes, int length) {
            byte[] text = new byte[length];
            bytes.get(text);
            return new String(text, UTF_8);
        }
    }

    /** An enum, as its ordinal. */
    static final class Choice extends Shape {
        private final Class<?> type;
        private final Object[] constants;

        Choice(Class<?> type) {
            super("int32", true, Integer.BYTES, Integer.BYTES);
            this.type = type;
            constants = type.getEnumConstants();
        }

        @Override
        void write(Packet packet, Object value) {
            packet.room(size).putInt(((Enum<?>) required(value)).ordinal());
        }

        @Override
        Object read(ByteBuffer bytes) {
            int ordinal = bytes.getInt();
            if (ordinal < 0 || ordinal >= constants.length) {
                throw new IllegalArgumentException(type.getSimpleName() + " has no constant number "
                                                   + ordinal);
            }
            return constants[ordinal];
        }
    }
}
