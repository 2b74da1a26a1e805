package dunlin.call;

/**
 * One rank's block of an array that is spread over a group in rank order.
 *
 * @param <A> an array of a primitive type, such as {@code double[]}
 * @param block this rank's elements. A sender's block may have any length; the receivers get even ones
 * @param first the index of the block's first element in the whole array
 * @param total the length of the whole array
 */
public record DistributedArray<A>(A block, long first, long total) {
    /** Where the even block of a rank starts. It ends where that of the next rank starts. */
    public static long blockStart(long total, int rank, int ranks) {
        return total / ranks * rank + Math.min(rank, total % ranks);
    }
}
