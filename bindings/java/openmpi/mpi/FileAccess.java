package mpi;

import static dunlin.internal.Abi.*;
import static dunlin.internal.Frame.Access.*;

import dunlin.internal.Call;
import dunlin.internal.Calls;
import dunlin.internal.Data;
import dunlin.internal.Envelope;
import dunlin.internal.Frame;
import java.nio.Buffer;

/** The reads and writes of a {@link File}. An offset counts the elementary types of the view. */
abstract class FileAccess {
    /** A function of MPI that moves items between the file and memory. */
    private interface Transfer {
        int make(Frame frame, long address, int count, long type);
    }

    long handle;
    /** The arguments of the split collective access that is under way, or null. */
    private Frame split;
    private long splitAddress;

    FileAccess(long handle) {
        this.handle = handle;
    }

    /** Reads at an offset. */
    public final Status readAt(long offset, Object buf, int count, Datatype type) throws MPIException {
        return new Status(Calls.status(transfer(buf, count, type, RECEIVE, readingAt(offset))));
    }

    /** Its nonblocking form. */
    public final Request iReadAt(long offset, Buffer buf, int count, Datatype type) throws MPIException {
        return Request.started(transfer(buf, count, type, RECEIVE, readingAt(offset)));
    }

    /** Reads at an offset, collectively. */
    public final Status readAtAll(long offset, Object buf, int count, Datatype type) throws MPIException {
        return new Status(Calls.status(transfer(buf, count, type, RECEIVE, readingAtAll(offset))));
    }

    /** Its nonblocking form. */
    public final Request iReadAtAll(long offset, Buffer buf, int count, Datatype type) throws MPIException {
        return Request.started(transfer(buf, count, type, RECEIVE, readingAtAll(offset)));
    }

    /** Its first half. */
    public final void readAtAllBegin(long offset, Object buf, int count, Datatype type) throws MPIException {
        split = Calls.leaveOpen(
            transfer(buf, count, type, RECEIVE,
                     (f, at, n, t) -> MPI_File_read_at_all_begin(handle, offset, begun(at), n, t)));
    }

    /** Its second half. */
    public final Status readAtAllEnd(Object buf) throws MPIException {
        return end(f -> MPI_File_read_at_all_end(handle, splitAddress, f.status));
    }

    /** Reads at this process's position. */
    public final Status read(Object buf, int count, Datatype type) throws MPIException {
        return new Status(Calls.status(transfer(buf, count, type, RECEIVE, reading())));
    }

    /** Its nonblocking form. */
    public final Request iRead(Buffer buf, int count, Datatype type) throws MPIException {
        return Request.started(transfer(buf, count, type, RECEIVE, reading()));
    }

    /** Reads at this process's position, collectively. */
    public final Status readAll(Object buf, int count, Datatype type) throws MPIException {
        return new Status(Calls.status(transfer(buf, count, type, RECEIVE, readingAll())));
    }

    /** Its nonblocking form. */
    public final Request iReadAll(Buffer buf, int count, Datatype type) throws MPIException {
        return Request.started(transfer(buf, count, type, RECEIVE, readingAll()));
    }

    /** Its first half. */
    public final void readAllBegin(Object buf, int count, Datatype type) throws MPIException {
        split = Calls.leaveOpen(transfer(buf, count, type, RECEIVE,
                                         (f, at, n, t) -> MPI_File_read_all_begin(handle, begun(at), n, t)));
    }

    /** Its second half. */
    public final Status readAllEnd(Object buf) throws MPIException {
        return end(f -> MPI_File_read_all_end(handle, splitAddress, f.status));
    }

    /** Reads at the position that all processes share. */
    public final Status readShared(Object buf, int count, Datatype type) throws MPIException {
        return new Status(Calls.status(transfer(buf, count, type, RECEIVE, readingShared())));
    }

    /** Its nonblocking form. */
    public final Request iReadShared(Buffer buf, int count, Datatype type) throws MPIException {
        return Request.started(transfer(buf, count, type, RECEIVE, readingShared()));
    }

    /** Reads at the shared position, in rank order. */
    public final Status readOrdered(Object buf, int count, Datatype type) throws MPIException {
        return new Status(Calls.status(transfer(
            buf, count, type, RECEIVE, (f, at, n, t) -> MPI_File_read_ordered(handle, at, n, t, f.status))));
    }

    /** Its first half. */
    public final void readOrderedBegin(Object buf, int count, Datatype type) throws MPIException {
        split =
            Calls.leaveOpen(transfer(buf, count, type, RECEIVE,
                                     (f, at, n, t) -> MPI_File_read_ordered_begin(handle, begun(at), n, t)));
    }

    /** Its second half. */
    public final Status readOrderedEnd(Object buf) throws MPIException {
        return end(f -> MPI_File_read_ordered_end(handle, splitAddress, f.status));
    }

    /** Writes at an offset. */
    public final Status writeAt(long offset, Object buf, int count, Datatype type) throws MPIException {
        return new Status(Calls.status(transfer(buf, count, type, READ, writingAt(offset))));
    }

    /** Its nonblocking form. */
    public final Request iWriteAt(long offset, Buffer buf, int count, Datatype type) throws MPIException {
        return Request.started(transfer(buf, count, type, READ, writingAt(offset)));
    }

    /** Writes at an offset, collectively. */
    public final Status writeAtAll(long offset, Object buf, int count, Datatype type) throws MPIException {
        return new Status(Calls.status(transfer(buf, count, type, READ, writingAtAll(offset))));
    }

