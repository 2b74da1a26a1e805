package mpi;

import static dunlin.internal.Abi.*;

import dunlin.internal.Call;
import dunlin.internal.Calls;
import dunlin.internal.Data;
import dunlin.internal.Frame;
import dunlin.internal.Region;
import dunlin.internal.Type;
import java.lang.ref.Reference;
import java.nio.Buffer;

/**
 * The accesses to a {@link Win}, and the calls that complete them. Their buffers must be direct, and stay
 * alive until then.
 */
abstract class RemoteAccess {
    private record Target(int rank, int displacement, int count, Type type) {}

    long handle;
    final Loans loans = new Loans();

    RemoteAccess() {}

    public final void put(Buffer origin, int orgCount, Datatype orgType, int targetRank, int targetDisp,
                          int targetCount, Datatype targetType) throws MPIException {
        Calls.run(putting(Datatype.data(origin, orgCount, orgType),
                          target(targetRank, targetDisp, targetCount, targetType)));
    }

    public final Request rPut(Buffer origin, int orgCount, Datatype orgType, int targetRank, int targetDisp,
                              int targetCount, Datatype targetType) throws MPIException {
        return Request.started(putting(Datatype.data(origin, orgCount, orgType),
                                       target(targetRank, targetDisp, targetCount, targetType)));
    }

    public final void get(Buffer origin, int orgCount, Datatype orgType, int targetRank, int targetDisp,
                          int targetCount, Datatype targetType) throws MPIException {
        Calls.run(getting(Datatype.data(origin, orgCount, orgType),
                          target(targetRank, targetDisp, targetCount, targetType)));
    }

    public final Request rGet(Buffer origin, int orgCount, Datatype orgType, int targetRank, int targetDisp,
                              int targetCount, Datatype targetType) throws MPIException {
        return Request.started(getting(Datatype.data(origin, orgCount, orgType),
                                       target(targetRank, targetDisp, targetCount, targetType)));
    }

    /** Combines the items with the target's by a predefined operation, each atomically. */
    public final void accumulate(Buffer origin, int orgCount, Datatype orgType, int targetRank,
                                 int targetDisp, int targetCount, Datatype targetType, Op op)
        throws MPIException {
        Calls.run(accumulating(Datatype.data(origin, orgCount, orgType),
                               target(targetRank, targetDisp, targetCount, targetType), op));
    }

    public final Request rAccumulate(Buffer origin, int orgCount, Datatype orgType, int targetRank,
                                     int targetDisp, int targetCount, Datatype targetType, Op op)
        throws MPIException {
        return Request.started(accumulating(Datatype.data(origin, orgCount, orgType),
                                            target(targetRank, targetDisp, targetCount, targetType), op));
    }

    /** Accumulates, and fetches the target's items as they were before. */
    public final void getAccumulate(Buffer origin, int orgCount, Datatype orgType, Buffer resultAddr,
                                    int resultCount, Datatype resultType, int targetRank, int targetDisp,
                                    int targetCount, Datatype targetType, Op op) throws MPIException {
        Calls.run(fetching(Datatype.data(origin, orgCount, orgType),
                           Datatype.data(resultAddr, resultCount, resultType),
                           target(targetRank, targetDisp, targetCount, targetType), op));
    }

    public final Request rGetAccumulate(Buffer origin, int orgCount, Datatype orgType, Buffer resultAddr,
                                        int resultCount, Datatype resultType, int targetRank, int targetDisp,
                                        int targetCount, Datatype targetType, Op op) throws MPIException {
        return Request.started(fetching(Datatype.data(origin, orgCount, orgType),
                                        Datatype.data(resultAddr, resultCount, resultType),
                                        target(targetRank, targetDisp, targetCount, targetType), op));
    }

    public final void compareAndSwap(Buffer origin, Buffer compareAddr, Buffer resultAddr,
                                     Datatype targetType, int targetRank, int targetDisp)
        throws MPIException {
        Target to = target(targetRank, targetDisp, 1, targetType);
        Calls.run(f
                  -> MPI_Compare_and_swap(lend(f, Datatype.data(origin, 1, targetType), to, false),
                                          lend(f, Datatype.data(compareAddr, 1, targetType), to, false),
                                          lend(f, Datatype.data(resultAddr, 1, targetType), to, true),
                                          to.type.handle, targetRank, targetDisp, handle));
    }

