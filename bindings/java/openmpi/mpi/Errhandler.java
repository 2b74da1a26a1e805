package mpi;

import static dunlin.internal.Abi.*;

import dunlin.internal.Call;
import dunlin.internal.Calls;

/** What MPI does about an error: {@link MPI#ERRORS_RETURN} throws it, and is the default. */
public final class Errhandler {
    final long handle;

    Errhandler(long handle) {
        this.handle = handle;
    }

    /** Makes a call that returns a handler. */
    static Errhandler from(Call query) throws MPIException {
        long handle = Calls.wide(query);
        if (handle == MPI_ERRORS_RETURN) {
            return MPI.ERRORS_RETURN;
        }
        return handle == MPI_ERRORS_ARE_FATAL ? MPI.ERRORS_ARE_FATAL : new Errhandler(handle);
    }
}
