package mpi;

import static dunlin.internal.Abi.*;

import dunlin.internal.Call;
import dunlin.internal.Calls;
import dunlin.internal.Communicator;
import dunlin.internal.Data;
import dunlin.internal.Errors;
import dunlin.internal.Messages;
import dunlin.internal.Messages.Mode;
import dunlin.internal.Persistent;
import dunlin.internal.Topology;

/** A communicator: a group of processes, and a space in which their messages meet no others. */
public class Comm implements Cloneable {
    Communicator comm;

    Comm(Communicator comm) {
        this.comm = comm;
    }

    /** The MPI_Comm of the standard ABI, for native code. */
    public final long nativeHandle() {
        return comm.handle;
    }

    /** A communicator of this one's class. */
    Comm wrap(Communicator copy) {
        return new Comm(copy);
    }

    /** A duplicate, of the same class. */
    @Override
    public Object clone() {
        return wrap(Communicator.from(comm.duplicating()));
    }

    public int Size() {
        return comm.size();
    }

    public int Rank() {
        return comm.rank();
    }

    public Group Group() {
        return new Group(comm.group());
    }

    /** Returns {@link MPI#IDENT}, {@link MPI#CONGRUENT}, {@link MPI#SIMILAR} or {@link MPI#UNEQUAL}. */
    public static int Compare(Comm comm1, Comm comm2) {
        return MPI.comparison(comm1.comm.compare(comm2.comm));
    }

    public void Free() {
        comm.free();
        comm = Communicator.NULL;
    }

    /** True once it is freed. */
    public boolean Is_null() {
        return comm == Communicator.NULL;
    }

    public boolean Test_inter() {
        return comm.isInter();
    }

    /** Joins two groups, whose leaders meet on this communicator. */
    public Intercomm Create_intercomm(Comm localComm, int localLeader, int remoteLeader, int tag) {
        return new Intercomm(comm.bridge(localComm.comm, localLeader, remoteLeader, tag));
    }

    /** The Integer of an attribute such as {@link MPI#TAG_UB}, or null. */
    public Object Attr_get(int keyval) {
        return comm.predefinedAttribute(keyval);
    }

    /** Always fails, since this API has only the predefined attributes. */
    public void Attr_delete(int keyval) {
        throw Errors.of(MPI_ERR_KEYVAL, "a predefined attribute cannot be deleted");
    }

    /** Returns {@link MPI#CART}, {@link MPI#GRAPH} or {@link MPI#UNDEFINED}. */
    public int Topo_test() {
        return MPI.orUndefined(new Topology(comm).kind());
    }

    /** Ends the job with this exit status. */
    public void Abort(int errorcode) {
        comm.abort(errorcode);
    }

    /** Sends, and returns when the array may be used again. */
    public void Send(Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
        Messages.send(new Items(buf, offset, count, datatype).outgoing(), dest, tag, comm.handle);
    }

    /** Sends a copy, without waiting for the receiver. */
    public void Bsend(Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
        Calls.run(sending(Mode.BUFFERED, new Items(buf, offset, count, datatype), dest, tag));
    }

    /** Sends, and returns when the receive has begun. */
    public void Ssend(Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
        Calls.run(sending(Mode.SYNCHRONOUS, new Items(buf, offset, count, datatype), dest, tag));
    }

    /** Sends to a receive that is already posted. */
    public void Rsend(Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
        Calls.run(sending(Mode.READY, new Items(buf, offset, count, datatype), dest, tag));
    }

    /** Receives a message of at most {@code count} items. */
    public Status Recv(Object buf, int offset, int count, Datatype datatype, int source, int tag) {
        return new Status(
            Messages.receive(new Items(buf, offset, count, datatype).incoming(), source, tag, comm.handle),
            count);
    }

    /** Starts {@link #Send}. */
    public Request Isend(Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
        return new Request(
            Calls.start(sending(Mode.STANDARD, new Items(buf, offset, count, datatype), dest, tag)));
    }

    /** Starts {@link #Bsend}. */
    public Request Ibsend(Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
        return new Request(
            Calls.start(sending(Mode.BUFFERED, new Items(buf, offset, count, datatype), dest, tag)));
    }

    /** Starts {@link #Ssend}. */
    public Request Issend(Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
        return new Request(
            Calls.start(sending(Mode.SYNCHRONOUS, new Items(buf, offset, count, datatype), dest, tag)));
    }

    /** Starts {@link #Rsend}. */
    public Request Irsend(Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
        return new Request(
            Calls.start(sending(Mode.READY, new Items(buf, offset, count, datatype), dest, tag)));
    }

