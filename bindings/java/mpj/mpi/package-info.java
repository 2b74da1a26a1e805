/**
 * MPI for Java, with the mpiJava 1.2 API as MPJ Express has it. Start at {@link mpi.MPI} and {@link
 * mpi.Intracomm}.
 *
 * <p>A method means what the MPI function of its name means. A buffer is an array and an offset into it. With
 * {@link mpi.MPI#OBJECT} the array holds serializable objects. Every error is an {@link mpi.MPIException}.
 */
package mpi;
