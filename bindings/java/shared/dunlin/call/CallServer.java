package dunlin.call;

import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import mpi.Intercomm;

/** One of the servers that answer the collective calls of the other group of an intercommunicator. */
public final class CallServer {
    private final Intercomm clients;
    private final List<Contract> contracts = new ArrayList<>();
    private final List<Object> implementations = new ArrayList<>();
    private final Packet packet = new Packet();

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
        contracts.add(new Contract(service, name, Native.rankIn(clients), true));
        implementations.add(implementation);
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
        CallException.check(
            Native.serve(Native.handleOf(clients), services.buffer(), contracts.size(), this));
    }

    /** jni/call.c calls this for each call, and gets its failure. */
    private long run(int service, int method, long arguments, long invocation) {
        try {
            Signature signature = contracts.get(service).signatures.get(method);
            Signature.write(packet, signature.results,
                            signature.run(implementations.get(service), arguments));
            return Native.answer(invocation, packet.buffer(), signature.results.size());
        } catch (InvocationTargetException thrown) {
            return Native.fail(Native.terminated(thrown.getCause().toString()));
        } catch (ReflectiveOperationException | RuntimeException | Error thrown) {
            return Native.fail(Native.terminated(thrown.toString()));
        }
    }
}
