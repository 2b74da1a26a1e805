package dunlin.call;

import java.util.Objects;

/**
 * The indices that a {@link Part} has along one axis of its array.
 *
 * @param total the whole array's length along this axis
 * @param first the first of the indices, which start at 0
 * @param count how many there are
 * @param block how many follow each other, or 0 if all do
 * @param stride how far apart the blocks start
 */
public record Axis(long total, long first, long count, long block, long stride) {
    /** All indices. */
    public static Axis whole(long total) {
        return range(total, 0, total);
    }

    /** Indices that follow each other. */
    public static Axis range(long total, long first, long count) {
        return new Axis(total, first, count, 0, 0);
    }

    /** One of {@code ranks} even blocks, of which the first {@code total % ranks} are one longer. */
    public static Axis even(long total, int rank, int ranks) {
        requireRank(rank, ranks);
        long first = DistributedArray.blockStart(total, rank, ranks);
        return range(total, first, DistributedArray.blockStart(total, rank + 1, ranks) - first);
    }

    /** What a rank gets when blocks of this length are dealt to {@code ranks} ranks in turn. */
    public static Axis cyclic(long total, long block, int rank, int ranks) {
        requireRank(rank, ranks);
        if (block < 1) {
            throw new IllegalArgumentException("a block cannot have " + block + " indices");
        }
        long stride = Math.multiplyExact(block, ranks);
        long first = Math.min(rank * block, total);
        long rest = total - first;
        return new Axis(total, first, rest / stride * block + Math.min(rest % stride, block), block, stride);
    }

    /** The index in the whole array of the part's index {@code local}. */
    public long global(long local) {
        Objects.checkIndex(local, count);
        return first + (block == 0 ? local : local / block * stride + local % block);
    }

    private static void requireRank(int rank, int ranks) {
        if (rank < 0 || rank >= ranks) {
            throw new IllegalArgumentException("there is no rank " + rank + " among " + ranks);
        }
    }
}
