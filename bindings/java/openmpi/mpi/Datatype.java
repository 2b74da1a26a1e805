package mpi;

import static dunlin.internal.Abi.*;

import dunlin.internal.Blocks;
import dunlin.internal.Calls;
import dunlin.internal.Data;
import dunlin.internal.Element;
import dunlin.internal.Errors;
import dunlin.internal.Type;
import java.util.Arrays;

/**
 * The layout of the items in a buffer.
 *
 * <p>Sizes, bounds and extents are reported in elements of the basic type that the datatype is built from,
 * which is the byte for structures and pairs. The arguments that C gives in bytes are in bytes here too.
 */
public final class Datatype implements Freeable, Cloneable {
    final Element element;
    private final Attributes attributes = new Attributes();
    private Type type;

    Datatype(Type type, Element element) {
        this.type = type;
        this.element = element;
    }

    static Type core(Datatype datatype) {
        return datatype == null ? Type.NULL : datatype.type;
    }

    static Type[] cores(Datatype[] datatypes) {
        return Arrays.stream(datatypes).map(Datatype::core).toArray(Type[] ::new);
    }

    static Data data(Object buffer, int count, Datatype datatype) {
        return new Data(buffer, 0, count, core(datatype));
    }

    static Blocks blocks(Object buffer, int[] counts, int[] displacements, Datatype datatype) {
        return new Blocks(data(buffer, 0, datatype), counts, displacements);
    }

    /** The MPI_Datatype of the standard ABI, for native code. It is committed. */
    public long nativeHandle() {
        return type.handle;
    }

    public int getLb() throws MPIException {
        return elements(type.bounds.lower());
    }

    public int getExtent() throws MPIException {
        return elements(type.bounds.extent());
    }

    public int getTrueLb() throws MPIException {
        return elements(type.trueBounds.lower());
    }

    public int getTrueExtent() throws MPIException {
        return elements(type.trueBounds.extent());
    }

    public int getSize() throws MPIException {
        return elements(type.size);
    }

    private int elements(long bytes) throws MPIException {
        requireValid();
        return Errors.toInt(bytes / element.size);
    }

    private void requireValid() throws MPIException {
        if (isNull()) {
            throw Errors.of(MPI_ERR_TYPE, "the datatype is null or has been freed");
        }
    }

    /** Has nothing left to do: a datatype is committed when it is made. */
    public void commit() throws MPIException {
        requireValid();
    }

    /** Operations that are under way with this datatype are not disturbed. */
    @Override
    public void free() throws MPIException {
        type.free();
        type = Type.NULL;
    }

    public boolean isNull() {
        return type == Type.NULL;
    }

    /** Like {@link #dup}, but an error is unchecked. */
    @Override
    public Datatype clone() {
        return Unchecked.get(this::dup);
    }

    /** A copy, with the attributes. */
    public Datatype dup() throws MPIException {
        Datatype copy = derived(type.duplicate());
        attributes.copyTo(copy.attributes);
        return copy;
    }

    private Datatype derived(Type layout) {
        return new Datatype(layout, element);
    }

    public static Datatype createContiguous(int count, Datatype oldType) throws MPIException {
        return oldType.derived(oldType.type.contiguous(count));
    }

    /** Evenly spaced blocks, with the stride in extents of the old type. */
    public static Datatype createVector(int count, int blockLength, int stride, Datatype oldType)
        throws MPIException {
        return oldType.derived(oldType.type.vector(count, blockLength, stride, oldType.type.bounds.extent()));
    }

    /** Evenly spaced blocks, with the stride in bytes. */
    public static Datatype createHVector(int count, int blockLength, int stride, Datatype oldType)
        throws MPIException {
        return oldType.derived(oldType.type.vector(count, blockLength, stride, 1));
    }

    /** Blocks at displacements in extents of the old type. */
    public static Datatype createIndexed(int[] blockLengths, int[] displacements, Datatype oldType)
        throws MPIException {
        return oldType.derived(
            oldType.type.indexed(blockLengths, displacements, oldType.type.bounds.extent()));
    }

    /** Blocks at displacements in bytes. */
    public static Datatype createHIndexed(int[] blockLengths, int[] displacements, Datatype oldType)
        throws MPIException {
        return oldType.derived(oldType.type.indexed(blockLengths, displacements, 1));
    }

    /** Blocks of several types at displacements in bytes. {@link Struct} also gives access to the fields. */
    public static Datatype createStruct(int[] blockLengths, int[] displacements, Datatype[] types)
        throws MPIException {
        return new Datatype(Type.struct(blockLengths, displacements, 1, cores(types)), Element.BYTE);
    }

    /** The same items with another lower bound and extent, in bytes. */
    public static Datatype createResized(Datatype oldType, int lb, int extent) throws MPIException {
        return oldType.derived(oldType.type.resized(lb, extent));
    }

    public void setName(String name) throws MPIException {
        Calls.run(f -> MPI_Type_set_name(type.handle, f.text(name)));
    }

    public String getName() throws MPIException {
        return Calls.text((f, name) -> MPI_Type_get_name(type.handle, name, f.result));
    }

    public static int createKeyval() throws MPIException {
        return Attributes.createKey();
    }

    public static void freeKeyval(int keyval) throws MPIException {
        Attributes.freeKey(keyval);
    }

    public void setAttr(int keyval, Object value) throws MPIException {
        attributes.set(keyval, value);
    }

    /** Returns null if the attribute is not set. */
    public Object getAttr(int keyval) throws MPIException {
        return attributes.get(keyval);
    }

    public void deleteAttr(int keyval) throws MPIException {
        attributes.delete(keyval);
    }
}
