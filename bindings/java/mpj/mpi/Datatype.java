package mpi;

import static dunlin.internal.Abi.*;

import dunlin.internal.Element;
import dunlin.internal.Errors;
import dunlin.internal.Type;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The layout of the items in an array. All of a datatype's elements have one basic type, and every size,
 * stride and displacement counts those elements, never bytes.
 */
public final class Datatype implements Freeable {
    /** What an array must hold. The layout of objects is that of as many ints. */
    record Base(Element element, boolean objects) {
        static final Base OBJECTS = new Base(Element.INT, true);
        /** For a datatype without elements. */
        static final Base NONE = new Base(null, false);

        int unit() {
            return element == null ? 1 : element.size;
        }
    }

    /**
     * Which of the bounds come from {@link MPI#LB} and {@link MPI#UB}, and so outrank those of mere
     * elements.
     */
    record Markers(boolean lower, boolean upper) {
        static final Markers NONE = new Markers(false, false);
    }

    final Base base;
    private final Markers markers;
    Type type;

    Datatype(Type type, Base base, Markers markers) {
        this.type = type;
        this.base = base;
        this.markers = markers;
    }

    /** The MPI_Datatype of the standard ABI, for native code. It is committed. Objects have none. */
    public long nativeHandle() {
        return base.objects ? MPI_DATATYPE_NULL : type.handle;
    }

    public int Extent() {
        return elements(type.bounds.extent());
    }

    public int Size() {
        return elements(type.size);
    }

    public int Lb() {
        return elements(type.bounds.lower());
    }

    public int Ub() {
        return Lb() + Extent();
    }

    private int elements(long bytes) {
        return Errors.toInt(bytes / base.unit());
    }

    /** Has nothing left to do: a datatype is committed when it is made. */
    public void Commit() {}

    /** Operations that are under way with this datatype are not disturbed. */
    @Override
    public void free() {
        type.free();
        type = Type.NULL;
    }

    private Datatype derived(Type layout) {
        return new Datatype(layout, base, markers);
    }

    public static Datatype Contiguous(int count, Datatype oldtype) {
        return oldtype.derived(oldtype.type.contiguous(count));
    }

    /** Evenly spaced blocks, with the stride in extents of the old type. */
    public static Datatype Vector(int count, int blocklength, int stride, Datatype oldtype) {
        return oldtype.derived(oldtype.type.vector(count, blocklength, stride, oldtype.type.bounds.extent()));
    }

    /** Evenly spaced blocks, with the stride in elements. */
    public static Datatype Hvector(int count, int blocklength, int stride, Datatype oldtype) {
        return oldtype.derived(oldtype.type.vector(count, blocklength, stride, oldtype.base.unit()));
    }

    /** Blocks at displacements in extents of the old type. */
    public static Datatype Indexed(int[] blocklengths, int[] displacements, Datatype oldtype) {
        return oldtype.derived(
            oldtype.type.indexed(blocklengths, displacements, oldtype.type.bounds.extent()));
    }

    /** Blocks at displacements in elements. */
    public static Datatype Hindexed(int[] blocklengths, int[] displacements, Datatype oldtype) {
        return oldtype.derived(oldtype.type.indexed(blocklengths, displacements, oldtype.base.unit()));
    }

    /** Blocks of several datatypes with one basic type. {@link MPI#LB} and {@link MPI#UB} set the bounds. */
    public static Datatype Struct(int[] blocklengths, int[] displacements, Datatype[] types) {
        int count = blocklengths.length;
        Errors.requireLength("displacements", displacements, count);
        Errors.requireLength("datatypes", types, count);
        int[] used = IntStream.range(0, count).filter(i -> blocklengths[i] != 0).toArray();
        Base base = commonBase(Arrays.stream(used).mapToObj(i -> types[i].base).toList());
        Markers markers = new Markers(Arrays.stream(used).anyMatch(i -> types[i].markers.lower),
                                      Arrays.stream(used).anyMatch(i -> types[i].markers.upper));

        long lower = Arrays.stream(used)
                         .filter(i -> types[i].markers.lower == markers.lower)
                         .mapToLong(i
                                    -> displacements[i] + (long) types[i].Lb()
                                        + Math.min(0, types[i].reach(blocklengths[i])))
                         .min()
                         .orElse(0);
        long upper = Arrays.stream(used)
                         .filter(i -> types[i].markers.upper == markers.upper)
                         .mapToLong(i
                                    -> displacements[i] + (long) types[i].Ub()
                                        + Math.max(0, types[i].reach(blocklengths[i])))
                         .max()
                         .orElse(0);

        int[] lengths =
            IntStream.range(0, count).map(i -> types[i].type.size == 0 ? 0 : blocklengths[i]).toArray();
        Type[] layouts = Arrays.stream(types).map(part -> part.type).toArray(Type[] ::new);
        Type elements = Type.struct(lengths, displacements, base.unit(), layouts);
        try {
            return new Datatype(elements.resized(lower * base.unit(), (upper - lower) * base.unit()), base,
                                markers);
        } finally {
            elements.release();
        }
    }

    /** The elements from the first item of a block to its last. */
    private long reach(int items) {
        return (items - 1L) * Extent();
    }

    private static Base commonBase(List<Base> bases) {
        List<Base> distinct = bases.stream().filter(base -> base != Base.NONE).distinct().toList();
        if (distinct.size() > 1) {
            throw Errors.of(MPI_ERR_TYPE, "the parts of a Struct must have one basic type");
        }
        return distinct.isEmpty() ? Base.NONE : distinct.get(0);
    }
}
