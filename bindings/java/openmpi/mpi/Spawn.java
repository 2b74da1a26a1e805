package mpi;

import static dunlin.internal.Abi.*;

import dunlin.internal.Communicator;
import dunlin.internal.Errors;
import java.util.Arrays;

/**
 * The programs that a spawn starts.
 *
 * @param commands one for each program
 * @param arguments null, or the arguments of each
 * @param counts the number of processes of each
 * @param infos null, or the hints for each
 */
record Spawn(String[] commands, String[][] arguments, int[] counts, Info[] infos) {
    static final Spawn NONE = new Spawn(new String[0], null, new int[0], null);

    /** Only the root knows how many error codes MPI would write, so they come from the result instead. */
    Intercomm start(Communicator parents, int root, int[] errorCodes) throws MPIException {
        Errors.requireLength("counts of processes", counts, commands.length);
        Intercomm children = Intercomm.from(f -> {
            long[] lists = new long[commands.length];
            long[] hints = new long[commands.length];
            for (int i = 0; i < commands.length; i++) {
                lists[i] = f.texts(arguments == null ? null : arguments[i]);
                hints[i] = Info.handle(infos == null ? null : infos[i]);
            }
            return MPI_Comm_spawn_multiple(commands.length, f.texts(commands), f.in(lists), f.in(counts),
                                           f.in(hints), root, parents.handle, f.result, MPI_ERRCODES_IGNORE);
        });
        if (errorCodes != null) {
            Arrays.fill(errorCodes, 0, Math.min(errorCodes.length, children.getRemoteSize()), MPI_SUCCESS);
        }
        return children;
    }
}
