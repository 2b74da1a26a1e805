package mpi;

import static dunlin.internal.Abi.MPI_UNDEFINED;

import dunlin.internal.Blocks;
import dunlin.internal.Calls;
import dunlin.internal.Collectives;
import dunlin.internal.Communicator;
import dunlin.internal.Data;
import dunlin.internal.Errors;
import dunlin.internal.Topology;
import java.util.function.Function;
import java.util.function.IntFunction;

/**
 * A communicator within one group, and its collective calls.
 *
 * <p>Arguments that matter only at the root may be null elsewhere. Displacements count extents of the
 * datatype from the offset. A constructor returns null on the ranks that it leaves out.
 */
public class Intracomm extends Comm {
    Intracomm(Communicator comm) {
        super(comm);
    }

    @Override
    Intracomm wrap(Communicator copy) {
        return new Intracomm(copy);
    }

    static <C extends Comm> C orNull(Communicator made, Function<Communicator, C> wrapper) {
        return made == Communicator.NULL ? null : wrapper.apply(made);
    }

    /** A communicator for each colour, ordered by key. A negative colour leaves the rank out. */
    public Intracomm Split(int colour, int key) {
        return orNull(comm.split(colour < 0 ? MPI_UNDEFINED : colour, key), Intracomm::new);
    }

    public Intracomm Create(Group group) {
        return orNull(comm.create(group.handle), Intracomm::new);
    }

    public Cartcomm Create_cart(int[] dims, boolean[] periods, boolean reorder) {
        return orNull(new Topology(comm).createGrid(dims, periods, reorder), Cartcomm::new);
    }

    public Graphcomm Create_graph(int[] index, int[] edges, boolean reorder) {
        return orNull(new Topology(comm).createGraph(index, edges, reorder), Graphcomm::new);
    }

    /** Returns when all ranks have called it. */
    public void Barrier() {
        Calls.run(collectives().barrier());
    }

    /** Copies the root's items to every rank. */
    public void Bcast(Object buf, int offset, int count, Datatype type, int root) {
        Items items = new Items(buf, offset, count, type);
        if (items.areObjects()) {
            objects().broadcast(items, root);
        } else {
            Calls.run(collectives().broadcast(items.data(), root));
        }
    }

    /** Collects a block from each rank at the root. */
    public void Gather(Object sendbuf, int sendoffset, int sendcount, Datatype sendtype, Object recvbuf,
                       int recvoffset, int recvcount, Datatype recvtype, int root) {
        Items out = new Items(sendbuf, sendoffset, sendcount, sendtype);
        Items in = new Items(recvbuf, recvoffset, recvcount, recvtype);
        if (out.areObjects()) {
            objects().gather(out, even(in), root);
        } else {
            Calls.run(collectives().gather(out.data(), Rank() == root ? in.data() : Data.NONE, root));
        }
    }

    /** Collects blocks of different lengths at the root. */
    public void Gatherv(Object sendbuf, int sendoffset, int sendcount, Datatype sendtype, Object recvbuf,
                        int recvoffset, int[] recvcount, int[] displs, Datatype recvtype, int root) {
        Items out = new Items(sendbuf, sendoffset, sendcount, sendtype);
        Items in = new Items(recvbuf, recvoffset, 0, recvtype);
        if (out.areObjects()) {
            objects().gather(out, uneven(in, recvcount, displs), root);
        } else {
            Calls.run(collectives().gather(
                out.data(), Rank() == root ? in.blocks(recvcount, displs) : Blocks.NONE, root));
        }
    }

    /** Deals the root's blocks to the ranks. */
    public void Scatter(Object sendbuf, int sendoffset, int sendcount, Datatype sendtype, Object recvbuf,
                        int recvoffset, int recvcount, Datatype recvtype, int root) {
        Items out = new Items(sendbuf, sendoffset, sendcount, sendtype);
        Items in = new Items(recvbuf, recvoffset, recvcount, recvtype);
        if (in.areObjects()) {
            objects().scatter(even(out), in, root);
        } else {
            Calls.run(collectives().scatter(Rank() == root ? out.data() : Data.NONE, in.data(), root));
        }
    }

    /** Deals blocks of different lengths from the root. */
    public void Scatterv(Object sendbuf, int sendoffset, int[] sendcount, int[] displs, Datatype sendtype,
                         Object recvbuf, int recvoffset, int recvcount, Datatype recvtype, int root) {
        Items out = new Items(sendbuf, sendoffset, 0, sendtype);
        Items in = new Items(recvbuf, recvoffset, recvcount, recvtype);
        if (in.areObjects()) {
            objects().scatter(uneven(out, sendcount, displs), in, root);
        } else {
            Calls.run(collectives().scatter(Rank() == root ? out.blocks(sendcount, displs) : Blocks.NONE,
                                            in.data(), root));
        }
    }

    /** Collects a block from each rank at every rank. */
    public void Allgather(Object sendbuf, int sendoffset, int sendcount, Datatype sendtype, Object recvbuf,
                          int recvoffset, int recvcount, Datatype recvtype) {
        Items out = new Items(sendbuf, sendoffset, sendcount, sendtype);
        Items in = new Items(recvbuf, recvoffset, recvcount, recvtype);
        if (out.areObjects()) {
            objects().allGather(out, even(in));
        } else {
            Calls.run(collectives().allGather(out.data(), in.data()));
        }
    }

