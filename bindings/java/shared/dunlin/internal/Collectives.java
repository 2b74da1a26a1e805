package dunlin.internal;

import static dunlin.internal.Abi.*;
import static dunlin.internal.Frame.Access.*;

import dunlin.internal.Frame.Access;
import java.util.Arrays;
import mpi.MPIException;

/**
 * The collective calls, each for blocking and nonblocking use. They know how much of each buffer MPI touches
 * on this rank, and do not look at arguments that matter only on others.
 */
public final class Collectives {
    /**
     * Calls that keep their {@link Meetings} apart. In the uneven ones, ranks may disagree on what is large.
     */
    enum Kind {
        BROADCAST,
        GATHER,
        SCATTER,
        ALL_GATHER,
        ALL_TO_ALL,
        REDUCTION,
        UNEVEN_GATHER,
        UNEVEN_SCATTER,
        UNEVEN_ALL_TO_ALL
    }

    private final Communicator comm;
    private final long handle;

    public Collectives(Communicator comm) {
        this.comm = comm;
        handle = comm.handle;
    }

    public Call barrier() {
        return f -> MPI_Barrier(handle, f.request());
    }

    public Call broadcast(Data buffer, int root) throws MPIException {
        Data data = comm.isRoot(root) || comm.isLeaf(root) ? buffer : Data.NONE;
        Access access = comm.isRoot(root) ? READ : WRITE;
        Call call = f
            -> MPI_Bcast(f.place(data, access), data.items(), data.handle(), root, handle, f.request(),
                         f.pins());
        return pinning(Kind.BROADCAST, data.bytes(), call);
    }

    public Call gather(Data send, Data receive, int root) throws MPIException {
        Data out = atLeaf(send, root);
        Data in = atRoot(receive, root);
        Call call = f
            -> MPI_Gather(f.place(out, READ), out.items(), out.handle(),
                          f.place(in.times(comm.peers()), filling(out)), in.items(), in.handle(), root,
                          handle, f.request(), f.pins());
        return pinning(Kind.GATHER, block(out, in), call);
    }

    public Call gather(Data send, Blocks receive, int root) throws MPIException {
        Data out = atLeaf(send, root);
        Blocks in = atRoot(receive, root);
        Call call = f
            -> MPI_Gatherv(f.place(out, READ), out.items(), out.handle(), f.place(in.pieces(), filling(out)),
                           f.in(in.counts()), f.in(in.displacements()), in.whole().handle(), root, handle,
                           f.request(), f.pins());
        return pinning(Kind.UNEVEN_GATHER, Math.max(out.bytes(), in.bytes() / comm.peers()), call);
    }

    public Call scatter(Data send, Data receive, int root) throws MPIException {
        Data out = atRoot(send, root);
        Data in = atLeaf(receive, root);
        Call call = f
            -> MPI_Scatter(f.place(out.times(comm.peers()), READ), out.items(), out.handle(),
                           f.place(in, WRITE), in.items(), in.handle(), root, handle, f.request(), f.pins());
        return pinning(Kind.SCATTER, block(in, out), call);
    }

    public Call scatter(Blocks send, Data receive, int root) throws MPIException {
        Blocks out = atRoot(send, root);
        Data in = atLeaf(receive, root);
        Call call = f
            -> MPI_Scatterv(f.place(out.pieces(), READ), f.in(out.counts()), f.in(out.displacements()),
                            out.whole().handle(), f.place(in, WRITE), in.items(), in.handle(), root, handle,
                            f.request(), f.pins());
        return pinning(Kind.UNEVEN_SCATTER, Math.max(in.bytes(), out.bytes() / comm.peers()), call);
    }

    public Call allGather(Data out, Data in) throws MPIException {
        Call call = f
            -> MPI_Allgather(f.place(out, READ), out.items(), out.handle(),
                             f.place(in.times(comm.peers()), filling(out)), in.items(), in.handle(), handle,
                             f.request(), f.pins());
        return pinning(Kind.ALL_GATHER, in.times(comm.peers()).bytes(), call);
    }

