import java.io.IOException;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.regex.Pattern;

/** Times a case in Java and its twin by turns, on two ranks, and prints the medians. */
final class Bench implements AutoCloseable {
    /** Sizes, as counts of doubles. */
    static final int SMALL = 1;
    static final int MEDIUM = 1 << 9;
    static final int LARGE = 1 << 17;
    static final int HUGE = 1 << 20;

    /** The compiler's threads share each rank's core. Timing starts when they have rested this long. */
    private static final double WARMING_NANOSECONDS = 0.25e9;
    private static final double ROUND_NANOSECONDS = 2e6;
    private static final int ROUNDS = 21;

    /** What is timed, done once. */
    interface Case {
        void run(int count) throws Exception;
    }

    /** Has rank 1 take its part in a twin, by calling {@link #runTwin}. */
    interface Summons {
        void send(int twin, int count, int times);
    }

    private interface Loop {
        void run(int times) throws Exception;
    }

    final int rank;
    final int other;
    private final Pattern wanted;
    private final CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
    /** Null while both ranks time the cases. */
    private Summons summons;

    /** Only the rows that the first argument matches are timed, if there is one. */
    Bench(String[] args) throws IOException {
        System.loadLibrary("twins");
        wanted = Pattern.compile(args.length > 0 ? args[0] : "");
        rank = openTwins(scratchFile());
        other = 1 - rank;
    }

    static String scratchFile() throws IOException {
        return Files.createTempFile("bench", null).toString();
    }

    static double[] ones(int length) {
        double[] ones = new double[length];
        Arrays.fill(ones, 1);
        return ones;
    }

    /** From now on only rank 0 times the cases, while rank 1 serves it. */
    void timeAlone(Summons toRankOne) {
        summons = toRankOne;
    }

    /** Sets a case beside the one in twins.c that has its name. */
    void besideC(String name, String form, Case java, int... counts) throws Exception {
        besideC(name, name + ", " + form, counts, java);
    }

    void besideC(String twinName, String title, int[] counts, Case java) throws Exception {
        int twin = findTwin(twinName);
        if (twin < 0) {
            throw new IllegalArgumentException("twins.c has no case named " + twinName);
        }
        for (int count : counts) {
            compare(title + ", " + size(count), "C", times -> {
                if (summons != null) {
                    summons.send(twin, count, times);
                }
                runTwin(twin, count, times);
            }, loop(java, count));
        }
    }

    /** Sets a case beside the same work without MPI. */
    void besidePlain(String title, Case plain, Case java, int count) throws Exception {
        compare(title + ", " + count, "plain", loop(plain, count), loop(java, count));
    }

    @Override
    public void close() {
        closeTwins();
    }

    private static String size(int count) {
        int bytes = count * Double.BYTES;
        return bytes >= 1 << 20 ? (bytes >> 20) + " MiB"
            : bytes >= 1 << 10  ? (bytes >> 10) + " KiB"
                                : bytes + " B";
    }

    private static Loop loop(Case body, int count) {
        return times -> {
            for (int i = 0; i < times; i++) {
                body.run(count);
            }
        };
    }

    private void compare(String title, String twinName, Loop twin, Loop java) throws Exception {
        if (!wanted.matcher(title).find()) {
            return;
        }
        int times = 1;
        for (double spent = 0; spent < WARMING_NANOSECONDS;) {
            long compiled = compiler.getTotalCompilationTime();
            double each = Math.max(time(twin, times), time(java, times));
            spent = agreed(compiler.getTotalCompilationTime() - compiled) > 1 ? 0 : spent + each * times;
            times = (int) Math.max(1, Math.min(2 * times, ROUND_NANOSECONDS / each));
        }
        double[] twinTimes = new double[ROUNDS];
        double[] javaTimes = new double[ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            twinTimes[round] = time(twin, times);
            javaTimes[round] = time(java, times);
        }
        if (rank == 0) {
            System.out.printf("%-44s %5s %9.3f us   Java %9.3f us %6.2f times%n", title, twinName,
                              median(twinTimes) / 1e3, median(javaTimes) / 1e3,
                              median(javaTimes) / median(twinTimes));
        }
    }

    private static double median(double[] times) {
        Arrays.sort(times);
        return times[times.length / 2];
    }

    private double time(Loop loop, int times) throws Exception {
        long start = System.nanoTime();
        loop.run(times);
        return agreed((double) (System.nanoTime() - start) / times);
    }

    private double agreed(double time) {
        return summons != null ? time : slowest(time);
    }

    /** Returns the rank. */
    private static native int openTwins(String scratchFile);

    private static native void closeTwins();

    private static native int findTwin(String name);

    static native void runTwin(int twin, int count, int times);

    private static native double slowest(double time);
}