    /** Starts {@link #Recv}. */
    public Request Irecv(Object buf, int offset, int count, Datatype datatype, int source, int tag) {
        return new Request(Calls.start(Messages.receiving(new Items(buf, offset, count, datatype).incoming(),
                                                          source, tag, comm.handle)));
    }

    /** A persistent {@link #Send}. */
    public Prequest Send_init(Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
        return persistent(Mode.STANDARD, new Items(buf, offset, count, datatype), dest, tag);
    }

    /** A persistent {@link #Bsend}. */
    public Prequest Bsend_init(Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
        return persistent(Mode.BUFFERED, new Items(buf, offset, count, datatype), dest, tag);
    }

    /** A persistent {@link #Ssend}. */
    public Prequest Ssend_init(Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
        return persistent(Mode.SYNCHRONOUS, new Items(buf, offset, count, datatype), dest, tag);
    }

    /** A persistent {@link #Rsend}. */
    public Prequest Rsend_init(Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
        return persistent(Mode.READY, new Items(buf, offset, count, datatype), dest, tag);
    }

    /** A persistent {@link #Recv}. */
    public Prequest Recv_init(Object buf, int offset, int count, Datatype datatype, int source, int tag) {
        return new Prequest(
            Persistent.receive(new Items(buf, offset, count, datatype).incoming(), source, tag, comm));
    }

    /** Sends and receives at once. */
    public Status Sendrecv(Object sendbuf, int sendoffset, int sendcount, Datatype sendtype, int dest,
                           int sendtag, Object recvbuf, int recvoffset, int recvcount, Datatype recvtype,
                           int source, int recvtag) {
        Data out = new Items(sendbuf, sendoffset, sendcount, sendtype).outgoing();
        Data in = new Items(recvbuf, recvoffset, recvcount, recvtype).incoming();
        return new Status(Messages.exchange(out, dest, sendtag, in, source, recvtag, comm.handle), recvcount);
    }

    /** Sends the items, and receives in their place. */
    public Status Sendrecv_replace(Object buf, int offset, int count, Datatype datatype, int dest,
                                   int sendtag, int source, int recvtag) {
        return Sendrecv(buf, offset, count, datatype, dest, sendtag, buf, offset, count, datatype, source,
                        recvtag);
    }

    /** Waits for a message without receiving it. */
    public Status Probe(int source, int tag) {
        return Status.of(Messages.probe(source, tag, comm.handle));
    }

    /** Returns null if no such message has arrived. */
    public Status Iprobe(int source, int tag) {
        return Status.of(Messages.tryProbe(source, tag, comm.handle));
    }

    /** The bytes that packing needs. For objects, whose size depends on their state, only a few for each. */
    public int Pack_size(int incount, Datatype datatype) {
        return Messages.packedSize(incount, datatype.type, comm.handle);
    }

    /** Returns the position after the packed items. */
    public int Pack(Object inbuf, int offset, int incount, Datatype datatype, byte[] outbuf, int position) {
        return Packing.pack(new Items(inbuf, offset, incount, datatype), outbuf, position, comm.handle);
    }

    public int Pack(Object inbuf, int offset, int incount, Datatype datatype, mpjbuf.Buffer outbuf,
                    int position) {
        return Pack(inbuf, offset, incount, datatype, outbuf.array(), position);
    }

    /** Returns the position after the unpacked items. */
    public int Unpack(byte[] inbuf, int position, Object outbuf, int offset, int outcount,
                      Datatype datatype) {
        return Packing.unpack(inbuf, position, new Items(outbuf, offset, outcount, datatype), comm.handle);
    }

    public int Unpack(mpjbuf.Buffer inbuf, int position, Object outbuf, int offset, int outcount,
                      Datatype datatype) {
        return Unpack(inbuf.array(), position, outbuf, offset, outcount, datatype);
    }

    private Call sending(Mode mode, Items items, int dest, int tag) {
        return Messages.sending(mode, items.outgoing(), dest, tag, comm.handle);
    }

    private Prequest persistent(Mode mode, Items items, int dest, int tag) {
        if (!items.areObjects()) {
            return new Prequest(Persistent.send(mode, items.data(), dest, tag, comm));
        }
        long handle = comm.handle;
        Call serializeAndSend = f -> Messages.sending(mode, items.outgoing(), dest, tag, handle).make(f);
        return new Prequest(new Persistent(items.type(), comm, serializeAndSend));
    }
}
