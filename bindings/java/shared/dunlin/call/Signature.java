package dunlin.call;

import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.Stream;

/** A method of a service's interface, as one proxy or one server sees it. */
final class Signature {
    final Method method;
    final List<Parameter> arguments;
    final List<Parameter> results;
    /** Whether the method returns a future of its results. */
    final boolean isAsynchronous;
    /** For a server's arguments, or a client's results. */
    final Receiver[] receivers;

    private final boolean atServer;
    /** A record that stands for several results; otherwise null. */
    private final RecordType several;

    /** Its receivers are numbered from {@code firstReceiver}. */
    Signature(Method method, int rank, boolean atServer, int firstReceiver) {
        this.method = method;
        this.atServer = atServer;
        method.setAccessible(true);
        isAsynchronous = isFuture(method.getReturnType());
        try {
            Type returned =
                isAsynchronous ? promised(method.getGenericReturnType()) : method.getGenericReturnType();
            several = standsForSeveral(returned) ? new RecordType((Class<?>) returned) : null;
            arguments = Stream.of(method.getParameters())
                            .map(each
                                 -> new Parameter(each.getParameterizedType(),
                                                  each.isAnnotationPresent(Reused.class)))
                            .toList();
            results = resultsOf(returned);
        } catch (IllegalArgumentException fault) {
            throw invalid(fault.getMessage());
        }
        List<Parameter> received = atServer ? arguments : results;
        receivers = new Receiver[received.size()];
        for (int i = 0; i < receivers.length; i++) {
            if (received.get(i).isBare) {
                throw invalid(
                    "the receiver must declare each value as IGather, IReduce, IScan or DistributedArray");
            }
            receivers[i] = new Receiver(received.get(i), firstReceiver + i, rank);
        }
    }

    private static boolean isFuture(Class<?> type) {
        return Future.class.isAssignableFrom(type) || CompletionStage.class.isAssignableFrom(type);
    }

    private static Type promised(Type future) {
        if (future instanceof ParameterizedType generic
            && ((Class<?>) generic.getRawType()).isAssignableFrom(PendingCall.class)) {
            Type promised = generic.getActualTypeArguments()[0];
            return promised == Void.class ? void.class : promised;
        }
        throw new IllegalArgumentException(
            "declare a future as CompletableFuture<R>, with R the results or Void");
    }

    private static boolean standsForSeveral(Type type) {
        return type instanceof Class<?> plain && plain.isRecord()
            && Stream.of(plain.getRecordComponents())
                   .map(RecordComponent::getGenericType)
                   .anyMatch(Parameter::isReceivable);
    }

    private List<Parameter> resultsOf(Type returned) {
        boolean allReused = method.isAnnotationPresent(Reused.class);
        if (several == null) {
            return returned == void.class ? List.of() : List.of(new Parameter(returned, allReused));
        }
        return Stream.of(several.components)
            .map(each
                 -> new Parameter(each.getGenericType(), allReused || each.isAnnotationPresent(Reused.class)))
            .toList();
    }

    private IllegalArgumentException invalid(String reason) {
        return new IllegalArgumentException(method.getDeclaringClass().getSimpleName() + "."
                                            + method.getName() + ": " + reason);
    }

    /** The places of the distributed arrays that this side receives: the one that is given, or else all. */
    List<Integer> receivedArrays(Integer place) {
        List<Integer> places = new ArrayList<>();
        for (int i = 0; i < receivers.length; i++) {
            if (receivers[i].parameter.isArray() && (place == null || place == i)) {
                places.add(i);
            }
        }
        if (places.isEmpty()) {
            throw invalid("it has no " + (atServer ? "argument" : "result")
                          + (place == null ? "" : " " + place) + " that is a DistributedArray");
        }
        return places;
    }

    void declare(Packet packet) {
        packet.addText(method.getName());
        declare(packet, arguments, atServer);
        declare(packet, results, !atServer);
    }

    private void declare(Packet packet, List<Parameter> parameters, boolean receives) {
        packet.add(parameters.size());
        for (int i = 0; i < parameters.size(); i++) {
            parameters.get(i).declare(packet, receives ? receivers[i] : null);
        }
    }

    /**
     * The values must stay reachable while the library may use the packet, which points to their parts and
     * buffers.
     */
    static void write(Packet packet, List<Parameter> parameters, Object[] values) {
        for (int i = 0; i < parameters.size(); i++) {
            parameters.get(i).write(packet, values[i]);
        }
    }

    private Object[] read(long received) {
        Object[] values = new Object[receivers.length];
        for (int i = 0; i < values.length; i++) {
            values[i] = receivers[i].read(received, i);
        }
        return values;
    }

    /** Runs the method at a server, and gives its results. */
    Object[] run(Object implementation, long received)
        throws ReflectiveOperationException, ExecutionException, InterruptedException {
        Object returned = method.invoke(implementation, read(received));
        if (isAsynchronous) {
            returned = (returned instanceof CompletionStage<?> stage ? stage.toCompletableFuture()
                                                                     : (Future<?>) returned)
                           .get();
        }
        if (several == null) {
            return new Object[] {returned};
        }
        Object[] values = new Object[results.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = several.get(returned, i);
        }
        return values;
    }

    /** What a client's method returns, or promises. */
    Object readResults(long received) {
        Object[] values = read(received);
        return several != null ? several.make(values) : values.length > 0 ? values[0] : null;
    }
}
