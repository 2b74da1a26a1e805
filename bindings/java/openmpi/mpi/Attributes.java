package mpi;

import static dunlin.internal.Abi.*;

import dunlin.internal.Environment;
import dunlin.internal.Errors;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** The Java objects that are cached on a communicator, a datatype or a window. MPI never sees them. */
final class Attributes {
    /** Above the keys that MPI predefines. */
    private static final int FIRST_KEY = 1024;
    private static final AtomicInteger NEXT_KEY = new AtomicInteger(FIRST_KEY);

    private final Map<Integer, Object> values = Collections.synchronizedMap(new HashMap<>());

    static int createKey() throws MPIException {
        Environment.requireRunning();
        return NEXT_KEY.getAndIncrement();
    }

    /** A key is never used again, so a freed one needs no record. */
    static void freeKey(int key) throws MPIException {
        checked(key);
    }

    static boolean isKey(int key) {
        return key >= FIRST_KEY && key < NEXT_KEY.get();
    }

    private static int checked(int key) throws MPIException {
        if (!isKey(key)) {
            throw Errors.of(MPI_ERR_KEYVAL, key + " is not a key from createKeyval");
        }
        return key;
    }

    void set(int key, Object value) throws MPIException {
        values.put(checked(key), value);
    }

    Object get(int key) throws MPIException {
        return values.get(checked(key));
    }

    void delete(int key) throws MPIException {
        values.remove(checked(key));
    }

    void copyTo(Attributes other) {
        synchronized (values) {
            other.values.putAll(values);
        }
    }
}
