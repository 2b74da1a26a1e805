package dunlin.call;

import java.lang.ref.Reference;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import mpi.Intercomm;

/** One of the servers that answer the collective calls of the other group of an intercommunicator. */
public final class CallServer {
    private final Intercomm clients;
    private final List<Contract> contracts = new ArrayList<>();
    private final List<Object> implementations = new ArrayList<>();
    private final List<Receiver> receivers = new ArrayList<>();
    private final Packets packets = new Packets();
    /** The library may send their buffers until the next method starts. */
    private Object[] latestResults;
    private Invocation invocation;

    /** A server with no services yet. */
    public CallServer(Intercomm clients) {
        this.clients = Objects.requireNonNull(clients);
    }

    /**
     * Offers the methods of an interface under its simple name, without a leading I. All servers add the
     * same.
     */
    public <T> CallServer add(Class<T> service, T implementation) {
        return add(service, implementation, Contract.defaultName(service));
    }

    /** The same, under another name. */
    public <T> CallServer add(Class<T> service, T implementation, String name) {
        Objects.requireNonNull(implementation);
        contracts.add(new Contract(service, name, Native.rankIn(clients), true, receivers));
        implementations.add(implementation);
        return this;
    }

    /**
     * Says which part of a method's distributed arrays this server gets, in place of an even block of the
     * first axis. The servers' parts may overlap, and need not cover the array.
     *
     * @param method the name of a method of the service that was added last
     * @param chooser makes the part from the whole array's shape. All servers run it together, whenever the
     *     exchange is planned
     */
    public CallServer choose(String method, Function<long[], Part> chooser) {
        return choose(method, null, chooser);
    }

    /** The same for one of several arguments, counted from 0. */
    public CallServer choose(String method, int argument, Function<long[], Part> chooser) {
        return choose(method, Integer.valueOf(argument), chooser);
    }

    private CallServer choose(String method, Integer argument, Function<long[], Part> chooser) {
        if (contracts.isEmpty() || invocation != null) {
            throw new IllegalStateException(
                "parts are chosen after a service is added, and before it is served");
        }
        Signature signature = contracts.get(contracts.size() - 1).named(method);
        for (int place : signature.receivedArrays(argument)) {
            signature.receivers[place].chooser = Objects.requireNonNull(chooser);
        }
        return this;
    }

    /**
     * Answers calls, on this thread, until the clients stop. An exception in a method goes to the clients.
     *
     * @throws CallException if the two groups could not connect
     */
    public void serve() {
        Packet services = new Packet();
        contracts.forEach(contract -> contract.declare(services));
        long handle = Native.handleOf(clients);
        invocation = Invocation.enter();
        try {
            CallException.check(Native.serve(handle, services.address(), contracts.size(), this,
                                             receivers.toArray(Receiver[] ::new)));
        } finally {
            invocation.leave();
            invocation = null;
            latestResults = null;
            packets.close();
            Reference.reachabilityFence(services);
        }
    }

    /** jni/call.c calls this for each call, and gets its failure. */
    private long run(int service, int method, long arguments, long call) {
        invocation.handle = call;
        latestResults = null;
        try {
            Signature signature = contracts.get(service).signatures.get(method);
            latestResults = signature.run(implementations.get(service), arguments);
            Packet packet = packets.next();
            Signature.write(packet, signature.results, latestResults);
            return Native.answer(call, packet.address(), signature.results.size());
        } catch (InvocationTargetException | ExecutionException thrown) {
            return Native.fail(thrown.getCause());
        } catch (InterruptedException interrupt) {
            Thread.currentThread().interrupt();
            return Native.fail(interrupt);
        } catch (ReflectiveOperationException | RuntimeException | Error thrown) {
            return Native.fail(thrown);
        } finally {
            invocation.handle = 0;
        }
    }
}
