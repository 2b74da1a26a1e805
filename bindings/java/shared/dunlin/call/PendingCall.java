package dunlin.call;

/** A call that has been started. Wait for each one, in any order, or its memory is never freed. */
public final class PendingCall<R> {
    private final CallClient client;
    private final Signature signature;
    private long handle;
    private R results;
    private RuntimeException failure;

    PendingCall(CallClient client, long handle, Signature signature) {
        this.client = client;
        this.handle = handle;
        this.signature = signature;
    }

    /** Whether the servers' answer has arrived. It never waits. */
    public boolean test() {
        synchronized (client) {
            if (handle == 0) {
                return true;
            }
            Native.requireRunning();
            return Native.test(handle);
        }
    }

    /**
     * Waits for the servers, and gives their results. It may be repeated.
     *
     * @throws CallException if the call failed
     */
    public R await() {
        synchronized (client) {
            if (handle != 0) {
                receive();
            }
            if (failure != null) {
                throw failure;
            }
            return results;
        }
    }

    @SuppressWarnings("unchecked") // R is the method's return type.
    private void receive() {
        Native.requireRunning();
        long pending = handle;
        handle = 0;
        try {
            results = (R) signature.receive(received -> Native.await(pending, received));
        } catch (RuntimeException thrown) {
            failure = thrown;
        }
    }
}
