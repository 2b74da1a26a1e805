package dunlin.internal;

import static dunlin.internal.Abi.*;
import static dunlin.internal.Frame.Access.*;

import java.lang.ref.Reference;
import mpi.MPIException;

/** Point-to-point calls and packing, on the handle of a communicator. */
public final class Messages {
    /** The four modes of sending. */
    public enum Mode { STANDARD, BUFFERED, SYNCHRONOUS, READY }

    private Messages() {}

    public static Call sending(Mode mode, Data data, int rank, int tag, long comm) {
        return f -> {
            long address = f.place(data, READ);
            switch (mode) {
            case BUFFERED:
                return MPI_Bsend(address, data.items(), data.handle(), rank, tag, comm, f.request());
            case SYNCHRONOUS:
                return MPI_Ssend(address, data.items(), data.handle(), rank, tag, comm, f.request());
            case READY:
                return MPI_Rsend(address, data.items(), data.handle(), rank, tag, comm, f.request());
            default:
                return MPI_Send(address, data.items(), data.handle(), rank, tag, comm, f.request());
            }
        };
    }

    public static Call receiving(Data data, int rank, int tag, long comm) {
        return f
            -> MPI_Recv(f.place(data, RECEIVE), data.items(), data.handle(), rank, tag, comm, f.status,
                        f.request());
    }

    /** The blocking standard send has a path of its own, which the compiler can inline whole. */
    public static void send(Data data, int rank, int tag, long comm) throws MPIException {
        try (Frame f = Calls.begin()) {
            Region region = Region.check(data, false);
            long light = region == null ? 0 : f.placeLightly(region, data);
            long address = light != 0 ? light : f.place(data, READ);
            Calls.end(f, MPI_Send(address, data.items(), data.handle(), rank, tag, comm, 0));
        } finally {
            Reference.reachabilityFence(data.buffer());
        }
    }

    /** So has the blocking receive. */
    public static Envelope receive(Data data, int rank, int tag, long comm) throws MPIException {
        try (Frame f = Calls.begin()) {
            Region region = Region.check(data, true);
            long light = region == null ? 0 : f.placeLightly(region, data);
            long address = light != 0 ? light : f.place(data, RECEIVE);
            Calls.end(f, MPI_Recv(address, data.items(), data.handle(), rank, tag, comm, f.status, 0));
            if (light != 0 && region.array != null) {
                f.copyFew(region, data, light, true);
            }
            return f.envelope();
        } finally {
            Reference.reachabilityFence(data.buffer());
        }
    }

    public static Envelope exchange(Data out, int destination, int sendTag, Data in, int source,
                                    int receiveTag, long comm) throws MPIException {
        return Calls.status(f
                            -> MPI_Sendrecv(f.place(out, READ), out.items(), out.handle(), destination,
                                            sendTag, f.place(in, RECEIVE), in.items(), in.handle(), source,
                                            receiveTag, comm, f.status, 0));
    }

    public static Envelope probe(int rank, int tag, long comm) throws MPIException {
        return Calls.status(f -> MPI_Probe(rank, tag, comm, f.status));
    }

    /** Returns null if there is no such message. */
    public static Envelope tryProbe(int rank, int tag, long comm) throws MPIException {
        return Calls.statusIfFlag(f -> MPI_Iprobe(rank, tag, comm, f.result, f.status));
    }

    public static int packedSize(int count, Type type, long comm) throws MPIException {
        return Calls.integer(f -> MPI_Pack_size(count, type.handle, comm, f.result));
    }

    /** Returns the position after the packed items. */
    public static int pack(Data data, byte[] packed, int position, long comm) throws MPIException {
        Data room = window(data, packed, position, comm);
        return position
            + (int) Calls.wide(f
                               -> MPI_Pack_c(f.place(data, READ), data.count(), data.handle(),
                                             f.place(room, UPDATE), room.count(), f.result(0), comm));
    }

    /** Returns the position after the unpacked items. */
    public static int unpack(byte[] packed, int position, Data data, long comm) throws MPIException {
        Data room = window(data, packed, position, comm);
        return position
            + (int) Calls.wide(f
                               -> MPI_Unpack_c(f.place(room, READ), room.count(), f.result(0),
                                               f.place(data, WRITE), data.count(), data.handle(), comm));
    }

    /** The bytes that the items take, so that a call does not copy the whole array. */
    private static Data window(Data data, byte[] packed, int position, long comm) throws MPIException {
        Errors.requireLength("packed bytes", packed, position);
        int bytes = packedSize(data.items(), data.type(), comm);
        if (position < 0 || bytes > packed.length - position) {
            throw Errors.of(
                position < 0 ? MPI_ERR_ARG : MPI_ERR_TRUNCATE,
                bytes + " packed bytes at position " + position + " do not fit an array of " + packed.length);
        }
        return new Data(packed, position, bytes, Type.BYTE);
    }
}
