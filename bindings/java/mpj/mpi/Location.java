package mpi;

import java.lang.reflect.Array;

/** MAXLOC and MINLOC. This API's pairs have an index of the value's own type, which MPI's do not. */
final class Location extends User_function {
    private final int sign;

    Location(boolean greatest) {
        sign = greatest ? 1 : -1;
    }

    @Override
    public void Call(Object in, int inOffset, Object inOut, int inOutOffset, int count, Datatype datatype) {
        for (int i = 0; i < 2 * count; i += 2) {
            int order = sign * compare(in, inOffset + i, inOut, inOutOffset + i);
            if (order > 0 || (order == 0 && compare(in, inOffset + i + 1, inOut, inOutOffset + i + 1) < 0)) {
                System.arraycopy(in, inOffset + i, inOut, inOutOffset + i, 2);
            }
        }
    }

    private static int compare(Object left, int i, Object right, int j) {
        if (left instanceof long[] longs) {
            return Long.compare(longs[i], Array.getLong(right, j));
        }
        return (int) Math.signum(Array.getDouble(left, i) - Array.getDouble(right, j));
    }
}
