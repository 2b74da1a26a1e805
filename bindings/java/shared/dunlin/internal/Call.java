package dunlin.internal;

import mpi.MPIException;

/** An MPI call that is ready to be made, by a method of {@link Calls}. */
@FunctionalInterface
public interface Call {
    /** Places the arguments in the frame, calls MPI and returns its error code. */
    int make(Frame frame) throws MPIException;
}
