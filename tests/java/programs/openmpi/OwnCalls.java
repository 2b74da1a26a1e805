import dunlin.call.*;
import java.io.Serializable;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/** Rank 0 calls the others with an object of its own class. A second server throws before a barrier. */
public final class OwnCalls {
    private OwnCalls() {}

    record Point(int x) implements Serializable {}

    interface Mover {
        IGather<Point> move(IGather<Point> points) throws MPIException;
    }

    public static void main(String[] args) throws MPIException {
        MPI.Init(args);
        boolean isClient = MPI.COMM_WORLD.getRank() == 0;
        Intracomm own = MPI.COMM_WORLD.split(isClient ? 0 : 1, 0);
        Intercomm bridge = MPI.COMM_WORLD.createIntercomm(own, 0, isClient ? 1 : 0, 0);
        if (isClient) {
            // A failure leaves the client open, since a stop would wait for the stranded server.
            CallClient client = new CallClient(bridge);
            System.out.println(client.proxy(Mover.class).move(Values.one(new Point(41))).gather().get(0));
            client.close();
        } else {
            Mover mover = points -> {
                if (own.getRank() == 1) {
                    throw new ArithmeticException("diverged");
                }
                own.barrier();
                return Values.one(new Point(points.gather().get(0).x() + 1));
            };
            new CallServer(bridge).add(Mover.class, mover).serve();
        }
        MPI.Finalize();
    }
}