    public Call allGather(Data out, Blocks receive) throws MPIException {
        Blocks in = receive.first(comm.peers());
        Call call = f
            -> MPI_Allgatherv(f.place(out, READ), out.items(), out.handle(),
                              f.place(in.pieces(), filling(out)), f.in(in.counts()), f.in(in.displacements()),
                              in.whole().handle(), handle, f.request(), f.pins());
        return pinning(Kind.ALL_GATHER, in.bytes(), call);
    }

    public Call allToAll(Data out, Data in) throws MPIException {
        Call call = f
            -> MPI_Alltoall(f.place(out.times(comm.peers()), READ), out.items(), out.handle(),
                            f.place(in.times(comm.peers()), WRITE), in.items(), in.handle(), handle,
                            f.request(), f.pins());
        return pinning(Kind.ALL_TO_ALL, in.times(comm.peers()).bytes(), call);
    }

    public Call allToAll(Blocks send, Blocks receive) throws MPIException {
        Blocks out = send.first(comm.peers());
        Blocks in = receive.first(comm.peers());
        Call call = f
            -> MPI_Alltoallv(f.place(out.pieces(), READ), f.in(out.counts()), f.in(out.displacements()),
                             out.whole().handle(), f.place(in.pieces(), WRITE), f.in(in.counts()),
                             f.in(in.displacements()), in.whole().handle(), handle, f.request(), f.pins());
        return pinning(Kind.UNEVEN_ALL_TO_ALL, Math.max(out.bytes(), in.bytes()), call);
    }

    public Call allToAll(Blocks send, Type[] sendTypes, Blocks receive, Type[] receiveTypes)
        throws MPIException {
        Blocks out = send.first(comm.peers());
        Blocks in = receive.first(comm.peers());
        long[] outTypes = Type.handles(sendTypes, comm.peers());
        long[] inTypes = Type.handles(receiveTypes, comm.peers());
        return f
            -> MPI_Alltoallw(f.place(out.pieces(sendTypes), READ), f.in(out.counts()),
                             f.in(out.displacements()), f.in(outTypes),
                             f.place(in.pieces(receiveTypes), WRITE), f.in(in.counts()),
                             f.in(in.displacements()), f.in(inTypes), handle, f.request(), null);
    }

    // The block of a neighbour that is MPI_PROC_NULL stays as it is, so these four update their buffer.

    public Call neighborGather(Data out, Data in) throws MPIException {
        int sources = comm.degrees().in();
        return f
            -> MPI_Neighbor_allgather(f.place(out, READ), out.items(), out.handle(),
                                      f.place(in.times(sources), UPDATE), in.items(), in.handle(), handle,
                                      f.request());
    }

    public Call neighborGather(Data out, Blocks receive) throws MPIException {
        Blocks in = receive.first(comm.degrees().in());
        return f
            -> MPI_Neighbor_allgatherv(f.place(out, READ), out.items(), out.handle(),
                                       f.place(in.pieces(), UPDATE), f.in(in.counts()),
                                       f.in(in.displacements()), in.whole().handle(), handle, f.request());
    }

    public Call neighborToAll(Data out, Data in) throws MPIException {
        Topology.Degrees degrees = comm.degrees();
        return f
            -> MPI_Neighbor_alltoall(f.place(out.times(degrees.out()), READ), out.items(), out.handle(),
                                     f.place(in.times(degrees.in()), UPDATE), in.items(), in.handle(), handle,
                                     f.request());
    }

    public Call neighborToAll(Blocks send, Blocks receive) throws MPIException {
        Topology.Degrees degrees = comm.degrees();
        Blocks out = send.first(degrees.out());
        Blocks in = receive.first(degrees.in());
        return f
            -> MPI_Neighbor_alltoallv(f.place(out.pieces(), READ), f.in(out.counts()),
                                      f.in(out.displacements()), out.whole().handle(),
                                      f.place(in.pieces(), UPDATE), f.in(in.counts()),
                                      f.in(in.displacements()), in.whole().handle(), handle, f.request());
    }

    // In a reduction, the receive argument gives the count on every rank.

    public Call reduce(Data send, Data receive, Operation op, int root) throws MPIException {
        Data out = atLeaf(send, root);
        Data in = atRoot(receive, root);
        return reduction(receive, op,
                         (f, type, with)
                             -> MPI_Reduce(f.place(out, READ), f.place(in, filling(out)), receive.items(),
                                           type, with, root, handle, f.request(), f.pins()));
    }

