package mpi;

import dunlin.internal.Blocks;
import dunlin.internal.Calls;
import dunlin.internal.Collectives;
import dunlin.internal.Communicator;
import dunlin.internal.Data;
import java.nio.Buffer;

/** The collective calls of {@link Comm} that move data unchanged. */
abstract class Exchanges extends Endpoint {
    Exchanges(Communicator comm) {
        super(comm);
    }

    final Collectives collectives() {
        return new Collectives(comm);
    }

    /** Returns when all ranks have called it. */
    public final void barrier() throws MPIException {
        Calls.run(collectives().barrier());
    }

    /** Its nonblocking form. */
    public final Request iBarrier() throws MPIException {
        return Request.started(collectives().barrier());
    }

    /** Copies the root's items to every rank. */
    public final void bcast(Object buf, int count, Datatype type, int root) throws MPIException {
        Calls.run(collectives().broadcast(Datatype.data(buf, count, type), root));
    }

    /** Its nonblocking form. */
    public final Request iBcast(Buffer buf, int count, Datatype type, int root) throws MPIException {
        return Request.started(collectives().broadcast(Datatype.data(buf, count, type), root));
    }

    /** Collects a block from each rank at the root. */
    public final void gather(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf, int recvcount,
                             Datatype recvtype, int root) throws MPIException {
        Calls.run(collectives().gather(Datatype.data(sendbuf, sendcount, sendtype),
                                       Datatype.data(recvbuf, recvcount, recvtype), root));
    }

    /** Its nonblocking form. */
    public final Request iGather(Buffer sendbuf, int sendcount, Datatype sendtype, Buffer recvbuf,
                                 int recvcount, Datatype recvtype, int root) throws MPIException {
        return Request.started(collectives().gather(Datatype.data(sendbuf, sendcount, sendtype),
                                                    Datatype.data(recvbuf, recvcount, recvtype), root));
    }

    /** Gathers in place: the root passes its receive buffer, and the others their block. */
    public final void gather(Object buf, int count, Datatype type, int root) throws MPIException {
        Calls.run(collectives().gather(inPlaceAt(root, Datatype.data(buf, count, type)),
                                       Datatype.data(buf, count, type), root));
    }

    /** Its nonblocking form. */
    public final Request iGather(Buffer buf, int count, Datatype type, int root) throws MPIException {
        return Request.started(collectives().gather(inPlaceAt(root, Datatype.data(buf, count, type)),
                                                    Datatype.data(buf, count, type), root));
    }

    /** Collects blocks of different lengths at the root. */
    public final void gatherv(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf,
                              int[] recvcount, int[] displs, Datatype recvtype, int root)
        throws MPIException {
        Calls.run(collectives().gather(Datatype.data(sendbuf, sendcount, sendtype),
                                       Datatype.blocks(recvbuf, recvcount, displs, recvtype), root));
    }

    /** Its nonblocking form. */
    public final Request iGatherv(Buffer sendbuf, int sendcount, Datatype sendtype, Buffer recvbuf,
                                  int[] recvcount, int[] displs, Datatype recvtype, int root)
        throws MPIException {
        return Request.started(collectives().gather(Datatype.data(sendbuf, sendcount, sendtype),
                                                    Datatype.blocks(recvbuf, recvcount, displs, recvtype),
                                                    root));
    }

    /** The root's half of a gatherv in place. */
    public final void gatherv(Object recvbuf, int[] recvcount, int[] displs, Datatype recvtype, int root)
        throws MPIException {
        Calls.run(
            collectives().gather(Data.IN_PLACE, Datatype.blocks(recvbuf, recvcount, displs, recvtype), root));
    }

    /** Its nonblocking form. */
    public final Request iGatherv(Buffer recvbuf, int[] recvcount, int[] displs, Datatype recvtype, int root)
        throws MPIException {
        return Request.started(
            collectives().gather(Data.IN_PLACE, Datatype.blocks(recvbuf, recvcount, displs, recvtype), root));
    }

    /** The other ranks' half of a gatherv. */
    public final void gatherv(Object sendbuf, int sendcount, Datatype sendtype, int root)
        throws MPIException {
        Calls.run(collectives().gather(Datatype.data(sendbuf, sendcount, sendtype), Blocks.NONE, root));
    }

