package mpi;

/** An object that holds resources in MPI until it is freed. The garbage collector does not do that. */
public interface Freeable {
    void free() throws MPIException;
}
