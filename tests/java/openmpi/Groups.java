import static org.junit.jupiter.api.Assertions.*;

import dunlin.call.CallClient;
import dunlin.call.CallException;
import dunlin.call.CallServer;
import java.util.function.UnaryOperator;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPIException;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.function.ThrowingConsumer;

/** The job, split into the clients and the servers of collective calls. */
abstract class Groups extends World {
    /** The rank in this side's group, and that group's size. */
    int member;
    int members;

    /** The last ranks serve what they offer, and the others run the script. */
    final void meet(int servers, UnaryOperator<CallServer> offer, ThrowingConsumer<CallClient> script)
        throws MPIException {
        boolean isServer = rank >= size - servers;
        Intracomm own = world.split(isServer ? 1 : 0, 0);
        Intercomm bridge = world.createIntercomm(own, 0, isServer ? 0 : size - servers, 0);
        member = own.getRank();
        members = own.getSize();
        if (isServer) {
            offer.apply(new CallServer(bridge)).serve();
        } else {
            CallClient client = new CallClient(bridge);
            assertDoesNotThrow(() -> script.accept(client));
            client.close();
        }
        bridge.free();
        own.free();
    }

    static CallException.Failure failureOf(Executable call) {
        return assertThrows(CallException.class, call).failures().get(0);
    }

    static void assertFails(String words, Executable call) {
        String message = failureOf(call).message();
        assertTrue(message.contains(words), message);
    }
}
