package dunlin.call;

import java.lang.ref.Reference;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import mpi.Intercomm;

/**
 * One of the clients that together call services on the other group of an intercommunicator. All clients make
 * the same calls in the same order. Any thread may use it.
 */
public final class CallClient implements AutoCloseable {
    /** A time limit above this is none at all. */
    private static final Duration LONGEST_LIMIT = Duration.ofDays(36_500);

    private final Packets packets = new Packets();
    private final StartedCalls calls = new StartedCalls();
    private final List<RemoteMethod> methods = new ArrayList<>();
    private final int rank;
    private long handle;
    private volatile long timeLimit = StartedCalls.NO_LIMIT;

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
     * They throw {@link CallException} on a failure. One that returns a CompletableFuture starts the call.
     * One that returns nothing does not wait, and its failure is thrown by the next call that waits, or by
     * {@link #close}.
     */
    public <T> T proxy(Class<T> service) {
        return proxy(service, Contract.defaultName(service));
    }

    /** The same, for a service of another name. */
    public <T> T proxy(Class<T> service, String name) {
        Stub stub = connected(() -> new Stub(service, name));
        return service.cast(Proxy.newProxyInstance(service.getClassLoader(), new Class<?>[] {service}, stub));
    }

    /**
     * Says which part of a method's distributed arrays this client wants in its calls from now on. The
     * clients' parts may overlap, and need not cover the array.
     *
     * @param proxy one of this client's
     * @param part null for the default: the part that the call passes as its first argument of the same
     *     shape, or else an even block of the first axis
     */
    public void want(Object proxy, String method, Part part) {
        want(proxy, method, null, part);
    }

    /** The same for one of several results, counted from 0. */
    public void want(Object proxy, String method, int result, Part part) {
        want(proxy, method, Integer.valueOf(result), part);
    }

    private void want(Object proxy, String method, Integer result, Part part) {
        if (!Proxy.isProxyClass(proxy.getClass()) || !(Proxy.getInvocationHandler(proxy) instanceof Stub stub)
            || stub.client() != this) {
            throw new IllegalArgumentException("that is no proxy of this client");
        }
        RemoteMethod remote = stub.methodNamed(method);
        connected(() -> {
            remote.signature.receivedArrays(result).forEach(place -> remote.want(place, part));
            return null;
        });
        Reference.reachabilityFence(part);
    }

    /**
     * Gives up each call from now on, and {@link #close}, this long after it began. It then fails with {@link
     * CallException.Cause#TIMED_OUT}.
     *
     * @param limit zero, the default, waits as long as it takes
     */
    public void setTimeLimit(Duration limit) {
        if (limit.isNegative()) {
            throw new IllegalArgumentException("a time limit cannot be " + limit);
        }
        boolean isEndless = limit.compareTo(LONGEST_LIMIT) > 0;
        connected(() -> {
            CallException.check(
                Native.setTimeLimit(handle, isEndless ? Double.POSITIVE_INFINITY : 1e-9 * limit.toNanos()));
            timeLimit = isEndless || limit.isZero() ? StartedCalls.NO_LIMIT : limit.toNanos();
            return null;
        });
    }

    /**
     * Starts a call without waiting for it: {@code client.start(() -> solver.step(values))}.
     *
     * @param call makes one call through a proxy of this client, and returns what that returns
     */
    @SuppressWarnings("unchecked")
    // The function returned the proxy's null, so R is the method's return type.
    public <R> PendingCall<R> start(Supplier<R> call) {
        calls.lock.lock();
        List<PendingCall<?>> outer = started;
        List<PendingCall<?>> made = new ArrayList<>(1);
        started = made;
        try {
            if (call.get() != null || made.size() != 1) {
                throw new IllegalArgumentException(
                    "start needs a function that makes one call of this client and returns its results");
            }
            return (PendingCall<R>) made.get(0);
        } finally {
            started = outer;
            calls.lock.unlock();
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
    public void close() {
        // A call can be cancelled, or reach its own time limit, only before the stop.
        while (timeLimit == StartedCalls.NO_LIMIT && calls.advance(StartedCalls.SLICE)) {
            continue;
        }
        calls.lock.lock();
        try {
            if (handle != 0) {
                stop();
            }
        } finally {
            calls.lock.unlock();
        }
    }

    private void stop() {
        Native.requireRunning();
        long client = handle;
        handle = 0;
        long failure = Native.stop(client);
        calls.advance(0);
        methods.forEach(RemoteMethod::freeResults);
        packets.close();
        CallException.check(failure);
        if (calls.unreported() != null) {
            throw calls.unreported();
        }
    }

    private <T> T connected(Supplier<T> work) {
        calls.lock.lock();
        try {
            requireConnected();
            return work.get();
        } finally {
            calls.lock.unlock();
        }
    }

    private void requireConnected() {
        Native.requireRunning();
        if (handle == 0) {
            throw new IllegalStateException("the client has been closed");
        }
        if (calls.isAbandoned()) {
            throw new IllegalStateException("MPI.Finalize has been called");
        }
    }

    private Object call(RemoteMethod method, Object[] arguments) {
        Signature signature = method.signature;
        PendingCall<?> pending;
        calls.lock.lock();
        try {
            requireConnected();
            Packet packet = packets.next();
            Signature.write(packet, signature.arguments, arguments);
            // A wait inside the library would keep the started calls from being given up.
            if (started == null && !signature.isAsynchronous
                && (calls.isEmpty() || signature.results.isEmpty())) {
                return method.call(packet);
            }
            pending = calls.add(method, method.start(packet), timeLimit);
            if (signature.isAsynchronous) {
                return pending;
            }
            if (started != null) {
                started.add(pending);
                return null;
            }
        } finally {
            calls.lock.unlock();
            Reference.reachabilityFence(arguments);
        }
        return pending.await();
    }

    /** What stands behind a proxy. */
    private final class Stub implements InvocationHandler {
        private final Contract contract;
        private final Map<Method, RemoteMethod> byMethod = new HashMap<>();

        Stub(Class<?> service, String name) {
            List<Receiver> receivers = new ArrayList<>();
            contract = new Contract(service, name, rank, false, receivers);
            long[] proxy = new long[1];
            Packet declaration = contract.declare(new Packet());
            CallException.check(Native.bind(handle, declaration.address(), proxy));
            Reference.reachabilityFence(declaration);
            Receiver[] numbered = receivers.toArray(Receiver[] ::new);
            for (Signature signature : contract.signatures) {
                byMethod.put(signature.method,
                             new RemoteMethod(signature, proxy[0], byMethod.size(), numbered));
            }
            methods.addAll(byMethod.values());
        }

        CallClient client() {
            return CallClient.this;
        }

        RemoteMethod methodNamed(String name) {
            return byMethod.get(contract.named(name).method);
        }

        @Override
        public Object invoke(Object self, Method method, Object[] arguments) {
            RemoteMethod remote = byMethod.get(method);
            if (remote != null) {
                return call(remote, arguments);
            }
            switch (method.getName()) {
            case "equals":
                return self == arguments[0];
            case "hashCode":
                return System.identityHashCode(self);
            default:
                return "proxy of " + contract.name;
            }
        }
    }
}
