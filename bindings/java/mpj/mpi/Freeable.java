package mpi;

/** An object that holds resources in MPI until it is freed. */
public interface Freeable {
    void free();
}