    /** Collects blocks of different lengths at every rank. */
    public void Allgatherv(Object sendbuf, int sendoffset, int sendcount, Datatype sendtype, Object recvbuf,
                           int recvoffset, int[] recvcount, int[] displs, Datatype recvtype) {
        Items out = new Items(sendbuf, sendoffset, sendcount, sendtype);
        Items in = new Items(recvbuf, recvoffset, 0, recvtype);
        if (out.areObjects()) {
            objects().allGather(out, uneven(in, recvcount, displs));
        } else {
            Calls.run(collectives().allGather(out.data(), in.blocks(recvcount, displs)));
        }
    }

    /** Sends a block of its own to each rank. */
    public void Alltoall(Object sendbuf, int sendoffset, int sendcount, Datatype sendtype, Object recvbuf,
                         int recvoffset, int recvcount, Datatype recvtype) {
        Items out = new Items(sendbuf, sendoffset, sendcount, sendtype);
        Items in = new Items(recvbuf, recvoffset, recvcount, recvtype);
        if (out.areObjects()) {
            objects().allToAll(even(out), even(in));
        } else {
            Calls.run(collectives().allToAll(out.data(), in.data()));
        }
    }

    /** The same with blocks of different lengths. */
    public void Alltoallv(Object sendbuf, int sendoffset, int[] sendcount, int[] sdispls, Datatype sendtype,
                          Object recvbuf, int recvoffset, int[] recvcount, int[] rdispls, Datatype recvtype) {
        Items out = new Items(sendbuf, sendoffset, 0, sendtype);
        Items in = new Items(recvbuf, recvoffset, 0, recvtype);
        if (out.areObjects()) {
            objects().allToAll(uneven(out, sendcount, sdispls), uneven(in, recvcount, rdispls));
        } else {
            Calls.run(collectives().allToAll(out.blocks(sendcount, sdispls), in.blocks(recvcount, rdispls)));
        }
    }

    /** Combines all ranks' items at the root. */
    public void Reduce(Object sendbuf, int sendoffset, Object recvbuf, int recvoffset, int count,
                       Datatype datatype, Op op, int root) {
        Items out = new Items(sendbuf, sendoffset, count, datatype);
        Items in = new Items(Rank() == root ? recvbuf : null, recvoffset, count, datatype);
        if (out.areObjects()) {
            objects().reduce(out, in, op.onObjects(datatype), root);
        } else {
            Calls.run(collectives().reduce(out.data(), in.data(), op.on(datatype), root));
        }
    }

    /** Combines all ranks' items at every rank. */
    public void Allreduce(Object sendbuf, int sendoffset, Object recvbuf, int recvoffset, int count,
                          Datatype datatype, Op op) {
        Items out = new Items(sendbuf, sendoffset, count, datatype);
        Items in = new Items(recvbuf, recvoffset, count, datatype);
        if (out.areObjects()) {
            objects().allReduce(out, in, op.onObjects(datatype));
        } else {
            Calls.run(collectives().allReduce(out.data(), in.data(), op.on(datatype)));
        }
    }

    /** Combines all ranks' items, and deals each rank its count of the result. */
    public void Reduce_scatter(Object sendbuf, int sendoffset, Object recvbuf, int recvoffset,
                               int[] recvcounts, Datatype datatype, Op op) {
        int[] counts = collectives().shares(recvcounts);
        Items out = new Items(sendbuf, sendoffset, 1, datatype);
        Items in = new Items(recvbuf, recvoffset, counts[Rank()], datatype);
        if (out.areObjects()) {
            objects().reduceScatter(out, in, counts, op.onObjects(datatype));
        } else {
            Calls.run(collectives().reduceScatter(out.data(), in.data(), counts, op.on(datatype)));
        }
    }

    /** Combines the items of the ranks up to and including this one. */
    public void Scan(Object sendbuf, int sendoffset, Object recvbuf, int recvoffset, int count,
                     Datatype datatype, Op op) {
        Items out = new Items(sendbuf, sendoffset, count, datatype);
        Items in = new Items(recvbuf, recvoffset, count, datatype);
        if (out.areObjects()) {
            objects().scan(out, in, op.onObjects(datatype));
        } else {
            Calls.run(collectives().scan(out.data(), in.data(), op.on(datatype)));
        }
    }

    /** Combines two arrays of this process, and leaves the result in the second. */
    public void Reduce_local(Object inbuf, int inoffset, Object inoutbuf, int inoutoffset, int count,
                             Datatype datatype, Op op) {
        Items in = new Items(inbuf, inoffset, count, datatype);
        Items inOut = new Items(inoutbuf, inoutoffset, count, datatype);
        if (in.areObjects()) {
            Items result = inOut.copyWith(inOut.objects());
            op.onObjects(datatype).combine(in.copyWith(in.objects()), result);
            inOut.store(result.objects());
        } else {
            Calls.run(Collectives.reduceLocal(in.data(), inOut.data(), op.on(datatype)));
        }
    }

    /** The same from the start of both arrays. */
    public void Reduce_local(Object inbuf, Object inoutbuf, int count, Datatype datatype, Op op) {
        Reduce_local(inbuf, 0, inoutbuf, 0, count, datatype, op);
    }

    private Collectives collectives() {
        return new Collectives(comm);
    }

    private ObjectCollective objects() {
        return new ObjectCollective(comm);
    }

    private static IntFunction<Items> even(Items first) {
        return rank -> first.block((long) rank * first.count(), first.count());
    }

    private IntFunction<Items> uneven(Items whole, int[] counts, int[] displacements) {
        return rank -> {
            Errors.requireLength("counts", counts, Size());
            Errors.requireLength("displacements", displacements, Size());
            return whole.block(displacements[rank], counts[rank]);
        };
    }
}
