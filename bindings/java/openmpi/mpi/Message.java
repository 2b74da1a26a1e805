package mpi;

import static dunlin.internal.Abi.*;
import static dunlin.internal.Frame.Access.*;

import dunlin.internal.Call;
import dunlin.internal.Calls;
import dunlin.internal.Data;
import dunlin.internal.Envelope;
import dunlin.internal.Frame;
import java.nio.Buffer;

/** A message that a probe has taken out of matching, so that no other thread can receive it. */
public final class Message {
    private long handle = MPI_MESSAGE_NULL;

    public Message() {}

    public boolean isNull() {
        return handle == MPI_MESSAGE_NULL;
    }

    public boolean isNoProc() {
        return handle == MPI_MESSAGE_NO_PROC;
    }

    public Status mProbe(int source, int tag, Comm comm) throws MPIException {
        return new Status(Calls.status(
            f -> take(f, MPI_Mprobe(source, tag, comm.nativeHandle(), f.result(handle), f.status))));
    }

    /** Returns null if there is no such message. */
    public Status imProbe(int source, int tag, Comm comm) throws MPIException {
        long[] found = new long[1];
        Envelope status = Calls.statusIfFlag(
            f -> MPI_Improbe(source, tag, comm.nativeHandle(), f.result, f.inOut(found), f.status));
        handle = status == null ? handle : found[0];
        return Status.of(status);
    }

    public Status mRecv(Object buf, int count, Datatype type) throws MPIException {
        return new Status(Calls.status(receiving(Datatype.data(buf, count, type))));
    }

    public Request imRecv(Buffer buf, int count, Datatype type) throws MPIException {
        return Request.started(receiving(Datatype.data(buf, count, type)));
    }

    private Call receiving(Data data) {
        return f
            -> take(f,
                    MPI_Mrecv(f.place(data, RECEIVE), data.items(), data.handle(), f.result(handle), f.status,
                              f.request()));
    }

    /** Takes the handle that a call has left, whether or not it failed. */
    private int take(Frame frame, int code) {
        handle = frame.longAt(frame.result);
        return code;
    }
}
