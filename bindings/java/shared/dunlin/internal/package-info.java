/**
 * What both Java APIs share. It is not for applications, and may change in any release.
 *
 * <p>An API's method describes its buffers as {@link Data} and asks {@link Messages} or {@link Collectives}
 * for a {@link Call}. {@link Calls} makes that call in a {@link Frame}, which checks the buffers and lends
 * them native addresses. {@link Abi} is generated from mpi.h. The package is compiled once with each API,
 * against that API's {@code mpi.MPIException}.
 */
package dunlin.internal;
