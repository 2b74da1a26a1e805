import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import mpi.Intracomm;
import mpi.MPI;

/**
 * Counts words with the mpiJava 1.2 API: rank 0 deals out lines, and gathers a map from each rank.
 *
 * <pre>
 * mpijavac --api 1.2 Words.java
 * mpiexec -n 4 mpijava --api 1.2 Words
 * </pre>
 */
public final class Words {
    private static final List<String> TEXT = List.of("one bird", "two birds", "one more bird", "more birds");

    private Words() {}

    public static void main(String[] args) {
        MPI.Init(args);
        Intracomm world = MPI.COMM_WORLD;
        boolean root = world.Rank() == 0;

        String[] shares = root ? deal(world.Size()) : null;
        String[] share = new String[1];
        world.Scatter(shares, 0, 1, MPI.OBJECT, share, 0, 1, MPI.OBJECT, 0);

        Map<String, Integer> counts = new TreeMap<>();
        share[0]
            .lines()
            .flatMap(line -> List.of(line.split(" ")).stream())
            .forEach(word -> counts.merge(word, 1, Integer::sum));

        Map<?, ?>[] all = root ? new Map<?, ?>[ world.Size() ] : null;
        world.Gather(new Object[] {counts}, 0, 1, MPI.OBJECT, all, 0, 1, MPI.OBJECT, 0);
        if (root) {
            Map<Object, Integer> total = new TreeMap<>();
            for (Map<?, ?> part : all) {
                part.forEach((word, count) -> total.merge(word, (Integer) count, Integer::sum));
            }
            System.out.println(total);
        }
        MPI.Finalize();
    }

    private static String[] deal(int ranks) {
        String[] shares = new String[ranks];
        Arrays.fill(shares, "");
        for (int line = 0; line < TEXT.size(); line++) {
            shares[line % ranks] += TEXT.get(line) + "\n";
        }
        return shares;
    }
}
