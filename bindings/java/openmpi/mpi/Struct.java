package mpi;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * The layout of a C structure in a buffer of bytes.
 *
 * <p>A subclass adds its fields, each right after the last unless {@link #setOffset} says otherwise. The
 * {@code add} methods return the field's offset, which the subclass's {@link Data} uses to get and put it.
 */
public abstract class Struct {
    private record Field(Datatype type, int length, int offset) {}

    private final List<Field> fields = new ArrayList<>();
    private int end;
    private Datatype type;

    public Struct() {}

    /** The distance from one structure to the next, in bytes. */
    public final int getExtent() throws MPIException {
        return getType().getExtent();
    }

    /** The datatype, which is ready for use. No field can be added afterwards. */
    public final synchronized Datatype getType() throws MPIException {
        if (type == null) {
            type = Datatype.createStruct(fields.stream().mapToInt(Field::length).toArray(),
                                         fields.stream().mapToInt(Field::offset).toArray(),
                                         fields.stream().map(Field::type).toArray(Datatype[] ::new));
        }
        return type;
    }

    protected abstract Data newData();

    public final <T extends Data> T getData(ByteBuffer buffer) throws MPIException {
        return view(buffer, 0);
    }

    /** A view of the structure with this index. */
    public final <T extends Data> T getData(ByteBuffer buffer, int index) throws MPIException {
        return view(buffer, index * getExtent());
    }

    public final <T extends Data> T getData(byte[] array) throws MPIException {
        return getData(ByteBuffer.wrap(array));
    }

    public final <T extends Data> T getData(byte[] array, int index) throws MPIException {
        return getData(ByteBuffer.wrap(array), index);
    }

    @SuppressWarnings("unchecked") // The caller names the class that its newData returns.
    private <T extends Data> T view(ByteBuffer buffer, int offset) {
        Data data = newData();
        data.bytes = MPI.slice(buffer, offset);
        return (T) data;
    }

    /** Says where the next field begins, in bytes. */
    public final Struct setOffset(int offset) {
        if (offset < end) {
            throw new IllegalArgumentException("the offset " + offset
                                               + " is before the end of the last field, " + end);
        }
        end = offset;
        return this;
    }

    public final int addByte() {
        return addByte(1);
    }

    public final int addByte(int length) {
        return add(MPI.BYTE, length);
    }

    public final int addChar() {
        return addChar(1);
    }

    public final int addChar(int length) {
        return add(MPI.CHAR, length);
    }

    public final int addShort() {
        return addShort(1);
    }

    public final int addShort(int length) {
        return add(MPI.SHORT, length);
    }

    public final int addInt() {
        return addInt(1);
    }

    public final int addInt(int length) {
        return add(MPI.INT, length);
    }

    public final int addLong() {
        return addLong(1);
    }

    public final int addLong(int length) {
        return add(MPI.LONG, length);
    }

    public final int addFloat() {
        return addFloat(1);
    }

    public final int addFloat(int length) {
        return add(MPI.FLOAT, length);
    }

    public final int addDouble() {
        return addDouble(1);
    }

    public final int addDouble(int length) {
        return add(MPI.DOUBLE, length);
    }

    public final int addStruct(Struct struct) throws MPIException {
        return addStruct(struct, 1);
    }

    public final int addStruct(Struct struct, int length) throws MPIException {
        return add(struct.getType(), length);
    }

    public final int addData(Datatype datatype) throws MPIException {
        return addData(datatype, 1);
    }

    public final int addData(Datatype datatype, int length) throws MPIException {
        return add(datatype, length);
    }

    private int add(Datatype datatype, int length) {
        if (type != null) {
            throw new IllegalStateException(
                "the structure's datatype has been made, so its fields are fixed");
        }
        int offset = end;
        fields.add(new Field(datatype, length, offset));
        end += length * bytesOf(datatype);
        return offset;
    }

    private static int bytesOf(Datatype datatype) {
        return Math.toIntExact(Datatype.core(datatype).bounds.extent());
    }

    /** A view of one structure in a buffer. An index selects an element of a field that is an array. */
    public abstract class Data {
        private ByteBuffer bytes;

        public Data() {}

        /** The buffer from this structure on. */
        public final ByteBuffer getBuffer() {
            return bytes;
        }

        protected final byte getByte(int field) {
            return getByte(field, 0);
        }

        protected final byte getByte(int field, int index) {
            return bytes.get(field + index);
        }

        protected final void putByte(int field, byte v) {
            putByte(field, 0, v);
        }

        protected final void putByte(int field, int index, byte v) {
            bytes.put(field + index, v);
        }

        protected final char getChar(int field) {
            return getChar(field, 0);
        }

        protected final char getChar(int field, int index) {
            return bytes.getChar(field + index * Character.BYTES);
        }

        protected final void putChar(int field, char v) {
            putChar(field, 0, v);
        }

        protected final void putChar(int field, int index, char v) {
            bytes.putChar(field + index * Character.BYTES, v);
        }

        protected final short getShort(int field) {
            return getShort(field, 0);
        }

        protected final short getShort(int field, int index) {
            return bytes.getShort(field + index * Short.BYTES);
        }

        protected final void putShort(int field, short v) {
            putShort(field, 0, v);
        }

        protected final void putShort(int field, int index, short v) {
            bytes.putShort(field + index * Short.BYTES, v);
        }

        protected final int getInt(int field) {
            return getInt(field, 0);
        }

        protected final int getInt(int field, int index) {
            return bytes.getInt(field + index * Integer.BYTES);
        }

        protected final void putInt(int field, int v) {
            putInt(field, 0, v);
        }

        protected final void putInt(int field, int index, int v) {
            bytes.putInt(field + index * Integer.BYTES, v);
        }

        protected final long getLong(int field) {
            return getLong(field, 0);
        }

        protected final long getLong(int field, int index) {
            return bytes.getLong(field + index * Long.BYTES);
        }

        protected final void putLong(int field, long v) {
            putLong(field, 0, v);
        }

        protected final void putLong(int field, int index, long v) {
            bytes.putLong(field + index * Long.BYTES, v);
        }

        protected final float getFloat(int field) {
            return getFloat(field, 0);
        }

        protected final float getFloat(int field, int index) {
            return bytes.getFloat(field + index * Float.BYTES);
        }

        protected final void putFloat(int field, float v) {
            putFloat(field, 0, v);
        }

        protected final void putFloat(int field, int index, float v) {
            bytes.putFloat(field + index * Float.BYTES, v);
        }

        protected final double getDouble(int field) {
            return getDouble(field, 0);
        }

        protected final double getDouble(int field, int index) {
            return bytes.getDouble(field + index * Double.BYTES);
        }

        protected final void putDouble(int field, double v) {
            putDouble(field, 0, v);
        }

        protected final void putDouble(int field, int index, double v) {
            bytes.putDouble(field + index * Double.BYTES, v);
        }

        protected final <S extends Struct, D extends Struct.Data> D getData(S struct, int field) {
            return getData(struct, field, 0);
        }

        protected final <S extends Struct, D extends Struct.Data> D getData(S struct, int field, int index) {
            Struct inner = struct;
            return inner.view(bytes, field + index * Unchecked.get(inner::getExtent));
        }

        protected final ByteBuffer getBuffer(Datatype datatype, int field) {
            return MPI.slice(bytes, field);
        }

        protected final ByteBuffer getBuffer(Datatype datatype, int field, int index) throws MPIException {
            return getBuffer(datatype, field + index * bytesOf(datatype));
        }
    }
}
