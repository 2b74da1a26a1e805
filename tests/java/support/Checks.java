import static org.junit.jupiter.api.Assertions.*;

import java.lang.ref.WeakReference;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import mpi.MPIException;
import org.junit.jupiter.api.function.Executable;

/** What the tests of both APIs share. */
final class Checks {
    /** Long enough that a message waits for its receive. */
    static final int LONG = 100_000;

    private Checks() {}

    static MPIException assertError(int errorClass, Executable call) {
        MPIException error = assertThrows(MPIException.class, call);
        assertEquals(errorClass, error.getErrorClass(), error.getMessage());
        assertFalse(error.getMessage().isEmpty());
        return error;
    }

    static int[] ints(int length, IntUnaryOperator value) {
        return IntStream.range(0, length).map(value).toArray();
    }

    static boolean survivesCollection(WeakReference<?> reference) {
        System.gc();
        return reference.get() != null;
    }

    /**
     * Starts a thread that collects garbage once this one is inside a function of MPI that fits a pattern.
     */
    static Thread collectWhileIn(String functions, Runnable afterwards) {
        Thread caller = Thread.currentThread();
        Thread collector = new Thread(() -> {
            while (!isIn(caller, functions)) {
                Thread.yield();
            }
            WeakReference<Object> garbage = new WeakReference<>(new Object());
            // The JVM skips a collection that is asked for while the call still has an array pinned.
            while (survivesCollection(garbage)) {
                Thread.yield();
            }
            afterwards.run();
        });
        collector.start();
        return collector;
    }

    private static boolean isIn(Thread thread, String functions) {
        StackTraceElement[] stack = thread.getStackTrace();
        return stack.length > 0 && stack[0].getMethodName().matches(functions);
    }
}
