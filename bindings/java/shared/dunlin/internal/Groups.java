package dunlin.internal;

import static dunlin.internal.Abi.*;

import mpi.MPIException;

/** The calls on the handles of groups. */
public final class Groups {
    private Groups() {}

    public static int size(long group) throws MPIException {
        return Calls.integer(f -> MPI_Group_size(group, f.result));
    }

    public static int rank(long group) throws MPIException {
        return Calls.integer(f -> MPI_Group_rank(group, f.result));
    }

    public static int[] translate(long from, int[] ranks, long to) throws MPIException {
        int[] translated = new int[ranks.length];
        Calls.run(f -> MPI_Group_translate_ranks(from, ranks.length, f.in(ranks), to, f.inOut(translated)));
        return translated;
    }

    public static int compare(long first, long second) throws MPIException {
        return Calls.integer(f -> MPI_Group_compare(first, second, f.result));
    }

    public static long union(long first, long second) throws MPIException {
        return Calls.wide(f -> MPI_Group_union(first, second, f.result));
    }

    public static long intersection(long first, long second) throws MPIException {
        return Calls.wide(f -> MPI_Group_intersection(first, second, f.result));
    }

    public static long difference(long first, long second) throws MPIException {
        return Calls.wide(f -> MPI_Group_difference(first, second, f.result));
    }

    public static long include(long group, int[] ranks) throws MPIException {
        return Calls.wide(f -> MPI_Group_incl(group, ranks.length, f.in(ranks), f.result));
    }

    public static long exclude(long group, int[] ranks) throws MPIException {
        return Calls.wide(f -> MPI_Group_excl(group, ranks.length, f.in(ranks), f.result));
    }

    public static long include(long group, int[][] ranges) throws MPIException {
        return Calls.wide(f -> MPI_Group_range_incl(group, ranges.length, f.in(flatten(ranges)), f.result));
    }

    public static long exclude(long group, int[][] ranges) throws MPIException {
        return Calls.wide(f -> MPI_Group_range_excl(group, ranges.length, f.in(flatten(ranges)), f.result));
    }

    /** Returns the null handle. */
    public static long free(long group) throws MPIException {
        return Calls.wide(f -> MPI_Group_free(f.result(group)));
    }

    private static int[] flatten(int[][] ranges) throws MPIException {
        int[] triplets = new int[3 * ranges.length];
        for (int i = 0; i < ranges.length; i++) {
            Errors.requireLength("numbers in a range", ranges[i], 3);
            System.arraycopy(ranges[i], 0, triplets, 3 * i, 3);
        }
        return triplets;
    }
}
