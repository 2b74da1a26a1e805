package mpi;

import dunlin.internal.Pending;
import dunlin.internal.Persistent;

/** A persistent request, which can be started again each time that it is complete. */
public final class Prequest extends Request {
    private final Persistent operation;

    Prequest(Persistent operation) {
        super(Pending.NONE);
        this.operation = operation;
    }

    public void start() throws MPIException {
        pending = operation.start(pending);
    }

    public static void startAll(Prequest[] requests) throws MPIException {
        for (Prequest request : requests) {
            request.start();
        }
    }

    @Override
    public void free() throws MPIException {
        super.free();
        operation.free();
    }

    @Override
    public boolean isNull() {
        return operation.isFreed();
    }
}
