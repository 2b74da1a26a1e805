package mpi;

/** What MPI does about an error: {@link MPI#ERRORS_RETURN} throws it, and is the default. */
public final class Errhandler {
    final long handle;

    Errhandler(long handle) {
        this.handle = handle;
    }
}
