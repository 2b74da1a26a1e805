package mpi;

import static dunlin.internal.Abi.*;

import dunlin.internal.Calls;
import dunlin.internal.Communicator;
import dunlin.internal.Data;
import dunlin.internal.Errors;
import dunlin.internal.Frame;
import dunlin.internal.Topology;
import java.nio.Buffer;
import java.util.Arrays;

/**
 * A communicator within one group. A constructor gives the ranks that it leaves out one that {@link
 * #isNull}.
 */
public class Intracomm extends Comm {
    Intracomm(Communicator comm) {
        super(comm);
    }

    @Override
    Intracomm wrap(Communicator copy) {
        return new Intracomm(copy);
    }

    @Override
    public Intracomm clone() {
        return (Intracomm) super.clone();
    }

    @Override
    public Intracomm dup() throws MPIException {
        return (Intracomm) super.dup();
    }

    @Override
    public Intracomm iDup() throws MPIException {
        return (Intracomm) super.iDup();
    }

    @Override
    public Intracomm dupWithInfo(Info info) throws MPIException {
        return (Intracomm) super.dupWithInfo(info);
    }

    /** A communicator for each colour, ordered by key. */
    public final Intracomm split(int colour, int key) throws MPIException {
        return new Intracomm(comm.split(colour, key));
    }

    public final Intracomm splitType(int splitType, int key, Info info) throws MPIException {
        int kind = splitType == TYPE_SHARED ? MPI_COMM_TYPE_SHARED : splitType;
        return new Intracomm(
            Communicator.from(f -> MPI_Comm_split_type(comm.handle, kind, key, Info.handle(info), f.result)));
    }

    public final Intracomm create(Group group) throws MPIException {
        return new Intracomm(comm.create(group.handle));
    }

    /** Like {@link #create}, but only the group's members call it. */
    public final Intracomm createGroup(Group group, int tag) throws MPIException {
        return new Intracomm(
            Communicator.from(f -> MPI_Comm_create_group(comm.handle, group.handle, tag, f.result)));
    }

    public final CartComm createCart(int[] dims, boolean[] periods, boolean reorder) throws MPIException {
        return new CartComm(new Topology(comm).createGrid(dims, periods, reorder));
    }

    public final GraphComm createGraph(int[] index, int[] edges, boolean reorder) throws MPIException {
        return new GraphComm(new Topology(comm).createGraph(index, edges, reorder));
    }

    /** A graph of the edges that any rank names. */
    public final GraphComm createDistGraph(int[] sources, int[] degrees, int[] destinations, int[] weights,
                                           Info info, boolean reorder) throws MPIException {
        int[] counts = degrees.clone();
        long edges = Arrays.stream(counts).asLongStream().filter(count -> count > 0).sum();
        Errors.requireLength("degrees", counts, sources.length);
        Errors.requireLength("destinations", destinations, edges);
        return new GraphComm(Communicator.from(
            f
            -> MPI_Dist_graph_create(comm.handle, sources.length, f.in(sources), f.in(counts),
                                     f.in(destinations), weights(f, weights, edges), Info.handle(info),
                                     reorder ? 1 : 0, f.result)));
    }

    public final GraphComm createDistGraph(int[] sources, int[] degrees, int[] destinations, Info info,
                                           boolean reorder) throws MPIException {
        return createDistGraph(sources, degrees, destinations, null, info, reorder);
    }

    /** A graph in which each rank names its own neighbours. */
    public final GraphComm createDistGraphAdjacent(int[] sources, int[] sourceWeights, int[] destinations,
                                                   int[] destWeights, Info info, boolean reorder)
        throws MPIException {
        return new GraphComm(Communicator.from(
            f
            -> MPI_Dist_graph_create_adjacent(
                comm.handle, sources.length, f.in(sources), weights(f, sourceWeights, sources.length),
                destinations.length, f.in(destinations), weights(f, destWeights, destinations.length),
                Info.handle(info), reorder ? 1 : 0, f.result)));
    }

    public final GraphComm createDistGraphAdjacent(int[] sources, int[] destinations, Info info,
                                                   boolean reorder) throws MPIException {
        return createDistGraphAdjacent(sources, null, destinations, null, info, reorder);
    }

    private static long weights(Frame frame, int[] weights, long edges) throws MPIException {
        if (weights == null) {
            return MPI_UNWEIGHTED;
        }
        Errors.requireLength("weights", weights, edges);
        return frame.in(weights);
    }

    /** Combines the items of the ranks up to and including this one. */
    public final void scan(Object sendbuf, Object recvbuf, int count, Datatype type, Op op)
        throws MPIException {
        Calls.run(collectives().scan(Datatype.data(sendbuf, count, type), Datatype.data(recvbuf, count, type),
                                     Op.on(op, type)));
    }

