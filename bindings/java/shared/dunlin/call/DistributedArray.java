package dunlin.call;

import java.util.Arrays;
import java.util.Objects;

/**
 * One rank's elements of an array that is spread over a group. The senders' parts hold each element once.
 *
 * @param <A> an array of a primitive type, such as {@code double[]}; a direct buffer, such as a {@code
 *     DoubleBuffer}; or an array of records without strings or lists
 */
public final class DistributedArray<A> {
    private final A block;
    /** Null for a range in one dimension, which the next two give. */
    private final Part part;
    private final long first;
    private final long total;
    final int offset;
    /** Null if the elements lie side by side. */
    final long[] steps;

    private DistributedArray(A block, Part part, long first, long total, int offset, long[] steps) {
        this.block = block;
        this.part = part;
        this.first = first;
        this.total = total;
        this.offset = offset;
        this.steps = steps;
    }

    /**
     * A range of an array of one dimension.
     *
     * @param block this rank's elements
     * @param first the index of the first of them in the whole array
     * @param total the length of the whole array
     */
    public DistributedArray(A block, long first, long total) {
        this(block, null, first, total, 0, null);
    }

    /**
     * A part of an array of any number of dimensions.
     *
     * @param block the part's elements, in its sequence
     */
    public DistributedArray(A block, Part part) {
        this(block, Objects.requireNonNull(part), 0, 0, 0, null);
    }

    /**
     * A part to be sent from within a larger block, such as the interior of a tile with a halo.
     *
     * @param offset the index in the block of the part's first element
     * @param steps for each axis, how many elements further the next one along it lies. A list has one step
     */
    public static <A> DistributedArray<A> strided(A block, Part part, int offset, long... steps) {
        return new DistributedArray<>(block, part, 0, 0, part.count() == 0 ? 0 : offset, steps.clone());
    }

    /** Where the even block of a rank starts. It ends where that of the next rank starts. */
    public static long blockStart(long total, int rank, int ranks) {
        return total / ranks * rank + Math.min(rank, total % ranks);
    }

    /** This rank's elements. */
    public A block() {
        return block;
    }

    /** The shape of the whole array, and where in it this rank's elements lie. */
    public Part part() {
        return part != null ? part : Part.of(Axis.range(total, first, Buffers.lengthOf(block)));
    }

    /** The row-major index in the whole array of this rank's first element. */
    public long first() {
        return part != null ? part.first() : first;
    }

    /** The number of elements in the whole array. */
    public long total() {
        return part != null ? part.total() : total;
    }

    boolean isRange() {
        return part == null;
    }

    /** Checks that the block has every element that a send will read. */
    void requireElements() {
        int length = Buffers.lengthOf(Objects.requireNonNull(block, "the block is null"));
        if (steps != null) {
            requireStepsWithin(length);
        } else if (part != null && length != part.count()) {
            throw new IllegalArgumentException("the block has " + length + " elements, but its part has "
                                               + part.count());
        }
    }

    private void requireStepsWithin(int length) {
        long[] extents = part.extents();
        if (steps.length != extents.length) {
            throw new IllegalArgumentException("there are " + steps.length + " steps, but the part needs "
                                               + extents.length);
        }
        long lowest = offset;
        long highest = offset;
        for (int i = 0; i < steps.length; i++) {
            long reach = Math.multiplyExact(steps[i], extents[i] - 1);
            lowest = Math.addExact(lowest, Math.min(reach, 0));
            highest = Math.addExact(highest, Math.max(reach, 0));
        }
        if (part.count() > 0 && (lowest < 0 || highest >= length)) {
            throw new IllegalArgumentException("the steps cover elements " + lowest + " to " + highest
                                               + ", but the block has " + length);
        }
    }

    /** As for a record, the blocks must be the same object. */
    @Override
    public boolean equals(Object other) {
        return other instanceof DistributedArray<?> array && block == array.block && offset == array.offset
            && Arrays.equals(steps, array.steps) && part().equals(array.part());
    }

    @Override
    public int hashCode() {
        return System.identityHashCode(block);
    }

    @Override
    public String toString() {
        return "DistributedArray[" + (part != null ? part : "from " + first + " of " + total) + "]";
    }
}
