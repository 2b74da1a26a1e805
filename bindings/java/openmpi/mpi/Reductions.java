package mpi;

import dunlin.internal.Calls;
import dunlin.internal.Communicator;
import dunlin.internal.Data;
import java.nio.Buffer;

/** The collective calls of {@link Comm} that combine data. */
abstract class Reductions extends Exchanges {
    Reductions(Communicator comm) {
        super(comm);
    }

    /** Combines all ranks' items at the root. */
    public final void reduce(Object sendbuf, Object recvbuf, int count, Datatype type, Op op, int root)
        throws MPIException {
        Calls.run(collectives().reduce(Datatype.data(sendbuf, count, type),
                                       Datatype.data(recvbuf, count, type), Op.on(op, type), root));
    }

    /** Its nonblocking form. */
    public final Request iReduce(Buffer sendbuf, Buffer recvbuf, int count, Datatype type, Op op, int root)
        throws MPIException {
        return Request.started(collectives().reduce(
            Datatype.data(sendbuf, count, type), Datatype.data(recvbuf, count, type), Op.on(op, type), root));
    }

    /** The same in place at the root. */
    public final void reduce(Object buf, int count, Datatype type, Op op, int root) throws MPIException {
        Calls.run(collectives().reduce(inPlaceAt(root, Datatype.data(buf, count, type)),
                                       Datatype.data(buf, count, type), Op.on(op, type), root));
    }

    /** Its nonblocking form. */
    public final Request iReduce(Buffer buf, int count, Datatype type, Op op, int root) throws MPIException {
        return Request.started(collectives().reduce(inPlaceAt(root, Datatype.data(buf, count, type)),
                                                    Datatype.data(buf, count, type), Op.on(op, type), root));
    }

    /** Combines all ranks' items at every rank. */
    public final void allReduce(Object sendbuf, Object recvbuf, int count, Datatype type, Op op)
        throws MPIException {
        Calls.run(collectives().allReduce(Datatype.data(sendbuf, count, type),
                                          Datatype.data(recvbuf, count, type), Op.on(op, type)));
    }

    /** Its nonblocking form. */
    public final Request iAllReduce(Buffer sendbuf, Buffer recvbuf, int count, Datatype type, Op op)
        throws MPIException {
        return Request.started(collectives().allReduce(Datatype.data(sendbuf, count, type),
                                                       Datatype.data(recvbuf, count, type), Op.on(op, type)));
    }

    /** The same in place. */
    public final void allReduce(Object buf, int count, Datatype type, Op op) throws MPIException {
        Calls.run(collectives().allReduce(Data.IN_PLACE, Datatype.data(buf, count, type), Op.on(op, type)));
    }

    /** Its nonblocking form. */
    public final Request iAllReduce(Buffer buf, int count, Datatype type, Op op) throws MPIException {
        return Request.started(
            collectives().allReduce(Data.IN_PLACE, Datatype.data(buf, count, type), Op.on(op, type)));
    }

    /** Combines all ranks' items, and deals each rank its count of the result. */
    public final void reduceScatter(Object sendbuf, Object recvbuf, int[] recvcounts, Datatype type, Op op)
        throws MPIException {
        Calls.run(collectives().reduceScatter(Datatype.data(sendbuf, 0, type),
                                              Datatype.data(recvbuf, 0, type), recvcounts, Op.on(op, type)));
    }

    /** Its nonblocking form. */
    public final Request iReduceScatter(Buffer sendbuf, Buffer recvbuf, int[] recvcounts, Datatype type,
                                        Op op) throws MPIException {
        return Request.started(collectives().reduceScatter(
            Datatype.data(sendbuf, 0, type), Datatype.data(recvbuf, 0, type), recvcounts, Op.on(op, type)));
    }

    /** The same in place. */
    public final void reduceScatter(Object buf, int[] counts, Datatype type, Op op) throws MPIException {
        Calls.run(
            collectives().reduceScatter(Data.IN_PLACE, Datatype.data(buf, 0, type), counts, Op.on(op, type)));
    }

    /** Its nonblocking form. */
    public final Request iReduceScatter(Buffer buf, int[] counts, Datatype type, Op op) throws MPIException {
        return Request.started(
            collectives().reduceScatter(Data.IN_PLACE, Datatype.data(buf, 0, type), counts, Op.on(op, type)));
    }

    /** The same with one count for all ranks. */
    public final void reduceScatterBlock(Object sendbuf, Object recvbuf, int recvcount, Datatype type, Op op)
        throws MPIException {
        Calls.run(collectives().reduceScatter(Datatype.data(sendbuf, recvcount, type),
                                              Datatype.data(recvbuf, recvcount, type), Op.on(op, type)));
    }

    /** Its nonblocking form. */
    public final Request iReduceScatterBlock(Buffer sendbuf, Buffer recvbuf, int recvcount, Datatype type,
                                             Op op) throws MPIException {
        return Request.started(collectives().reduceScatter(Datatype.data(sendbuf, recvcount, type),
                                                           Datatype.data(recvbuf, recvcount, type),
                                                           Op.on(op, type)));
    }

    /** The same in place. */
    public final void reduceScatterBlock(Object buf, int count, Datatype type, Op op) throws MPIException {
        Calls.run(
            collectives().reduceScatter(Data.IN_PLACE, Datatype.data(buf, count, type), Op.on(op, type)));
    }

    /** Its nonblocking form. */
    public final Request iReduceScatterBlock(Buffer buf, int count, Datatype type, Op op)
        throws MPIException {
        return Request.started(
            collectives().reduceScatter(Data.IN_PLACE, Datatype.data(buf, count, type), Op.on(op, type)));
    }
}