    /** Its nonblocking form. */
    public final Request iGatherv(Buffer sendbuf, int sendcount, Datatype sendtype, int root)
        throws MPIException {
        return Request.started(
            collectives().gather(Datatype.data(sendbuf, sendcount, sendtype), Blocks.NONE, root));
    }

    /** Deals the root's blocks to the ranks. */
    public final void scatter(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf, int recvcount,
                              Datatype recvtype, int root) throws MPIException {
        Calls.run(collectives().scatter(Datatype.data(sendbuf, sendcount, sendtype),
                                        Datatype.data(recvbuf, recvcount, recvtype), root));
    }

    /** Its nonblocking form. */
    public final Request iScatter(Buffer sendbuf, int sendcount, Datatype sendtype, Buffer recvbuf,
                                  int recvcount, Datatype recvtype, int root) throws MPIException {
        return Request.started(collectives().scatter(Datatype.data(sendbuf, sendcount, sendtype),
                                                     Datatype.data(recvbuf, recvcount, recvtype), root));
    }

    /** Scatters in place: the root passes its send buffer, and the others their block. */
    public final void scatter(Object buf, int count, Datatype type, int root) throws MPIException {
        Calls.run(collectives().scatter(Datatype.data(buf, count, type),
                                        inPlaceAt(root, Datatype.data(buf, count, type)), root));
    }

    /** Its nonblocking form. */
    public final Request iScatter(Buffer buf, int count, Datatype type, int root) throws MPIException {
        return Request.started(collectives().scatter(Datatype.data(buf, count, type),
                                                     inPlaceAt(root, Datatype.data(buf, count, type)), root));
    }

    /** Deals blocks of different lengths from the root. */
    public final void scatterv(Object sendbuf, int[] sendcount, int[] displs, Datatype sendtype,
                               Object recvbuf, int recvcount, Datatype recvtype, int root)
        throws MPIException {
        Calls.run(collectives().scatter(Datatype.blocks(sendbuf, sendcount, displs, sendtype),
                                        Datatype.data(recvbuf, recvcount, recvtype), root));
    }

    /** Its nonblocking form. */
    public final Request iScatterv(Buffer sendbuf, int[] sendcount, int[] displs, Datatype sendtype,
                                   Buffer recvbuf, int recvcount, Datatype recvtype, int root)
        throws MPIException {
        return Request.started(collectives().scatter(Datatype.blocks(sendbuf, sendcount, displs, sendtype),
                                                     Datatype.data(recvbuf, recvcount, recvtype), root));
    }

    /** The root's half of a scatterv in place. */
    public final void scatterv(Object sendbuf, int[] sendcount, int[] displs, Datatype sendtype, int root)
        throws MPIException {
        Calls.run(collectives().scatter(Datatype.blocks(sendbuf, sendcount, displs, sendtype), Data.IN_PLACE,
                                        root));
    }

    /** Its nonblocking form. */
    public final Request iScatterv(Buffer sendbuf, int[] sendcount, int[] displs, Datatype sendtype, int root)
        throws MPIException {
        return Request.started(collectives().scatter(Datatype.blocks(sendbuf, sendcount, displs, sendtype),
                                                     Data.IN_PLACE, root));
    }

    /** The other ranks' half of a scatterv. */
    public final void scatterv(Object recvbuf, int recvcount, Datatype recvtype, int root)
        throws MPIException {
        Calls.run(collectives().scatter(Blocks.NONE, Datatype.data(recvbuf, recvcount, recvtype), root));
    }

    /** Its nonblocking form. */
    public final Request iScatterv(Buffer recvbuf, int recvcount, Datatype recvtype, int root)
        throws MPIException {
        return Request.started(
            collectives().scatter(Blocks.NONE, Datatype.data(recvbuf, recvcount, recvtype), root));
    }

    /** Collects a block from each rank at every rank. */
    public final void allGather(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf,
                                int recvcount, Datatype recvtype) throws MPIException {
        Calls.run(collectives().allGather(Datatype.data(sendbuf, sendcount, sendtype),
                                          Datatype.data(recvbuf, recvcount, recvtype)));
    }

