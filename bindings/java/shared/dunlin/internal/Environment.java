package dunlin.internal;

import static dunlin.internal.Abi.*;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import mpi.MPIException;

/** Starts and ends MPI, and holds what a process has only once. */
public final class Environment {
    /** What must end before MPI does. */
    public static final Set<Runnable> BEFORE_FINISH = ConcurrentHashMap.newKeySet();

    private static volatile boolean running;
    private static boolean initialized;
    private static volatile boolean hasThreads;

    private Environment() {}

    /** Starts MPI so that errors come back as codes, and returns the level of thread support. */
    public static synchronized int start(int required) throws MPIException {
        if (initialized) {
            throw Errors.of(MPI_ERR_OTHER, "MPI can be initialized only once");
        }
        if (required != MPI_THREAD_SINGLE && required != MPI_THREAD_FUNNELED
            && required != MPI_THREAD_SERIALIZED && required != MPI_THREAD_MULTIPLE) {
            throw Errors.of(MPI_ERR_ARG, required + " is not a level of thread support");
        }
        try (Frame frame = Frame.open()) {
            Errors.check(MPI_Init_thread(0, 0, required, frame.result));
            initialized = true;
            running = true;
            hasThreads = frame.intAt(frame.result) == MPI_THREAD_MULTIPLE;
            ProgramClasses.rememberCaller();
            Errors.check(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN));
            Errors.check(MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN));
            // MPI cannot keep the address of an array, and programs for both APIs count on room that they
            // never attached.
            Errors.check(MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0));
            return frame.intAt(frame.result);
        }
    }

    public static void finish() throws MPIException {
        requireRunning();
        BEFORE_FINISH.forEach(Runnable::run);
        synchronized (Environment.class) {
            requireRunning();
            Pending.abandonAll();
            Type.freeSpareDuplicates();
            Errors.check(MPI_Finalize());
            running = false;
        }
    }

    /**
     * Lets a thread of the binding's call MPI beside the program's, until {@link #removeThread}; or gives
     * false.
     */
    public static boolean addThread() {
        return countThread(1) || hasThreads;
    }

    public static void removeThread() {
        countThread(-1);
    }

    /** False under another MPI, which allows the thread only at MPI_THREAD_MULTIPLE. */
    private static native boolean countThread(int change);

    public static boolean isRunning() {
        return running;
    }

    public static synchronized boolean isInitialized() {
        return initialized;
    }

    public static synchronized boolean isFinalized() {
        return initialized && !running;
    }

    /** MPI would end the process, since no error handler applies while it is not running. */
    public static void requireRunning() throws MPIException {
        if (!running) {
            throw Errors.of(
                MPI_ERR_OTHER,
                isInitialized() ? "MPI.Finalize has been called" : "MPI.Init has not been called");
        }
    }

    public static int threadLevel() throws MPIException {
        return Calls.integer(f -> MPI_Query_thread(f.result));
    }

    public static boolean isMainThread() throws MPIException {
        return Calls.flag(f -> MPI_Is_thread_main(f.result));
    }

    public static String processorName() throws MPIException {
        return Calls.text((f, name) -> MPI_Get_processor_name(name, f.result));
    }

    public static String libraryVersion() throws MPIException {
        return Calls.textAtAnyTime((f, version) -> MPI_Get_library_version(version, f.result));
    }

    /** Waits until the buffered messages have left. */
    public static void flushBufferedSends() throws MPIException {
        Calls.run(f -> MPI_Buffer_flush(0));
    }

    /** The int that a predefined attribute points to. */
    public static int intAt(long address) {
        int[] value = new int[1];
        Memory.copy(value, 0, address, Integer.BYTES, true);
        return value[0];
    }

    public static long longAt(long address) {
        long[] value = new long[1];
        Memory.copy(value, 0, address, Long.BYTES, true);
        return value[0];
    }
}
