package dunlin.call;

/**
 * The call that a server's method is running. Only the serving thread may use it, until the method returns.
 */
public final class Invocation {
    private static final ThreadLocal<Invocation> CURRENT = new ThreadLocal<>();

    private final Thread thread = Thread.currentThread();
    private final Invocation outer = CURRENT.get();
    /** A dunlin_invocation, or 0 between calls. */
    long handle;

    private Invocation() {}

    /** Makes this thread a serving one, until {@link #leave}. */
    static Invocation enter() {
        Invocation invocation = new Invocation();
        CURRENT.set(invocation);
        return invocation;
    }

    void leave() {
        CURRENT.set(outer);
    }

    /**
     * The call that this thread is running.
     *
     * @throws IllegalStateException outside a server's method
     */
    public static Invocation current() {
        Invocation invocation = CURRENT.get();
        if (invocation == null || invocation.handle == 0) {
            throw new IllegalStateException("this thread is not running a method of a service");
        }
        return invocation;
    }

    /** Whether a client has given up the call. The servers may learn that at different times. */
    public boolean isCancelled() {
        return Native.isCancelled(running());
    }

    /**
     * Has the servers choose their parts anew, in the calls that the clients make once they have waited for
     * this one.
     */
    public void chooseAgain() {
        Native.chooseAgain(running());
    }

    private long running() {
        if (Thread.currentThread() != thread || handle == 0) {
            throw new IllegalStateException("only the serving thread may use a call, while its method runs");
        }
        return handle;
    }
}
