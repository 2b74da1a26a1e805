package mpi;

import dunlin.internal.Pending;
import dunlin.internal.Persistent;
import java.util.Arrays;

/** A persistent request. Each start sends what the array holds at that moment. */
public class Prequest extends Request {
    private final Persistent operation;

    Prequest(Persistent operation) {
        super(Pending.NONE);
        this.operation = operation;
    }

    public void Start() {
        pending = operation.start(pending);
    }

    public static void Startall(Prequest[] requests) {
        Arrays.stream(requests).forEach(Prequest::Start);
    }

    @Override
    public void Free() {
        super.Free();
        operation.free();
    }

    @Override
    public boolean Is_null() {
        return operation.isFreed();
    }
}
