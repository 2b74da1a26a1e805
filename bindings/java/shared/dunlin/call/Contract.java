package dunlin.call;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;

/** A service's interface, as one proxy or one server sees it. */
final class Contract {
    final String name;
    final List<Signature> signatures = new ArrayList<>();

    /** Adds the receivers of its methods to the list, which numbers them. */
    Contract(Class<?> type, String name, int rank, boolean atServer, List<Receiver> receivers) {
        if (!type.isInterface()) {
            throw new IllegalArgumentException("a service is declared as an interface, and "
                                               + type.getSimpleName() + " is not one");
        }
        this.name = name;
        for (Method method : type.getMethods()) {
            if (!Modifier.isStatic(method.getModifiers())) {
                Signature signature = new Signature(method, rank, atServer, receivers.size());
                signatures.add(signature);
                receivers.addAll(List.of(signature.receivers));
            }
        }
    }

    static String defaultName(Class<?> type) {
        return type.getSimpleName().replaceFirst("^I(?=[A-Z][a-z])", "");
    }

    Signature named(String method) {
        for (Signature signature : signatures) {
            if (signature.method.getName().equals(method)) {
                return signature;
            }
        }
        throw new IllegalArgumentException("the service " + name + " has no method " + method);
    }

    Packet declare(Packet packet) {
        packet.addText(name).add(signatures.size());
        signatures.forEach(signature -> signature.declare(packet));
        return packet;
    }
}
