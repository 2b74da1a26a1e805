package dunlin.call;

import java.lang.reflect.Modifier;
import java.util.List;
import java.util.stream.Stream;

/** A service's interface, as one side sees it. */
final class Contract {
    final List<Signature> signatures;
    private final String name;

    Contract(Class<?> type, String name, int rank, boolean atServer) {
        if (!type.isInterface()) {
            throw new IllegalArgumentException("a service is declared as an interface, and "
                                               + type.getSimpleName() + " is not one");
        }
        this.name = name;
        signatures = Stream.of(type.getMethods())
                         .filter(method -> !Modifier.isStatic(method.getModifiers()))
                         .map(method -> new Signature(method, rank, atServer))
                         .toList();
    }

    static String defaultName(Class<?> type) {
        return type.getSimpleName().replaceFirst("^I(?=[A-Z][a-z])", "");
    }

    Packet declare(Packet packet) {
        packet.addText(name).add(signatures.size());
        signatures.forEach(signature -> signature.declare(packet));
        return packet;
    }
}
