package dunlin.internal;

import static dunlin.internal.Abi.*;

import java.nio.charset.StandardCharsets;
import mpi.MPIException;

/** The ways to make a {@link Call}, by what it returns. Each throws if MPI reports an error. */
public final class Calls {
    /** Reads what a call has left in its frame. */
    public interface Reader<T> {
        T read(Frame frame) throws MPIException;
    }

    /** A call that writes a C string at an address. */
    public interface TextCall {
        int make(Frame frame, long text) throws MPIException;
    }

    private Calls() {}

    public static <T> T make(Call call, Reader<T> reader) throws MPIException {
        try (Frame frame = begin()) {
            end(frame, call.make(frame));
            return reader.read(frame);
        }
    }

    static Frame begin() throws MPIException {
        Environment.requireRunning();
        return Frame.open();
    }

    static void end(Frame frame, int code) throws MPIException {
        Errors.check(code);
        frame.deliver();
        Pending.collectFreed();
    }

    public static void run(Call call) throws MPIException {
        try (Frame frame = begin()) {
            end(frame, call.make(frame));
        }
    }

    /** Returns the int at {@link Frame#result}. */
    public static int integer(Call call) throws MPIException {
        return make(call, f -> f.intAt(f.result));
    }

    public static boolean flag(Call call) throws MPIException {
        return integer(call) != 0;
    }

    /** Returns the handle, size or offset at {@link Frame#result}. */
    public static long wide(Call call) throws MPIException {
        return make(call, f -> f.longAt(f.result));
    }

    public static Envelope status(Call call) throws MPIException {
        return make(call, Frame::envelope);
    }

    /** Returns the status if the flag at {@link Frame#result} is set, and otherwise null. */
    public static Envelope statusIfFlag(Call call) throws MPIException {
        return make(call, f -> f.intAt(f.result) != 0 ? f.envelope() : null);
    }

    /** Has room for the longest of MPI's strings. */
    public static String text(TextCall call) throws MPIException {
        Environment.requireRunning();
        return textAtAnyTime(call);
    }

    static String textAtAnyTime(TextCall call) throws MPIException {
        byte[] bytes = new byte[MPI_MAX_LIBRARY_VERSION_STRING + 1];
        try (Frame frame = Frame.open()) {
            Errors.check(call.make(frame, frame.inOut(bytes)));
            frame.deliver();
        }
        int length = 0;
        while (bytes[length] != 0) {
            length++;
        }
        return new String(bytes, 0, length, StandardCharsets.UTF_8);
    }

    /** Makes the nonblocking form of the call. */
    public static Pending start(Call call) throws MPIException {
        Environment.requireRunning();
        Pending.collectFreed();
        Frame frame = Frame.openSpare();
        frame.makeNonblocking();
        return new Pending(leaveOpen(frame, call));
    }

    /** Makes a call whose buffers stay in use. The caller delivers and closes the frame. */
    public static Frame leaveOpen(Call call) throws MPIException {
        Environment.requireRunning();
        return leaveOpen(Frame.openSpare(), call);
    }

    private static Frame leaveOpen(Frame frame, Call call) throws MPIException {
        boolean made = false;
        try {
            Errors.check(call.make(frame));
            made = true;
            return frame;
        } finally {
            if (!made) {
                frame.close();
            }
        }
    }
}
