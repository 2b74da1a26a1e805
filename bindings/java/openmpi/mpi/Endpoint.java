package mpi;

import static dunlin.internal.Abi.*;
import static dunlin.internal.Frame.Access.*;

import dunlin.internal.Call;
import dunlin.internal.Calls;
import dunlin.internal.Communicator;
import dunlin.internal.Data;
import dunlin.internal.Messages;
import dunlin.internal.Messages.Mode;
import dunlin.internal.Persistent;
import java.nio.Buffer;

/** The point-to-point half of {@link Comm}. */
abstract class Endpoint {
    Communicator comm;

    Endpoint(Communicator comm) {
        this.comm = comm;
    }

    /** Sends, and returns when the buffer may be used again. */
    public final void send(Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        Messages.send(Datatype.data(buf, count, type), dest, tag, comm.handle);
    }

    /** Receives a message of at most {@code count} items. */
    public final Status recv(Object buf, int count, Datatype type, int source, int tag) throws MPIException {
        return new Status(Messages.receive(Datatype.data(buf, count, type), source, tag, comm.handle));
    }

    /** Sends and receives at once. */
    public final Status sendRecv(Object sendbuf, int sendcount, Datatype sendtype, int dest, int sendtag,
                                 Object recvbuf, int recvcount, Datatype recvtype, int source, int recvtag)
        throws MPIException {
        return new Status(Messages.exchange(Datatype.data(sendbuf, sendcount, sendtype), dest, sendtag,
                                            Datatype.data(recvbuf, recvcount, recvtype), source, recvtag,
                                            comm.handle));
    }

    /** Sends the buffer, and receives into it. */
    public final Status sendRecvReplace(Object buf, int count, Datatype type, int dest, int sendtag,
                                        int source, int recvtag) throws MPIException {
        Data data = Datatype.data(buf, count, type);
        return new Status(
            Calls.status(f
                         -> MPI_Sendrecv_replace(f.place(data, UPDATE), count, data.handle(), dest, sendtag,
                                                 source, recvtag, comm.handle, f.status, 0)));
    }

    /** Sends a copy, without waiting for the receiver. */
    public final void bSend(Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        Calls.run(sending(Mode.BUFFERED, buf, count, type, dest, tag));
    }

    /** Sends, and returns when the receive has begun. */
    public final void sSend(Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        Calls.run(sending(Mode.SYNCHRONOUS, buf, count, type, dest, tag));
    }

    /** Sends to a receive that is already posted. */
    public final void rSend(Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        Calls.run(sending(Mode.READY, buf, count, type, dest, tag));
    }

    /** Starts {@link #send}. */
    public final Request iSend(Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
        return Request.started(sending(Mode.STANDARD, buf, count, type, dest, tag));
    }

    /** Starts {@link #bSend}. */
    public final Request ibSend(Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
        return Request.started(sending(Mode.BUFFERED, buf, count, type, dest, tag));
    }

    /** Starts {@link #sSend}. */
    public final Request isSend(Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
        return Request.started(sending(Mode.SYNCHRONOUS, buf, count, type, dest, tag));
    }

    /** Starts {@link #rSend}. */
    public final Request irSend(Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
        return Request.started(sending(Mode.READY, buf, count, type, dest, tag));
    }

    /** Starts {@link #recv}. */
    public final Request iRecv(Buffer buf, int count, Datatype type, int source, int tag)
        throws MPIException {
        return Request.started(Messages.receiving(Datatype.data(buf, count, type), source, tag, comm.handle));
    }

    /** A persistent {@link #send}. */
    public final Prequest sendInit(Buffer buf, int count, Datatype type, int dest, int tag)
        throws MPIException {
        return new Prequest(Persistent.send(Mode.STANDARD, Datatype.data(buf, count, type), dest, tag, comm));
    }

    /** A persistent {@link #bSend}. */
    public final Prequest bSendInit(Buffer buf, int count, Datatype type, int dest, int tag)
        throws MPIException {
        return new Prequest(Persistent.send(Mode.BUFFERED, Datatype.data(buf, count, type), dest, tag, comm));
    }

    /** A persistent {@link #sSend}. */
    public final Prequest sSendInit(Buffer buf, int count, Datatype type, int dest, int tag)
        throws MPIException {
        return new Prequest(
            Persistent.send(Mode.SYNCHRONOUS, Datatype.data(buf, count, type), dest, tag, comm));
    }

    /** A persistent {@link #rSend}. */
    public final Prequest rSendInit(Buffer buf, int count, Datatype type, int dest, int tag)
        throws MPIException {
        return new Prequest(Persistent.send(Mode.READY, Datatype.data(buf, count, type), dest, tag, comm));
    }

    /** A persistent {@link #recv}. */
    public final Prequest recvInit(Buffer buf, int count, Datatype type, int source, int tag)
        throws MPIException {
        return new Prequest(Persistent.receive(Datatype.data(buf, count, type), source, tag, comm));
    }

    /** Returns the position after the packed items. */
    public final int pack(Object inbuf, int incount, Datatype type, byte[] outbuf, int position)
        throws MPIException {
        return Messages.pack(Datatype.data(inbuf, incount, type), outbuf, position, comm.handle);
    }

    /** Returns the position after the unpacked items. */
    public final int unpack(byte[] inbuf, int position, Object outbuf, int outcount, Datatype type)
        throws MPIException {
        return Messages.unpack(inbuf, position, Datatype.data(outbuf, outcount, type), comm.handle);
    }

    /** The bytes that {@link #pack} needs. */
    public final int packSize(int incount, Datatype type) throws MPIException {
        return Messages.packedSize(incount, Datatype.core(type), comm.handle);
    }

    /** Returns null if no such message has arrived. */
    public final Status iProbe(int source, int tag) throws MPIException {
        return Status.of(Messages.tryProbe(source, tag, comm.handle));
    }

    /** Waits for a message without receiving it. */
    public final Status probe(int source, int tag) throws MPIException {
        return new Status(Messages.probe(source, tag, comm.handle));
    }

    private Call sending(Mode mode, Object buf, int count, Datatype type, int dest, int tag) {
        return Messages.sending(mode, Datatype.data(buf, count, type), dest, tag, comm.handle);
    }
}
