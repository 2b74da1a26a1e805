package mpi;

import static dunlin.internal.Abi.*;

import dunlin.internal.Groups;

/** An ordered set of processes. */
public final class Group implements Freeable {
    long handle;

    Group(long handle) {
        this.handle = handle;
    }

    public int getSize() throws MPIException {
        return Groups.size(handle);
    }

    /** This process's rank, or {@link MPI#UNDEFINED} if it is not a member. */
    public int getRank() throws MPIException {
        return Groups.rank(handle);
    }

    @Override
    public void free() throws MPIException {
        handle = Groups.free(handle);
    }

    public boolean isNull() {
        return handle == MPI_GROUP_NULL;
    }

    public static int[] translateRanks(Group group1, int[] ranks1, Group group2) throws MPIException {
        return Groups.translate(group1.handle, ranks1, group2.handle);
    }

    /** Returns {@link MPI#IDENT}, {@link MPI#SIMILAR} or {@link MPI#UNEQUAL}. */
    public static int compare(Group group1, Group group2) throws MPIException {
        return Groups.compare(group1.handle, group2.handle);
    }

    public static Group union(Group group1, Group group2) throws MPIException {
        return new Group(Groups.union(group1.handle, group2.handle));
    }

    public static Group intersection(Group group1, Group group2) throws MPIException {
        return new Group(Groups.intersection(group1.handle, group2.handle));
    }

    public static Group difference(Group group1, Group group2) throws MPIException {
        return new Group(Groups.difference(group1.handle, group2.handle));
    }

    public Group incl(int[] ranks) throws MPIException {
        return new Group(Groups.include(handle, ranks));
    }

    public Group excl(int[] ranks) throws MPIException {
        return new Group(Groups.exclude(handle, ranks));
    }

    /** Each range is a first rank, a last rank and a stride. */
    public Group rangeIncl(int[][] ranges) throws MPIException {
        return new Group(Groups.include(handle, ranges));
    }

    public Group rangeExcl(int[][] ranges) throws MPIException {
        return new Group(Groups.exclude(handle, ranges));
    }
}
