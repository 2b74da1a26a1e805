package mpi;

import dunlin.internal.Groups;
import java.util.Arrays;

/** An ordered set of processes. */
public class Group implements Freeable {
    long handle;

    Group(long handle) {
        this.handle = handle;
    }

    public int Size() {
        return Groups.size(handle);
    }

    /** This process's rank, or {@link MPI#UNDEFINED} if it is not a member. */
    public int Rank() {
        return MPI.orUndefined(Groups.rank(handle));
    }

    @Override
    public void free() {
        handle = Groups.free(handle);
    }

    public static int[] Translate_ranks(Group group1, int[] ranks1, Group group2) {
        return Arrays.stream(Groups.translate(group1.handle, ranks1, group2.handle))
            .map(MPI::orUndefined)
            .toArray();
    }

    /** Returns {@link MPI#IDENT}, {@link MPI#SIMILAR} or {@link MPI#UNEQUAL}. */
    public static int Compare(Group group1, Group group2) {
        return MPI.comparison(Groups.compare(group1.handle, group2.handle));
    }

    public static Group Union(Group group1, Group group2) {
        return new Group(Groups.union(group1.handle, group2.handle));
    }

    public static Group Intersection(Group group1, Group group2) {
        return new Group(Groups.intersection(group1.handle, group2.handle));
    }

    public static Group Difference(Group group1, Group group2) {
        return new Group(Groups.difference(group1.handle, group2.handle));
    }

    public Group Incl(int[] ranks) {
        return new Group(Groups.include(handle, ranks));
    }

    public Group Excl(int[] ranks) {
        return new Group(Groups.exclude(handle, ranks));
    }

    /** Each range is a first rank, a last rank and a stride. */
    public Group Range_incl(int[][] ranges) {
        return new Group(Groups.include(handle, ranges));
    }

    public Group Range_excl(int[][] ranges) {
        return new Group(Groups.exclude(handle, ranges));
    }
}
