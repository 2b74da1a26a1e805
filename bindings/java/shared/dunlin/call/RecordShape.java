package dunlin.call;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.stream.Stream;

/** A record. A fixed one has the padding of a C struct, and any other has none. */
final class RecordShape extends Shape {
    private final RecordType type;
    private final Shape[] fields;
    /** In a fixed record, where each field begins. */
    private final int[] offsets;

    private RecordShape(String schema, RecordType type, Shape[] fields, int[] offsets, int size,
                        int alignment) {
        super(schema, offsets != null, size, alignment);
        this.type = type;
        this.fields = fields;
        this.offsets = offsets;
    }

    static RecordShape of(String schema, RecordType type, Shape[] fields) {
        boolean isFixed = Stream.of(fields).allMatch(field -> field.isFixed);
        int[] offsets = new int[fields.length];
        int end = 0;
        int alignment = 1;
        for (int i = 0; i < fields.length; i++) {
            int own = isFixed ? fields[i].alignment : 1;
            offsets[i] = roundUp(end, own);
            end = Math.addExact(offsets[i], fields[i].size);
            alignment = Math.max(alignment, own);
        }
        return new RecordShape(schema, type, fields, isFixed ? offsets : null, roundUp(end, alignment),
                               alignment);
    }

    private static int roundUp(int size, int alignment) {
        return Math.addExact(size, alignment - 1) & -alignment;
    }

    @Override
    void write(Packet packet, Object value) {
        required(value);
        long start = packet.size();
        for (int i = 0; i < fields.length; i++) {
            fields[i].write(packet, type.get(value, i));
            if (isFixed) {
                packet.padTo(start + endOf(i));
            }
        }
    }

    @Override
    Object read(ByteBuffer bytes) {
        if (bytes.remaining() < size) {
            throw new BufferUnderflowException();
        }
        int start = bytes.position();
        Object[] values = new Object[fields.length];
        for (int i = 0; i < fields.length; i++) {
            values[i] = fields[i].read(bytes);
            if (isFixed) {
                bytes.position(start + endOf(i));
            }
        }
        return type.make(values);
    }

    /** Where a field ends, with the padding after it. */
    private int endOf(int field) {
        return field + 1 < fields.length ? offsets[field + 1] : size;
    }
}
