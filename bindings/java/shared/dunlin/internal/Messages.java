package dunlin.internal;

import static dunlin.internal.Abi.*;
import static dunlin.internal.Frame.Access.*;

import java.lang.ref.Reference;
import java.nio.Buffer;
import mpi.MPIException;

/** Point-to-point calls and packing, on the handle of a communicator. */
public final class Messages {
    /** The four modes of sending. */
    public enum Mode { STANDARD, BUFFERED, SYNCHRONOUS, READY }

    /** {@link Pins} need a request, which costs about as much as copying 1 KiB that has no gaps. */
    private static final int MOST_BYTES_COPIED = 1 << 10;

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

    public static void send(Data data, int rank, int tag, long comm) throws MPIException {
        boolean mayPin = isWorthPinning(data) && rank != MPI_PROC_NULL && tag >= 0;
        if (!mayPin || exchangePinned(data, rank, tag, Data.NONE, MPI_PROC_NULL, 0, comm) == null) {
            sendUnpinned(data, rank, tag, comm);
        }
    }

    public static Envelope receive(Data data, int rank, int tag, long comm) throws MPIException {
        Envelope status = isWorthPinning(data) && isSource(rank, tag)
            ? exchangePinned(Data.NONE, MPI_PROC_NULL, 0, data, rank, tag, comm)
            : null;
        return status != null ? status : receiveUnpinned(data, rank, tag, comm);
    }

    public static Envelope exchange(Data out, int destination, int sendTag, Data in, int source,
                                    int receiveTag, long comm) throws MPIException {
        Envelope status =
            (isWorthPinning(out) || isWorthPinning(in)) && sendTag >= 0 && isSource(source, receiveTag)
            ? exchangePinned(out, destination, sendTag, in, source, receiveTag, comm)
            : null;
        return status != null ? status
                              : exchangeUnpinned(out, destination, sendTag, in, source, receiveTag, comm);
    }

    private static boolean isWorthPinning(Data data) {
        return data.bytes() > (data.type().dense ? MOST_BYTES_COPIED : 0)
            && (data.buffer() instanceof Buffer buffer ? buffer.hasArray()
                                                       : Element.of(data.buffer()) != null);
    }

    private static boolean isSource(int rank, int tag) {
        return rank != MPI_PROC_NULL && (tag >= 0 || tag == MPI_ANY_TAG);
    }

    /** Begins with pins, and does without them what that leaves undone. Null if it cannot begin. */
    private static Envelope exchangePinned(Data out, int destination, int sendTag, Data in, int source,
                                           int receiveTag, long comm) throws MPIException {
        Pending resent = Pending.NONE;
        try (Frame f = Calls.begin()) {
            f.pinArrays(Math.max(out.bytes(), in.bytes()));
            long from = f.place(out, READ);
            long to = f.place(in, RECEIVE);
            boolean sends = destination != MPI_PROC_NULL;
            if (sends && !Callers.beginSolo()) {
                return null;
            }
            int code;
            try {
                code =
                    f.pins().exchange(from, out.items(), out.handle(), destination, sendTag, to, in.items(),
                                      in.handle(), source, receiveTag, comm, f.status, f.result);
                if (code == Pins.DECLINED) {
                    return null;
                }
                // This comes before the delivery, which may throw, or overwrite the bytes to be sent.
                if ((f.intAt(f.result) & Pins.SEND) != 0) {
                    resent = Calls.start(sending(Mode.STANDARD, out, destination, sendTag, comm));
                }
            } finally {
                if (sends) {
                    Callers.endSolo();
                }
            }
            if ((f.intAt(f.result) & Pins.RECEIVE) != 0) {
                Errors.check(code);
                return receiveUnpinned(in, source, receiveTag, comm);
            }
            Calls.end(f, code);
            return f.envelope();
        } finally {
            if (resent.isActive()) {
                resent.await();
            }
        }
    }

    /** The blocking standard send has a path of its own, which the compiler can inline whole. */
    private static void sendUnpinned(Data data, int rank, int tag, long comm) throws MPIException {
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
    private static Envelope receiveUnpinned(Data data, int rank, int tag, long comm) throws MPIException {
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

    private static Envelope exchangeUnpinned(Data out, int destination, int sendTag, Data in, int source,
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
        return convert(data, packed, position, comm, false);
    }

    /** Returns the position after the unpacked items. */
    public static int unpack(byte[] packed, int position, Data data, long comm) throws MPIException {
        return convert(data, packed, position, comm, true);
    }

    private static int convert(Data data, byte[] packed, int position, long comm, boolean unpacks)
        throws MPIException {
        Errors.requireLength("packed bytes", packed, position);
        int bytes = packedSize(data.items(), data.type(), comm);
        if (position < 0 || bytes > packed.length - position) {
            throw Errors.of(
                position < 0 ? MPI_ERR_ARG : MPI_ERR_TRUNCATE,
                bytes + " packed bytes at position " + position + " do not fit an array of " + packed.length);
        }
        Region region = Region.check(data, unpacks);
        if (region != null) {
            long base = region.array == null ? Memory.addressOf((Buffer) data.buffer()) : 0;
            Errors.check(Memory.pack(region.array, base + region.origin, data.count(), data.handle(), packed,
                                     position, bytes, comm, unpacks));
            Reference.reachabilityFence(data.buffer());
        }
        return position + (int) data.bytes();
    }
}
