package mpi;

import static dunlin.internal.Abi.*;

import dunlin.internal.Calls;
import dunlin.internal.Collectives;
import dunlin.internal.Communicator;
import dunlin.internal.Pending;
import dunlin.internal.Topology;

/** A communicator: a group of processes, and a space in which their messages meet no others. */
public class Comm extends Reductions implements Freeable, Cloneable {
    /** For {@link Intracomm#splitType}: the ranks that can share memory. */
    public static final int TYPE_SHARED = 0;

    private final Attributes attributes = new Attributes();
    private Request request;

    Comm(Communicator comm) {
        super(comm);
    }

    /** A communicator of this one's class. */
    Comm wrap(Communicator copy) {
        return new Comm(copy);
    }

    /** The MPI_Comm of the standard ABI, for native code. */
    public final long nativeHandle() {
        return comm.handle;
    }

    /** Like {@link #dup}, but an error is unchecked. */
    @Override
    public Comm clone() {
        return Unchecked.get(this::dup);
    }

    /** A copy, with the topology and the attributes. */
    public Comm dup() throws MPIException {
        return copy(Calls.wide(comm.duplicating()));
    }

    /** Starts {@link #dup}. The copy can be used once its {@link #getRequest} is complete. */
    public Comm iDup() throws MPIException {
        Pending pending = Calls.start(comm.duplicating());
        Comm copy = copy(pending.result());
        copy.request = new Request(pending);
        return copy;
    }

    public Comm dupWithInfo(Info info) throws MPIException {
        return copy(Calls.wide(f -> MPI_Comm_dup_with_info(comm.handle, Info.handle(info), f.result, 0)));
    }

    private Comm copy(long handle) {
        Comm copy = wrap(Communicator.of(handle));
        attributes.copyTo(copy.attributes);
        return copy;
    }

    /** The request of the {@link #iDup} that made this communicator, or null. */
    public final Request getRequest() {
        return request;
    }

    public final int getSize() throws MPIException {
        return comm.size();
    }

    public final int getRank() throws MPIException {
        return comm.rank();
    }

    /** Returns {@link MPI#IDENT}, {@link MPI#CONGRUENT}, {@link MPI#SIMILAR} or {@link MPI#UNEQUAL}. */
    public static int compare(Comm comm1, Comm comm2) throws MPIException {
        return comm1.comm.compare(comm2.comm);
    }

    @Override
    public final void free() throws MPIException {
        comm.free();
        comm = Communicator.NULL;
    }

    /** True once it is freed, and on the ranks that a constructor has left out. */
    public final boolean isNull() {
        return comm == Communicator.NULL;
    }

    public final void setInfo(Info info) throws MPIException {
        Calls.run(f -> MPI_Comm_set_info(comm.handle, Info.handle(info)));
    }

    public final Info getInfo() throws MPIException {
        return new Info(Calls.wide(f -> MPI_Comm_get_info(comm.handle, f.result)));
    }

    public final void disconnect() throws MPIException {
        comm = Communicator.from(f -> MPI_Comm_disconnect(f.result(comm.handle)));
    }

    public final Group getGroup() throws MPIException {
        return new Group(comm.group());
    }

    public final boolean isInter() throws MPIException {
        return comm.isInter();
    }

    /** Joins two groups, whose leaders meet on this communicator. */
    public final Intercomm createIntercomm(Comm localComm, int localLeader, int remoteLeader, int tag)
        throws MPIException {
        return new Intercomm(comm.bridge(localComm.comm, localLeader, remoteLeader, tag));
    }

    public static int createKeyval() throws MPIException {
        return Attributes.createKey();
    }

    public static void freeKeyval(int keyval) throws MPIException {
        Attributes.freeKey(keyval);
    }

    public final void setAttr(int keyval, Object value) throws MPIException {
        attributes.set(keyval, value);
    }

    /** Returns null if the attribute is not set. A predefined one is an Integer. */
    public final Object getAttr(int keyval) throws MPIException {
        return Attributes.isKey(keyval) ? attributes.get(keyval) : comm.predefinedAttribute(keyval);
    }

    public final void deleteAttr(int keyval) throws MPIException {
        attributes.delete(keyval);
    }

    /** Returns {@link MPI#CART}, {@link MPI#GRAPH}, {@link MPI#DIST_GRAPH} or {@link MPI#UNDEFINED}. */
    public final int getTopology() throws MPIException {
        return new Topology(comm).kind();
    }

    /** Ends the job with this exit status. */
    public final void abort(int errorcode) throws MPIException {
        comm.abort(errorcode);
    }

    public final void setErrhandler(Errhandler errhandler) throws MPIException {
        Calls.run(f -> MPI_Comm_set_errhandler(comm.handle, errhandler.handle));
    }

    public final Errhandler getErrhandler() throws MPIException {
        return Errhandler.from(f -> MPI_Comm_get_errhandler(comm.handle, f.result));
    }

    public void callErrhandler(int errorCode) throws MPIException {
        Calls.run(f -> MPI_Comm_call_errhandler(comm.handle, errorCode));
    }

    /** Combines two buffers of this process. */
    public static void reduceLocal(Object inBuf, Object inOutBuf, int count, Datatype type, Op op)
        throws MPIException {
        Calls.run(Collectives.reduceLocal(Datatype.data(inBuf, count, type),
                                          Datatype.data(inOutBuf, count, type), Op.on(op, type)));
    }

    public final void setName(String name) throws MPIException {
        Calls.run(f -> MPI_Comm_set_name(comm.handle, f.text(name)));
    }

    public final String getName() throws MPIException {
        return Calls.text((f, name) -> MPI_Comm_get_name(comm.handle, name, f.result));
    }
}