    public final void fetchAndOp(Buffer origin, Buffer resultAddr, Datatype dataType, int targetRank,
                                 int targetDisp, Op op) throws MPIException {
        Target to = target(targetRank, targetDisp, 1, dataType);
        Data operand = op == MPI.NO_OP ? Data.NONE : Datatype.data(origin, 1, dataType);
        Calls.run(f
                  -> MPI_Fetch_and_op(
                      lend(f, operand, to, false), lend(f, Datatype.data(resultAddr, 1, dataType), to, true),
                      to.type.numericHandle(op.handle), targetRank, targetDisp, op.handle, handle));
    }

    private static Target target(int rank, int displacement, int count, Datatype type) {
        return new Target(rank, displacement, count, Datatype.core(type));
    }

    private Call putting(Data data, Target to) {
        return f
            -> MPI_Put(lend(f, data, to, false), data.items(), data.handle(), to.rank, to.displacement,
                       to.count, to.type.handle, handle, f.request());
    }

    private Call getting(Data data, Target from) {
        return f
            -> MPI_Get(lend(f, data, from, true), data.items(), data.handle(), from.rank, from.displacement,
                       from.count, from.type.handle, handle, f.request());
    }

    private Call accumulating(Data data, Target to, Op op) {
        return f
            -> MPI_Accumulate(lend(f, data, to, false), data.items(), data.type().numericHandle(op.handle),
                              to.rank, to.displacement, to.count, to.type.numericHandle(op.handle), op.handle,
                              handle, f.request());
    }

    private Call fetching(Data operand, Data result, Target to, Op op) {
        Data data = op == MPI.NO_OP ? Data.NONE : operand;
        return f
            -> MPI_Get_accumulate(lend(f, data, to, false), data.items(),
                                  data.type().numericHandle(op.handle), lend(f, result, to, true),
                                  result.items(), result.type().numericHandle(op.handle), to.rank,
                                  to.displacement, to.count, to.type.numericHandle(op.handle), op.handle,
                                  handle, f.request());
    }

    /** A request keeps its own buffers alive. The window keeps those of the other accesses. */
    private long lend(Frame frame, Data data, Target target, boolean written) throws MPIException {
        long address = Region.directAddress(data, written);
        if (address != 0) {
            frame.keep(data.buffer());
        }
        if (address != 0 && frame.request() == 0) {
            loans.add(target.rank, data.buffer());
        }
        return address;
    }

    /** Makes a call that completes some accesses, and then lets go of their buffers. */
    static void completing(Loans.Taken earlier, Call call) throws MPIException {
        boolean completed = false;
        try {
            Calls.run(call);
            completed = true;
        } finally {
            if (!completed) {
                earlier.putBack();
            }
            Reference.reachabilityFence(earlier);
        }
    }

    public final void fence(int assertion) throws MPIException {
        completing(loans.takeAll(), f -> MPI_Win_fence(assertion, handle));
    }

    public final void complete() throws MPIException {
        completing(loans.takeAll(), f -> MPI_Win_complete(handle));
    }

    public final void unlock(int rank) throws MPIException {
        completing(loans.take(rank), f -> MPI_Win_unlock(rank, handle));
    }

    public final void unlockAll() throws MPIException {
        completing(loans.takeAll(), f -> MPI_Win_unlock_all(handle));
    }

    public final void flush(int targetRank) throws MPIException {
        completing(loans.take(targetRank), f -> MPI_Win_flush(targetRank, handle));
    }

    public final void flushAll() throws MPIException {
        completing(loans.takeAll(), f -> MPI_Win_flush_all(handle));
    }

    public final void flushLocal(int targetRank) throws MPIException {
        completing(loans.take(targetRank), f -> MPI_Win_flush_local(targetRank, handle));
    }

    public final void flushLocalAll() throws MPIException {
        completing(loans.takeAll(), f -> MPI_Win_flush_local_all(handle));
    }
}
