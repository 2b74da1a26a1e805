import java.util.Arrays;
import mpi.MPIException;

/** Times a ping-pong between two ranks in Java and in C, in turns, and prints the medians. */
final class PingPong {
    static final int LONGEST = 1 << 20;

    /** The compiler's threads share each rank's core, and need seconds to finish. */
    private static final int WARMING_ROUNDS = 120;
    private static final int ROUNDS = 31;

    /** Sends a message there and back a number of times. */
    interface Bounce {
        void run(int bytes, int trips) throws MPIException;
    }

    /** One-way times, in nanoseconds. */
    private record Times(double c, double java) {}

    private final int rank;

    PingPong(int rank) {
        this.rank = rank;
        System.loadLibrary("ping_pong");
        fillInC();
    }

    private static native void fillInC();

    private static native void bounceInC(int rank, int bytes, int trips);

    void report(String name, Bounce java) throws MPIException {
        Times shortest = measure(java, Double.BYTES, 20_000);
        Times longest = measure(java, LONGEST, 50);
        if (rank == 0) {
            System.out.printf(
                "%-24s 8 bytes: C %4.0f ns, Java %4.0f ns (%+4.0f)   1 MiB: C %4.1f GB/s, Java %4.1f GB/s (%3.0f%%)%n",
                name, shortest.c, shortest.java, shortest.java - shortest.c, LONGEST / longest.c,
                LONGEST / longest.java, 100 * longest.c / longest.java);
        }
    }

    private Times measure(Bounce java, int bytes, int trips) throws MPIException {
        double[] inC = new double[ROUNDS];
        double[] inJava = new double[ROUNDS];
        for (int round = -WARMING_ROUNDS; round < ROUNDS; round++) {
            inC[Math.max(round, 0)] = time((size, count) -> bounceInC(rank, size, count), bytes, trips);
            inJava[Math.max(round, 0)] = time(java, bytes, trips);
        }
        Arrays.sort(inC);
        Arrays.sort(inJava);
        return new Times(inC[ROUNDS / 2], inJava[ROUNDS / 2]);
    }

    private static double time(Bounce bounce, int bytes, int trips) throws MPIException {
        long start = System.nanoTime();
        bounce.run(bytes, trips);
        return (System.nanoTime() - start) / (2.0 * trips);
    }
}