    /** Its nonblocking form. */
    public final Request iAllGather(Buffer sendbuf, int sendcount, Datatype sendtype, Buffer recvbuf,
                                    int recvcount, Datatype recvtype) throws MPIException {
        return Request.started(collectives().allGather(Datatype.data(sendbuf, sendcount, sendtype),
                                                       Datatype.data(recvbuf, recvcount, recvtype)));
    }

    /** The same in place. */
    public final void allGather(Object buf, int count, Datatype type) throws MPIException {
        Calls.run(collectives().allGather(Data.IN_PLACE, Datatype.data(buf, count, type)));
    }

    /** Its nonblocking form. */
    public final Request iAllGather(Buffer buf, int count, Datatype type) throws MPIException {
        return Request.started(collectives().allGather(Data.IN_PLACE, Datatype.data(buf, count, type)));
    }

    /** Collects blocks of different lengths at every rank. */
    public final void allGatherv(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf,
                                 int[] recvcount, int[] displs, Datatype recvtype) throws MPIException {
        Calls.run(collectives().allGather(Datatype.data(sendbuf, sendcount, sendtype),
                                          Datatype.blocks(recvbuf, recvcount, displs, recvtype)));
    }

    /** Its nonblocking form. */
    public final Request iAllGatherv(Buffer sendbuf, int sendcount, Datatype sendtype, Buffer recvbuf,
                                     int[] recvcount, int[] displs, Datatype recvtype) throws MPIException {
        return Request.started(
            collectives().allGather(Datatype.data(sendbuf, sendcount, sendtype),
                                    Datatype.blocks(recvbuf, recvcount, displs, recvtype)));
    }

    /** The same in place. */
    public final void allGatherv(Object recvbuf, int[] recvcount, int[] displs, Datatype recvtype)
        throws MPIException {
        Calls.run(
            collectives().allGather(Data.IN_PLACE, Datatype.blocks(recvbuf, recvcount, displs, recvtype)));
    }

    /** Its nonblocking form. */
    public final Request iAllGatherv(Buffer recvbuf, int[] recvcount, int[] displs, Datatype recvtype)
        throws MPIException {
        return Request.started(
            collectives().allGather(Data.IN_PLACE, Datatype.blocks(recvbuf, recvcount, displs, recvtype)));
    }

    /** Sends a block of its own to each rank. */
    public final void allToAll(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf,
                               int recvcount, Datatype recvtype) throws MPIException {
        Calls.run(collectives().allToAll(Datatype.data(sendbuf, sendcount, sendtype),
                                         Datatype.data(recvbuf, recvcount, recvtype)));
    }

    /** Its nonblocking form. */
    public final Request iAllToAll(Buffer sendbuf, int sendcount, Datatype sendtype, Buffer recvbuf,
                                   int recvcount, Datatype recvtype) throws MPIException {
        return Request.started(collectives().allToAll(Datatype.data(sendbuf, sendcount, sendtype),
                                                      Datatype.data(recvbuf, recvcount, recvtype)));
    }

    /** The same with blocks of different lengths. */
    public final void allToAllv(Object sendbuf, int[] sendcount, int[] sdispls, Datatype sendtype,
                                Object recvbuf, int[] recvcount, int[] rdispls, Datatype recvtype)
        throws MPIException {
        Calls.run(collectives().allToAll(Datatype.blocks(sendbuf, sendcount, sdispls, sendtype),
                                         Datatype.blocks(recvbuf, recvcount, rdispls, recvtype)));
    }

    /** Its nonblocking form. */
    public final Request iAllToAllv(Buffer sendbuf, int[] sendcount, int[] sdispls, Datatype sendtype,
                                    Buffer recvbuf, int[] recvcount, int[] rdispls, Datatype recvtype)
        throws MPIException {
        return Request.started(
            collectives().allToAll(Datatype.blocks(sendbuf, sendcount, sdispls, sendtype),
                                   Datatype.blocks(recvbuf, recvcount, rdispls, recvtype)));
    }

    /** The same with a datatype for each block, and displacements in bytes. */
    public final void allToAllw(Buffer sendbuf, int[] sendcount, int[] sdispls, Datatype[] sendtypes,
                                Buffer recvbuf, int[] recvcount, int[] rdispls, Datatype[] recvtypes)
        throws MPIException {
        Calls.run(collectives().allToAll(
            Datatype.blocks(sendbuf, sendcount, sdispls, null), Datatype.cores(sendtypes),
            Datatype.blocks(recvbuf, recvcount, rdispls, null), Datatype.cores(recvtypes)));
    }

