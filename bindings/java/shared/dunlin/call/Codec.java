package dunlin.call;

import static dunlin.internal.Abi.*;
import static java.nio.charset.StandardCharsets.UTF_8;

import dunlin.internal.Element;
import dunlin.internal.Serializer;
import java.io.IOException;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Type;
import java.util.Objects;
import java.util.function.UnaryOperator;

/** How a value of one type becomes elements of an MPI datatype, and back, by way of a primitive array. */
final class Codec {
    final Element element;
    final long datatype;
    /** The elements in a value. */
    final long count;
    final String encoding;
    private final UnaryOperator<Object> toArray;
    private final UnaryOperator<Object> fromArray;

    private Codec(Element element, long datatype, long count, String encoding, UnaryOperator<Object> toArray,
                  UnaryOperator<Object> fromArray) {
        this.element = element;
        this.datatype = datatype;
        this.count = count;
        this.encoding = encoding;
        this.toArray = toArray;
        this.fromArray = fromArray;
    }

    static Codec of(Type type) {
        if (type == String.class) {
            return new Codec(Element.BYTE, MPI_CHAR, Native.VARYING, null, Codec::encode, Codec::decode);
        }
        if (isPrimitiveArray(type)) {
            Element element = elementOf(((Class<?>) type).getComponentType());
            return new Codec(element, datatypeOf(element), Native.VARYING, null, Codec::required,
                             UnaryOperator.identity());
        }
        if (type instanceof Class<?> plain && unboxed(plain).isPrimitive()) {
            Element element = elementOf(unboxed(plain));
            return new Codec(element, datatypeOf(element), 1, null,
                             value -> singleton(element, value), array -> Array.get(array, 0));
        }
        return new Codec(Element.BYTE, MPI_BYTE, Native.VARYING, "Java " + type.getTypeName(),
                         Codec::serialize, Codec::deserialize);
    }

    static boolean isPrimitiveArray(Type type) {
        return type instanceof Class<?> plain && plain.isArray() && plain.getComponentType().isPrimitive();
    }

    /** Appends the value's elements, and gives their number. */
    int write(Packet packet, Object value) {
        Object array = toArray.apply(value);
        int length = Array.getLength(array);
        element.copyAll(array, packet.extend((long) length * element.size), false);
        return length;
    }

    Object read(long address, long length) {
        int size = Math.toIntExact(length * element.size);
        Object array = element.newArray((int) length);
        element.copyAll(array, Native.view(address, size), true);
        return fromArray.apply(array);
    }

    private static Class<?> unboxed(Class<?> type) {
        return MethodType.methodType(type).unwrap().returnType();
    }

    private static Element elementOf(Class<?> primitive) {
        return Element.of(Array.newInstance(primitive, 0));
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

    private static Object required(Object value) {
        return Objects.requireNonNull(value, "a number, string or array that is null cannot be sent");
    }

    private static Object singleton(Element element, Object value) {
        Object array = element.newArray(1);
        Array.set(array, 0, required(value));
        return array;
    }

    private static Object encode(Object text) {
        return ((String) required(text)).getBytes(UTF_8);
    }

    private static Object decode(Object bytes) {
        return new String((byte[]) bytes, UTF_8);
    }

    private static Object serialize(Object value) {
        try {
            return Serializer.write(new Object[] {value});
        } catch (IOException cause) {
            throw new IllegalArgumentException("cannot serialize an object: " + cause, cause);
        }
    }

    private static Object deserialize(Object bytes) {
        try {
            return Serializer.read((byte[]) bytes)[0];
        } catch (IOException | ClassNotFoundException cause) {
            throw new IllegalArgumentException("cannot deserialize an object: " + cause, cause);
        }
    }
}
