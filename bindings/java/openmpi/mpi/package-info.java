/**
 * MPI for Java, with the API of Open MPI 5.0. Start at {@link mpi.MPI} and {@link mpi.Comm}.
 *
 * <p>A method means what the MPI function of its name means. A buffer is an array of primitives or a
 * {@link java.nio.Buffer}, from element 0 whatever its position; {@code MPI.slice} gives one that starts
 * later. Direct buffers are used without a copy. Every error is an {@link mpi.MPIException}.
 */
package mpi;