    public Call allReduce(Data out, Data in, Operation op) {
        return reduction(in, op,
                         (f, type, with)
                             -> MPI_Allreduce(f.place(out, READ), f.place(in, filling(out)), in.items(), type,
                                              with, handle, f.request(), f.pins()));
    }

    public Call scan(Data out, Data in, Operation op) {
        return reduction(in, op,
                         (f, type, with)
                             -> MPI_Scan(f.place(out, READ), f.place(in, filling(out)), in.items(), type,
                                         with, handle, f.request(), f.pins()));
    }

    /** Rank 0 has no result, so the buffer is updated. */
    public Call exclusiveScan(Data out, Data in, Operation op) {
        return reduction(in, op,
                         (f, type, with)
                             -> MPI_Exscan(f.place(out, READ), f.place(in, UPDATE), in.items(), type, with,
                                           handle, f.request(), f.pins()));
    }

    /** The counts of the two buffers follow from {@code shares}. */
    public Call reduceScatter(Data send, Data receive, int[] shares, Operation op) throws MPIException {
        int[] counts = shares(shares);
        long total = Arrays.stream(counts).asLongStream().sum();
        Data out = send == Data.IN_PLACE ? send : send.withCount(total);
        Data in = receive.withCount(send == Data.IN_PLACE ? total : counts[comm.rank()]);
        return reduction(receive.withCount(total), op,
                         (f, type, with)
                             -> MPI_Reduce_scatter(f.place(out, READ), f.place(in, filling(out)),
                                                   f.in(counts), type, with, handle, f.request(), f.pins()));
    }

    /** A checked copy of a count for each rank. */
    public int[] shares(int[] counts) throws MPIException {
        Errors.requireLength("counts", counts, comm.size());
        int[] shares = Arrays.copyOf(counts, comm.size());
        if (Arrays.stream(shares).anyMatch(count -> count < 0)) {
            throw Errors.of(MPI_ERR_COUNT, "one of the counts is negative");
        }
        return shares;
    }

    public Call reduceScatter(Data send, Data receive, Operation op) throws MPIException {
        Data out = send.times(comm.size());
        Data in = send == Data.IN_PLACE ? receive.times(comm.size()) : receive;
        return reduction(
            receive.times(comm.size()), op,
            (f, type, with)
                -> MPI_Reduce_scatter_block(f.place(out, READ), f.place(in, filling(out)), receive.items(),
                                            type, with, handle, f.request(), f.pins()));
    }

    public static Call reduceLocal(Data in, Data inOut, Operation op) {
        return op.apply(
            MPI_COMM_SELF,
            (f, type,
             with) -> MPI_Reduce_local(f.place(in, READ), f.place(inOut, UPDATE), inOut.items(), type, with));
    }

    /** The call, with pins if it is large and blocking. */
    private Call pinning(Kind kind, long bytes, Call call) {
        if (bytes < Meetings.FEWEST_BYTES) {
            return call;
        }
        return f -> f.request() == 0 ? comm.meetings(kind).make(call, f, bytes) : call.make(f);
    }

    private Call reduction(Data whole, Operation op, Operation.Reduction reduction) {
        return pinning(Kind.REDUCTION, op.isPredefined() ? whole.bytes() : 0, op.apply(handle, reduction));
    }

    /** The size of a block, which a root that works in place has only in its row. */
    private static long block(Data own, Data row) {
        return Math.max(own.bytes(), row.bytes());
    }

    /** How MPI uses the receive buffer, given the send buffer. */
    private static Access filling(Data out) {
        return out == Data.IN_PLACE ? UPDATE : WRITE;
    }

    private Data atLeaf(Data data, int root) throws MPIException {
        return comm.isLeaf(root) ? data : Data.NONE;
    }

    private Data atRoot(Data data, int root) throws MPIException {
        return comm.isRoot(root) ? data : Data.NONE;
    }

    private Blocks atRoot(Blocks blocks, int root) throws MPIException {
        return comm.isRoot(root) ? blocks.first(comm.peers()) : Blocks.NONE;
    }
}