    /** Its nonblocking form. */
    public final Request iScan(Buffer sendbuf, Buffer recvbuf, int count, Datatype type, Op op)
        throws MPIException {
        return Request.started(collectives().scan(Datatype.data(sendbuf, count, type),
                                                  Datatype.data(recvbuf, count, type), Op.on(op, type)));
    }

    /** The same in place. */
    public final void scan(Object buf, int count, Datatype type, Op op) throws MPIException {
        Calls.run(collectives().scan(Data.IN_PLACE, Datatype.data(buf, count, type), Op.on(op, type)));
    }

    /** Its nonblocking form. */
    public final Request iScan(Buffer buf, int count, Datatype type, Op op) throws MPIException {
        return Request.started(
            collectives().scan(Data.IN_PLACE, Datatype.data(buf, count, type), Op.on(op, type)));
    }

    /** Combines the items of the ranks below this one. */
    public final void exScan(Object sendbuf, Object recvbuf, int count, Datatype type, Op op)
        throws MPIException {
        Calls.run(collectives().exclusiveScan(Datatype.data(sendbuf, count, type),
                                              Datatype.data(recvbuf, count, type), Op.on(op, type)));
    }

    /** Its nonblocking form. */
    public final Request iExScan(Buffer sendbuf, Buffer recvbuf, int count, Datatype type, Op op)
        throws MPIException {
        return Request.started(collectives().exclusiveScan(
            Datatype.data(sendbuf, count, type), Datatype.data(recvbuf, count, type), Op.on(op, type)));
    }

    /** The same in place. */
    public final void exScan(Object buf, int count, Datatype type, Op op) throws MPIException {
        Calls.run(
            collectives().exclusiveScan(Data.IN_PLACE, Datatype.data(buf, count, type), Op.on(op, type)));
    }

    /** Its nonblocking form. */
    public final Request iExScan(Buffer buf, int count, Datatype type, Op op) throws MPIException {
        return Request.started(
            collectives().exclusiveScan(Data.IN_PLACE, Datatype.data(buf, count, type), Op.on(op, type)));
    }

    public static String openPort() throws MPIException {
        return openPort(null);
    }

    public static String openPort(Info info) throws MPIException {
        return Calls.text((f, port) -> MPI_Open_port(Info.handle(info), port));
    }

    public static void closePort(String name) throws MPIException {
        Calls.run(f -> MPI_Close_port(f.text(name)));
    }

    public final Intercomm accept(String port, int root) throws MPIException {
        return accept(port, null, root);
    }

    public final Intercomm accept(String port, Info info, int root) throws MPIException {
        return Intercomm.from(
            f -> MPI_Comm_accept(f.text(port), Info.handle(info), root, comm.handle, f.result));
    }

    public final Intercomm connect(String port, int root) throws MPIException {
        return connect(port, null, root);
    }

    public final Intercomm connect(String port, Info info, int root) throws MPIException {
        return Intercomm.from(
            f -> MPI_Comm_connect(f.text(port), Info.handle(info), root, comm.handle, f.result));
    }

    public static void publishName(String service, String port) throws MPIException {
        publishName(service, null, port);
    }

    public static void publishName(String service, Info info, String port) throws MPIException {
        Calls.run(f -> MPI_Publish_name(f.text(service), Info.handle(info), f.text(port)));
    }

    public static void unpublishName(String service, String port) throws MPIException {
        unpublishName(service, null, port);
    }

    public static void unpublishName(String service, Info info, String port) throws MPIException {
        Calls.run(f -> MPI_Unpublish_name(f.text(service), Info.handle(info), f.text(port)));
    }

    public static String lookupName(String service) throws MPIException {
        return lookupName(service, null);
    }

    public static String lookupName(String service, Info info) throws MPIException {
        return Calls.text((f, port) -> MPI_Lookup_name(f.text(service), Info.handle(info), port));
    }

    /** Starts processes. {@code errcodes} may be null. */
    public final Intercomm spawn(String command, String[] argv, int maxprocs, Info info, int root,
                                 int[] errcodes) throws MPIException {
        return spawnMultiple(new String[] {command}, new String[][] {argv}, new int[] {maxprocs},
                             new Info[] {info}, root, errcodes);
    }

    /**
     * Starts several programs as one job. All but {@code root} and {@code errcodes} matter only at the root.
     */
    public final Intercomm spawnMultiple(String[] commands, String[][] argv, int[] maxprocs, Info[] info,
                                         int root, int[] errcodes) throws MPIException {
        Spawn spawn = getRank() == root ? new Spawn(commands, argv, maxprocs, info) : Spawn.NONE;
        return spawn.start(comm, root, errcodes);
    }
}