    /** Its nonblocking form. */
    public final Request iWriteAtAll(long offset, Buffer buf, int count, Datatype type) throws MPIException {
        return Request.started(transfer(buf, count, type, READ, writingAtAll(offset)));
    }

    /** Its first half. */
    public final void writeAtAllBegin(long offset, Object buf, int count, Datatype type) throws MPIException {
        split = Calls.leaveOpen(
            transfer(buf, count, type, READ,
                     (f, at, n, t) -> MPI_File_write_at_all_begin(handle, offset, begun(at), n, t)));
    }

    /** Its second half. */
    public final Status writeAtAllEnd(Object buf) throws MPIException {
        return end(f -> MPI_File_write_at_all_end(handle, splitAddress, f.status));
    }

    /** Writes at this process's position. */
    public final Status write(Object buf, int count, Datatype type) throws MPIException {
        return new Status(Calls.status(transfer(buf, count, type, READ, writing())));
    }

    /** Its nonblocking form. */
    public final Request iWrite(Buffer buf, int count, Datatype type) throws MPIException {
        return Request.started(transfer(buf, count, type, READ, writing()));
    }

    /** Writes at this process's position, collectively. */
    public final Status writeAll(Object buf, int count, Datatype type) throws MPIException {
        return new Status(Calls.status(transfer(buf, count, type, READ, writingAll())));
    }

    /** Its nonblocking form. */
    public final Request iWriteAll(Buffer buf, int count, Datatype type) throws MPIException {
        return Request.started(transfer(buf, count, type, READ, writingAll()));
    }

    /** Its first half. */
    public final void writeAllBegin(Object buf, int count, Datatype type) throws MPIException {
        split = Calls.leaveOpen(transfer(buf, count, type, READ,
                                         (f, at, n, t) -> MPI_File_write_all_begin(handle, begun(at), n, t)));
    }

    /** Its second half. */
    public final Status writeAllEnd(Object buf) throws MPIException {
        return end(f -> MPI_File_write_all_end(handle, splitAddress, f.status));
    }

    /** Writes at the position that all processes share. */
    public final Status writeShared(Object buf, int count, Datatype type) throws MPIException {
        return new Status(Calls.status(transfer(buf, count, type, READ, writingShared())));
    }

    /** Its nonblocking form. */
    public final Request iWriteShared(Buffer buf, int count, Datatype type) throws MPIException {
        return Request.started(transfer(buf, count, type, READ, writingShared()));
    }

    /** Writes at the shared position, in rank order. */
    public final Status writeOrdered(Object buf, int count, Datatype type) throws MPIException {
        return new Status(Calls.status(transfer(
            buf, count, type, READ, (f, at, n, t) -> MPI_File_write_ordered(handle, at, n, t, f.status))));
    }

    /** Its first half. */
    public final void writeOrderedBegin(Object buf, int count, Datatype type) throws MPIException {
        split = Calls.leaveOpen(transfer(
            buf, count, type, READ, (f, at, n, t) -> MPI_File_write_ordered_begin(handle, begun(at), n, t)));
    }

    /** Its second half. */
    public final Status writeOrderedEnd(Object buf) throws MPIException {
        return end(f -> MPI_File_write_ordered_end(handle, splitAddress, f.status));
    }

    private Transfer readingAt(long offset) {
        return (f, at, n, t) -> MPI_File_read_at(handle, offset, at, n, t, f.status, f.request());
    }

    private Transfer readingAtAll(long offset) {
        return (f, at, n, t) -> MPI_File_read_at_all(handle, offset, at, n, t, f.status, f.request());
    }

    private Transfer reading() {
        return (f, at, n, t) -> MPI_File_read(handle, at, n, t, f.status, f.request());
    }

    private Transfer readingAll() {
        return (f, at, n, t) -> MPI_File_read_all(handle, at, n, t, f.status, f.request());
    }

    private Transfer readingShared() {
        return (f, at, n, t) -> MPI_File_read_shared(handle, at, n, t, f.status, f.request());
    }

    private Transfer writingAt(long offset) {
        return (f, at, n, t) -> MPI_File_write_at(handle, offset, at, n, t, f.status, f.request());
    }

    private Transfer writingAtAll(long offset) {
        return (f, at, n, t) -> MPI_File_write_at_all(handle, offset, at, n, t, f.status, f.request());
    }

    private Transfer writing() {
        return (f, at, n, t) -> MPI_File_write(handle, at, n, t, f.status, f.request());
    }

    private Transfer writingAll() {
        return (f, at, n, t) -> MPI_File_write_all(handle, at, n, t, f.status, f.request());
    }

    private Transfer writingShared() {
        return (f, at, n, t) -> MPI_File_write_shared(handle, at, n, t, f.status, f.request());
    }

    private static Call transfer(Object buffer, int count, Datatype type, Frame.Access access,
                                 Transfer transfer) {
        Data data = Datatype.data(buffer, count, type);
        return f -> transfer.make(f, f.place(data, access), count, data.handle());
    }

    private long begun(long address) {
        splitAddress = split == null ? address : splitAddress;
        return address;
    }

    private Status end(Call call) throws MPIException {
        Envelope status = Calls.status(call);
        try (Frame begun = split) {
            split = null;
            begun.status(status);
            begun.deliver();
        }
        return new Status(status);
    }
}
