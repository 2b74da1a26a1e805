package dunlin.call;

import static dunlin.internal.Abi.*;
import static java.nio.charset.StandardCharsets.UTF_8;

import dunlin.internal.Element;
import dunlin.internal.Serializer;
import java.io.IOException;
import java.lang.reflect.Type;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.function.IntFunction;

/**
 * How the values of one parameter become the elements that the C library moves, and back.
 *
 * @param datatype that of an element, which is MPI_BYTE beside a schema
 * @param count the elements in a value, or {@link Native#VARYING}
 * @param schema null, or that of the elements or of the whole value
 * @param encoding null, or the name of a form that only Java reads
 * @param maker null, or it makes a value of so many elements, which lie in it as the library writes them
 * @param buffers null unless the values are buffers
 */
record Codec(long datatype, int elementSize, long count, String schema, String encoding,
             IntFunction<Object> maker, Buffers buffers, Writer writer, Reader reader) {
    interface Writer {
        /** Adds the value's elements. */
        void write(Packet packet, Object value);
    }

    interface Reader {
        /** Takes a value of so many elements. */
        Object read(ByteBuffer bytes, int count);
    }

    static Codec of(Type type) {
        Buffers buffers = Buffers.of(type);
        if (buffers != null) {
            return new Codec(datatypeOf(buffers.element()), buffers.element().size, Native.VARYING, null,
                             null, buffers::allocate, buffers, buffers::copy, null);
        }
        if (!Shapes.crosses(type)) {
            ClassLoader loader = Serializer.callersLoader();
            return ofBytes(MPI_BYTE, null, "Java " + type.getTypeName(), Codec::serialize,
                           (bytes, count) -> deserialize(bytes, count, loader));
        }
        if (type == String.class) {
            return ofBytes(MPI_CHAR, null, null, Codec::encode, Shape.Text::read);
        }
        Shape shape = Shapes.of(type);
        if (shape.isFixed) {
            return ofFixed(shape, 1, null, shape::write, (bytes, count) -> shape.read(bytes));
        }
        if (shape instanceof ListShape list && list.item.isFixed) {
            IntFunction<Object> maker =
                list.holdsPrimitives() ? ((Shape.Numeric) list.item).element::newArray : null;
            return ofFixed(list.item, Native.VARYING, maker, list::writeItems, list::readItems);
        }
        return ofBytes(MPI_BYTE, shape.schema, null, shape::write,
                       (bytes, count) -> decode(shape, bytes, count));
    }

    private static Codec ofBytes(long datatype, String schema, String encoding, Writer writer,
                                 Reader reader) {
        return new Codec(datatype, 1, Native.VARYING, schema, encoding, null, null, writer, reader);
    }

    private static Codec ofFixed(Shape element, long count, IntFunction<Object> maker, Writer writer,
                                 Reader reader) {
        return element instanceof Shape.Numeric number
            ? new Codec(datatypeOf(number.element), element.size, count, null, null, maker, null, writer,
                        reader)
            : new Codec(MPI_BYTE, element.size, count, element.schema, null, null, null, writer, reader);
    }

    /** Adds the value's elements, and gives their number. */
    long write(Packet packet, Object value) {
        int start = packet.size();
        writer.write(packet, value);
        return (packet.size() - start) / elementSize;
    }

    private static long datatypeOf(Element element) {
        switch (element) {
        case BOOLEAN:
            return MPI_C_BOOL;
        case BYTE:
            return MPI_BYTE;
        case CHAR:
            return MPI_UINT16_T;
        case SHORT:
            return MPI_INT16_T;
        case INT:
            return MPI_INT32_T;
        case LONG:
            return MPI_INT64_T;
        case FLOAT:
            return MPI_FLOAT;
        default:
            return MPI_DOUBLE;
        }
    }

    private static void encode(Packet packet, Object text) {
        byte[] bytes =
            ((String) Objects.requireNonNull(text, "a lone string cannot be null")).getBytes(UTF_8);
        packet.room(bytes.length).put(bytes);
    }

    private static Object decode(Shape shape, ByteBuffer bytes, int count) {
        int limit = bytes.limit();
        bytes.limit(bytes.position() + count);
        try {
            Object value = shape.read(bytes);
            if (bytes.hasRemaining()) {
                throw new BufferUnderflowException();
            }
            return value;
        } catch (BufferUnderflowException cause) {
            throw new IllegalArgumentException(
                "the " + count + " bytes that arrived are no value of " + shape.schema, cause);
        } finally {
            bytes.limit(limit);
        }
    }

    private static void serialize(Packet packet, Object value) {
        try {
            byte[] bytes = Serializer.write(new Object[] {value});
            packet.room(bytes.length).put(bytes);
        } catch (IOException cause) {
            throw new IllegalArgumentException("cannot serialize an object: " + cause, cause);
        }
    }

    private static Object deserialize(ByteBuffer bytes, int count, ClassLoader loader) {
        byte[] message = new byte[count];
        bytes.get(message);
        try {
            return Serializer.read(message, loader)[0];
        } catch (IOException | ClassNotFoundException cause) {
            throw new IllegalArgumentException("cannot deserialize an object: " + cause, cause);
        }
    }
}
