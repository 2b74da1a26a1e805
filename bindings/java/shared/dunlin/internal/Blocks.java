package dunlin.internal;

import java.util.Arrays;
import mpi.MPIException;

/**
 * A buffer with a count and a displacement for each rank, not yet checked.
 *
 * @param whole the buffer, its origin and its datatype
 * @param counts the number of items in each block
 * @param displacements where each block begins, in extents of the datatype
 */
public record Blocks(Data whole, int[] counts, int[] displacements) {
    public static final Blocks NONE = new Blocks(Data.NONE, new int[0], new int[0]);

    /** A copy of the first blocks, which no other thread can change between the check and the call. */
    public Blocks first(int ranks) throws MPIException {
        Errors.requireLength("counts", counts, ranks);
        Errors.requireLength("displacements", displacements, ranks);
        return new Blocks(whole, Arrays.copyOf(counts, ranks), Arrays.copyOf(displacements, ranks));
    }

    long bytes() {
        long items = 0;
        for (int count : counts) {
            items += count;
        }
        return Type.scale(items, whole.type().size);
    }

    Data[] pieces() {
        Data[] pieces = new Data[counts.length];
        Arrays.setAll(
            pieces, i -> piece(i, Type.scale(displacements[i], whole.type().bounds.extent()), whole.type()));
        return pieces;
    }

    /** The pieces when each has a datatype of its own, and so a displacement in bytes. */
    Data[] pieces(Type[] types) {
        Data[] pieces = new Data[counts.length];
        Arrays.setAll(pieces, i -> piece(i, displacements[i], types[i]));
        return pieces;
    }

    private Data piece(int rank, long displacement, Type type) {
        return new Data(whole.buffer(), whole.offset(), displacement, counts[rank], type);
    }
}
