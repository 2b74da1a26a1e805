package dunlin.call;

import java.lang.reflect.Array;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** An array or a List: a schema's {@code T[]}, or with a {@link Length} its {@code T[3]}. */
final class ListShape extends Shape {
    static final int ANY_LENGTH = 0;

    final Shape item;
    /** Of the array's elements, or null for a List. */
    private final Class<?> component;
    private final int length;

    ListShape(Shape item, Class<?> component, int length) {
        super(item.schema + (length == ANY_LENGTH ? "[]" : "[" + length + "]"),
              length != ANY_LENGTH && item.isFixed,
              length == ANY_LENGTH ? Long.BYTES : Math.multiplyExact(length, item.size), item.alignment);
        this.item = item;
        this.component = component;
        this.length = length;
    }

    boolean holdsPrimitives() {
        return component != null && component.isPrimitive();
    }

    @Override
    void write(Packet packet, Object value) {
        if (value == null && length == ANY_LENGTH) {
            packet.add(NULL);
            return;
        }
        Object array = asArray(value);
        if (length == ANY_LENGTH) {
            packet.add(Array.getLength(array));
        } else if (Array.getLength(array) != length) {
            throw new IllegalArgumentException("a value of " + schema + " has " + Array.getLength(array)
                                               + " items");
        }
        writeItems(packet, array);
    }

    @Override
    Object read(ByteBuffer bytes) {
        int count = length == ANY_LENGTH ? readLength(bytes, item.size) : length;
        return count == NULL ? null : readItems(bytes, count);
    }

    private Object asArray(Object value) {
        return required(value) instanceof List<?> list ? list.toArray() : value;
    }

    /** Adds the items without their number, and gives that. */
    int writeItems(Packet packet, Object value) {
        Object array = asArray(value);
        int count = Array.getLength(array);
        if (holdsPrimitives()) {
            ((Numeric) item).element.copyAll(array, packet.room((long) count * item.size), false);
        } else {
            for (Object each : (Object[]) array) {
                item.write(packet, each);
            }
        }
        return count;
    }

    Object readItems(ByteBuffer bytes, int count) {
        if (count > bytes.remaining() / item.size) {
            throw new BufferUnderflowException();
        }
        Object array = Array.newInstance(component == null ? Object.class : component, count);
        if (holdsPrimitives()) {
            ((Numeric) item).element.copyAll(array, bytes, true);
        } else {
            Arrays.setAll((Object[]) array, i -> item.read(bytes));
        }
        return component == null ? new ArrayList<>(Arrays.asList((Object[]) array)) : array;
    }
}
