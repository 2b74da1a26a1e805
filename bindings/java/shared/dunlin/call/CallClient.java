package dunlin.call;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import mpi.Intercomm;

/**
 * One of the clients that together call services on the other group of an intercommunicator. All clients make
 * the same calls in the same order. Its lock guards the native client, which serves one thread at a time.
 */
public final class CallClient implements AutoCloseable {
    private final Packet packet = new Packet();
    private final int rank;
    private long handle;

    /** Set while {@link #start} runs its function, which makes the proxies start their calls and not wait. */
    private List<PendingCall<?>> started;

    /**
     * Connects, together with the other clients, to servers that are in {@link CallServer#serve}.
     *
     * @throws CallException if the two groups could not connect
     */
    public CallClient(Intercomm servers) {
        long[] client = new long[1];
        rank = Native.rankIn(servers);
        CallException.check(Native.connect(Native.handleOf(servers), client));
        handle = client[0];
    }

    /**
     * An object whose methods call the service that has the interface's simple name, without a leading I.
     * They throw {@link CallException} on a failure. One that returns nothing does not wait, and its failure
     * is thrown by the next call that waits, or by {@link #close}.
     */
    public <T> T proxy(Class<T> service) {
        return proxy(service, Contract.defaultName(service));
    }

    /** The same, for a service of another name. */
    public synchronized<T> T proxy(Class<T> service, String name) {
        requireConnected();
        Contract contract = new Contract(service, name, rank, false);
        long[] proxy = new long[1];
        CallException.check(Native.bind(handle, contract.declare(packet.truncate(0)).buffer(), proxy));
        List<Method> methods = contract.signatures.stream().map(signature -> signature.method).toList();
        InvocationHandler handler = (self, method, arguments) -> {
            int index = methods.indexOf(method);
            return index < 0 ? actAsObject(self, method, arguments, name)
                             : call(proxy[0], index, contract.signatures.get(index), arguments);
        };
        return service.cast(
            Proxy.newProxyInstance(service.getClassLoader(), new Class<?>[] {service}, handler));
    }

    /**
     * Starts a call without waiting for it: {@code client.start(() -> solver.step(values))}.
     *
     * @param call makes one call through a proxy of this client, and returns what that returns
     */
    @SuppressWarnings("unchecked")
    // The function returned the proxy's null, so R is the method's return type.
    public synchronized<R> PendingCall<R> start(Supplier<R> call) {
        List<PendingCall<?>> outer = started;
        List<PendingCall<?>> calls = new ArrayList<>();
        started = calls;
        try {
            if (call.get() != null || calls.size() != 1) {
                throw new IllegalArgumentException(
                    "start needs a function that makes one call of this client and returns its results");
            }
            return (PendingCall<R>) calls.get(0);
        } finally {
            started = outer;
        }
    }

    /**
     * Starts a call that has no results. It completes when all servers have run it.
     *
     * @param call makes one call through a proxy of this client
     */
    public PendingCall<?> start(Runnable call) {
        return start(() -> {
            call.run();
            return null;
        });
    }

    /**
     * Waits until the servers have run every call, and ends their service. All clients close together.
     *
     * @throws CallException if a call without results failed, or other clients did not stop
     */
    @Override
    public synchronized void close() {
        if (handle != 0) {
            Native.requireRunning();
            long client = handle;
            handle = 0;
            CallException.check(Native.stop(client));
        }
    }

    private void requireConnected() {
        Native.requireRunning();
        if (handle == 0) {
            throw new IllegalStateException("the client has been closed");
        }
    }

    private synchronized Object call(long proxy, int method, Signature signature, Object[] arguments) {
        int count = signature.arguments.size();
        Signature.write(packet, signature.arguments, arguments);
        requireConnected();
        if (started == null) {
            return signature.receive(results -> Native.call(proxy, method, packet.buffer(), count, results));
        }
        started.add(new PendingCall<>(this, Native.start(proxy, method, packet.buffer(), count), signature));
        return null;
    }

    private static Object actAsObject(Object self, Method method, Object[] arguments, String name) {
        switch (method.getName()) {
        case "equals":
            return self == arguments[0];
        case "hashCode":
            return System.identityHashCode(self);
        default:
            return "proxy of " + name;
        }
    }
}
