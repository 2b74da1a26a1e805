package dunlin.call;

import java.lang.ref.Cleaner;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The elements of a {@link DistributedArray} that one rank has, and their sequence in its memory. It never
 * changes. An exchange is planned once for equal parts, and comparing them costs nothing if they are the same
 * object.
 */
public final class Part {
    private static final Cleaner CLEANER = Cleaner.create();

    /** Which index runs fastest. */
    public enum Order {
        /** The last, as in C. */
        ROW_MAJOR,
        /** The first, as in Fortran. */
        COLUMN_MAJOR
    }

    /** A dunlin_part, which lasts as long as this object. */
    final long handle;
    private final Order order;
    private final long count;
    private final List<Axis> axes;
    /** Null unless it is a list. */
    private final long[] indices;

    /** Takes over a reference to the native part. */
    Part(long handle) {
        this.handle = handle;
        CLEANER.register(this, () -> Native.freePart(handle));
        long[] fields = Native.partFields(handle);
        order = Order.values()[(int) fields[0]];
        count = fields[1];
        indices = Native.partIndices(handle);
        axes =
            Stream.iterate(2, at -> at < fields.length, at -> at + 5)
                .map(at
                     -> new Axis(fields[at], fields[at + 1], fields[at + 2], fields[at + 3], fields[at + 4]))
                .toList();
    }

    /** A box, a block-cyclic part, or a mixture: all elements whose indices lie on these axes, row by row. */
    public static Part of(Axis... axes) {
        return of(Order.ROW_MAJOR, axes);
    }

    /** The same, in either order. */
    public static Part of(Order order, Axis... axes) {
        long[] fields =
            Stream.of(axes)
                .flatMapToLong(a -> LongStream.of(a.total(), a.first(), a.count(), a.block(), a.stride()))
                .toArray();
        long[] made = new long[1];
        return made(Native.newPart(axes.length, fields, order.ordinal(), made), made);
    }

    /** These elements, in this sequence. The index of (i, j) is {@code i * shape[1] + j}. */
    public static Part listed(long[] shape, long[] indices) {
        return listed(Order.ROW_MAJOR, shape, indices);
    }

    /** The same, with indices that count through the whole array in either order. */
    public static Part listed(Order order, long[] shape, long[] indices) {
        long[] made = new long[1];
        return made(Native.newList(Objects.requireNonNull(shape), order.ordinal(),
                                   Objects.requireNonNull(indices), made),
                    made);
    }

    private static Part made(long failure, long[] handle) {
        if (failure != 0) {
            throw new IllegalArgumentException(CallException.from(failure).failures().get(0).message());
        }
        return new Part(handle[0]);
    }

    /** The whole array's length along each axis. */
    public long[] shape() {
        return axes.stream().mapToLong(Axis::total).toArray();
    }

    /** The number of elements in this part. */
    public long count() {
        return count;
    }

    public Order order() {
        return order;
    }

    /** Whether it is a list of indices, which has no {@link #axis}. */
    public boolean isListed() {
        return indices != null;
    }

    /** The part's indices along one axis, from 0. */
    public Axis axis(int dimension) {
        if (isListed()) {
            throw new IllegalStateException("a list of indices has no axes");
        }
        return axes.get(dimension);
    }

    /** Where the part's element {@code local} lies in the whole array: its index along each axis. */
    public long[] position(long local) {
        Objects.checkIndex(local, count);
        long rest = isListed() ? indices[(int) local] : local;
        long[] position = new long[axes.size()];
        for (int step = 0; step < position.length; step++) {
            int dimension = order == Order.ROW_MAJOR ? position.length - 1 - step : step;
            Axis axis = axes.get(dimension);
            long length = isListed() ? axis.total() : axis.count();
            position[dimension] = isListed() ? rest % length : axis.global(rest % length);
            rest /= length;
        }
        return position;
    }

    /** The lengths of what lies in memory: one for each axis, or only one for a list. */
    long[] extents() {
        return isListed() ? new long[] {count} : axes.stream().mapToLong(Axis::count).toArray();
    }

    /** The number of elements in the whole array. */
    long total() {
        return Arrays.stream(shape()).reduce(1, (product, length) -> product * length);
    }

    /** The row-major index of the first element. */
    long first() {
        long[] position = isListed() && count > 0 ? position(0) : null;
        long first = 0;
        for (int dimension = 0; dimension < axes.size(); dimension++) {
            Axis axis = axes.get(dimension);
            first = first * axis.total() + (position != null ? position[dimension] : axis.first());
        }
        return first;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Part part && order == part.order && axes.equals(part.axes)
            && Arrays.equals(indices, part.indices);
    }

    @Override
    public int hashCode() {
        return Objects.hash(order, axes, count);
    }

    @Override
    public String toString() {
        return "Part[" + order + ", " + (isListed() ? count + " listed of " + Arrays.toString(shape()) : axes)
            + "]";
    }
}
