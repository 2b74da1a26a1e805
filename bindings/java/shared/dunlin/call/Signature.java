package dunlin.call;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A method of a service's interface, as one side sees it. */
final class Signature {
    final Method method;
    final List<Parameter> arguments;
    final List<Parameter> results;
    private final int rank;

    /** Those of a record that stands for several results; otherwise null. */
    private final RecordComponent[] components;

    Signature(Method method, int rank, boolean atServer) {
        this.method = method;
        this.rank = rank;
        method.setAccessible(true);
        Class<?> returned = method.getReturnType();
        if (Future.class.isAssignableFrom(returned)) {
            throw invalid(
                "declare the results without a future, and make asynchronous calls with CallClient.start");
        }
        boolean isSeveral =
            returned.isRecord() && typesOf(returned.getRecordComponents()).anyMatch(Parameter::isReceivable);
        components = isSeveral ? returned.getRecordComponents() : null;
        arguments = parameters(Stream.of(method.getGenericParameterTypes()), atServer);
        Stream<Type> single = Stream.of(method.getGenericReturnType()).filter(type -> type != void.class);
        results = parameters(isSeveral ? typesOf(components) : single, !atServer);
    }

    private static Stream<Type> typesOf(RecordComponent[] components) {
        return Stream.of(components).map(RecordComponent::getGenericType);
    }

    private List<Parameter> parameters(Stream<Type> types, boolean receives) {
        List<Parameter> list = types.map(Parameter::new).toList();
        if (receives && list.stream().anyMatch(parameter -> parameter.isBare)) {
            throw invalid(
                "the receiver must declare each value as IGather, IReduce, IScan or DistributedArray");
        }
        return list;
    }

    private IllegalArgumentException invalid(String reason) {
        return new IllegalArgumentException(method.getDeclaringClass().getSimpleName() + "."
                                            + method.getName() + ": " + reason);
    }

    void declare(Packet packet) {
        packet.addText(method.getName());
        for (List<Parameter> list : List.of(arguments, results)) {
            packet.add(list.size());
            list.forEach(parameter -> parameter.declare(packet));
        }
    }

    static void write(Packet packet, List<Parameter> parameters, Object[] values) {
        packet.truncate(0);
        for (int i = 0; i < parameters.size(); i++) {
            parameters.get(i).write(packet, values[i]);
        }
    }

    private Object[] read(List<Parameter> parameters, long received) {
        return IntStream.range(0, parameters.size())
            .mapToObj(i -> parameters.get(i).read(Native.Received.at(received, i), rank))
            .toArray();
    }

    /** Runs the method at a server, and gives its results. */
    Object[] run(Object implementation, long received) throws ReflectiveOperationException {
        Object returned = method.invoke(implementation, read(arguments, received));
        if (components == null) {
            return new Object[] {returned};
        }
        Object[] values = new Object[components.length];
        for (int i = 0; i < values.length; i++) {
            Method accessor = components[i].getAccessor();
            accessor.setAccessible(true);
            values[i] = accessor.invoke(returned);
        }
        return values;
    }

    /**
     * Gives what the proxy's method returns. The receiver fills the results, and gives the call's failure.
     */
    Object receive(LongUnaryOperator receiver) {
        long received = Native.newResults(results.size());
        try {
            CallException.check(receiver.applyAsLong(received));
            Object[] values = read(results, received);
            return components != null ? newRecord(values) : values.length > 0 ? values[0] : null;
        } finally {
            Native.freeResults(received, results.size());
        }
    }

    private Object newRecord(Object[] values) {
        Class<?>[] types = Arrays.stream(components).map(RecordComponent::getType).toArray(Class<?>[] ::new);
        try {
            Constructor<?> constructor = method.getReturnType().getDeclaredConstructor(types);
            constructor.setAccessible(true);
            return constructor.newInstance(values);
        } catch (ReflectiveOperationException cause) {
            throw new IllegalStateException("cannot make the record of results", cause);
        }
    }
}
