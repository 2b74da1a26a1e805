import dunlin.call.CallClient;
import dunlin.call.CallServer;
import mpi.Intercomm;
import mpi.MPI;
import mpi.MPIException;

/** The client ends MPI while the server is stuck in its call. */
public final class Unanswered {
    private Unanswered() {}

    interface Stuck {
        void run();
    }

    public static void main(String[] args) throws MPIException {
        MPI.Init(args);
        int rank = MPI.COMM_WORLD.getRank();
        Intercomm bridge = MPI.COMM_WORLD.createIntercomm(MPI.COMM_SELF, 0, 1 - rank, 0);
        if (rank == 0) {
            CallClient client = new CallClient(bridge);
            Stuck stuck = client.proxy(Stuck.class);
            client.start(stuck::run)
                .whenComplete((none, failure) -> System.out.println(failure.getMessage()))
                .exceptionally(failure -> retry(client, stuck));
        } else {
            new CallServer(bridge).add(Stuck.class, Unanswered::waitInVain).serve();
        }
        MPI.Finalize();
    }

    private static <T> T retry(CallClient client, Stuck stuck) {
        try {
            client.start(stuck::run);
        } catch (IllegalStateException refusal) {
            System.out.println(refusal.getMessage());
        }
        return null;
    }

    private static void waitInVain() {
        try {
            MPI.COMM_WORLD.probe(0, 0);
        } catch (MPIException failure) {
            throw new IllegalStateException(failure);
        }
    }
}