    /** Its nonblocking form. */
    public final Request iAllToAllw(Buffer sendbuf, int[] sendcount, int[] sdispls, Datatype[] sendtypes,
                                    Buffer recvbuf, int[] recvcount, int[] rdispls, Datatype[] recvtypes)
        throws MPIException {
        return Request.started(collectives().allToAll(
            Datatype.blocks(sendbuf, sendcount, sdispls, null), Datatype.cores(sendtypes),
            Datatype.blocks(recvbuf, recvcount, rdispls, null), Datatype.cores(recvtypes)));
    }

    /** Collects a block from each neighbour in the topology. */
    public final void neighborAllGather(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf,
                                        int recvcount, Datatype recvtype) throws MPIException {
        Calls.run(collectives().neighborGather(Datatype.data(sendbuf, sendcount, sendtype),
                                               Datatype.data(recvbuf, recvcount, recvtype)));
    }

    /** Its nonblocking form. */
    public final Request iNeighborAllGather(Buffer sendbuf, int sendcount, Datatype sendtype, Buffer recvbuf,
                                            int recvcount, Datatype recvtype) throws MPIException {
        return Request.started(collectives().neighborGather(Datatype.data(sendbuf, sendcount, sendtype),
                                                            Datatype.data(recvbuf, recvcount, recvtype)));
    }

    /** The same with blocks of different lengths. */
    public final void neighborAllGatherv(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf,
                                         int[] recvcount, int[] displs, Datatype recvtype)
        throws MPIException {
        Calls.run(collectives().neighborGather(Datatype.data(sendbuf, sendcount, sendtype),
                                               Datatype.blocks(recvbuf, recvcount, displs, recvtype)));
    }

    /** Its nonblocking form. */
    public final Request iNeighborAllGatherv(Buffer sendbuf, int sendcount, Datatype sendtype, Buffer recvbuf,
                                             int[] recvcount, int[] displs, Datatype recvtype)
        throws MPIException {
        return Request.started(
            collectives().neighborGather(Datatype.data(sendbuf, sendcount, sendtype),
                                         Datatype.blocks(recvbuf, recvcount, displs, recvtype)));
    }

    /** Sends a block of its own to each neighbour in the topology. */
    public final void neighborAllToAll(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf,
                                       int recvcount, Datatype recvtype) throws MPIException {
        Calls.run(collectives().neighborToAll(Datatype.data(sendbuf, sendcount, sendtype),
                                              Datatype.data(recvbuf, recvcount, recvtype)));
    }

    /** Its nonblocking form. */
    public final Request iNeighborAllToAll(Buffer sendbuf, int sendcount, Datatype sendtype, Buffer recvbuf,
                                           int recvcount, Datatype recvtype) throws MPIException {
        return Request.started(collectives().neighborToAll(Datatype.data(sendbuf, sendcount, sendtype),
                                                           Datatype.data(recvbuf, recvcount, recvtype)));
    }

    /** The same with blocks of different lengths. */
    public final void neighborAllToAllv(Object sendbuf, int[] sendcount, int[] sdispls, Datatype sendtype,
                                        Object recvbuf, int[] recvcount, int[] rdispls, Datatype recvtype)
        throws MPIException {
        Calls.run(collectives().neighborToAll(Datatype.blocks(sendbuf, sendcount, sdispls, sendtype),
                                              Datatype.blocks(recvbuf, recvcount, rdispls, recvtype)));
    }

    /** Its nonblocking form. */
    public final Request iNeighborAllToAllv(Buffer sendbuf, int[] sendcount, int[] sdispls, Datatype sendtype,
                                            Buffer recvbuf, int[] recvcount, int[] rdispls, Datatype recvtype)
        throws MPIException {
        return Request.started(
            collectives().neighborToAll(Datatype.blocks(sendbuf, sendcount, sdispls, sendtype),
                                        Datatype.blocks(recvbuf, recvcount, rdispls, recvtype)));
    }

    final Data inPlaceAt(int root, Data data) throws MPIException {
        return comm.rank() == root ? Data.IN_PLACE : data;
    }
}
