import dunlin.call.*;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import mpi.*;

/** The Java ranks of languages.py, which describes the service. */
final class Peer {
    private static final int LANGUAGE = 1;
    private static final long TOTAL = 1001;
    private static final int ROWS = 7;
    private static final int COLUMNS = 5;

    record Six(IGather<Integer> a, IReduce<Integer> b, IScan<Integer> c, IGather<Integer> d,
               IReduce<Integer> e, IScan<Integer> f) {}

    record Point(int id, double x) {}

    record Sample(String name, boolean valid, Point origin, List<String> tags, double[][] stress) {
        /** A record's own equality would not look into the matrix. */
        Object[] contents() {
            return new Object[] {name, valid, origin, tags, stress};
        }
    }

    interface IPeer {
        Six six(IGather<Integer> a, IReduce<Integer> b, IScan<Integer> c, IGather<Integer> d,
                IReduce<Integer> e, IScan<Integer> f);

        IGather<String> greet(IGather<String> names);

        DistributedArray<double[]> twice(DistributedArray<double[]> array);

        IGather<String[]> words(IGather<String[]> words);

        IGather<double[][]> matrix(IGather<double[][]> matrices);

        IGather<Point[]> points(IGather<Point[]> points);

        IGather<Sample> sample(IGather<Sample> samples);

        DistributedArray<double[]> box(DistributedArray<double[]> grid);

        DistributedArray<double[]> cyclic(DistributedArray<double[]> grid);

        DistributedArray<double[]> listed(DistributedArray<double[]> grid);

        IGather<Integer> linger();

        IGather<Integer> refuse();

        void complain();
    }

    private final int rank;
    private final int size;
    private final int remoteSize;

    private Peer(Intercomm bridge) throws MPIException {
        rank = bridge.getRank();
        size = bridge.getSize();
        remoteSize = bridge.getRemoteSize();
    }

    public static void main(String[] arguments) throws MPIException {
        MPI.Init(arguments);
        Intracomm own = MPI.COMM_WORLD.split(LANGUAGE, 0);
        for (String meeting : arguments) {
            Intercomm bridge =
                MPI.COMM_WORLD.createIntercomm(own, 0, Integer.parseInt(meeting.substring(1)), 0);
            Peer peer = new Peer(bridge);
            if (meeting.startsWith("c")) {
                peer.callAll(new CallClient(bridge));
            } else {
                new CallServer(bridge)
                    .add(IPeer.class, peer.new Service())
                    .choose("cyclic", shape -> peer.dealtColumns())
                    .choose("listed", shape -> peer.dealtPairs())
                    .serve();
            }
            if (peer.rank == 0) {
                System.out.println("Java " + meeting);
            }
        }
        MPI.Finalize();
    }

    private static void check(Object actual, Object expected) {
        if (!Objects.deepEquals(actual, expected)) {
            throw new AssertionError(actual + " is not the expected " + expected);
        }
    }

    private static int mix(int left, int right) {
        return 3 * left - right;
    }

    private static int number(int index, int sender, int receiver) {
        return 100 * index + 10 * sender + (index < 3 ? 0 : receiver);
    }

    private static String name(int of) {
        return "größe "
            + "*".repeat(of);
    }

    private static String[] wordsOf(int sender) {
        return IntStream.rangeClosed(0, sender).mapToObj(Peer::name).toArray(String[] ::new);
    }

    private static double[][] matrixOf(int sender) {
        return IntStream.rangeClosed(0, sender)
            .mapToObj(i -> IntStream.range(0, 3).mapToDouble(j -> 100 * sender + 10 * i + j).toArray())
            .toArray(double[][] ::new);
    }

    private static Point[] pointsOf(int sender) {
        return IntStream.range(0, sender)
            .mapToObj(k -> new Point(10 * sender + k, k + 0.5))
            .toArray(Point[] ::new);
    }

    private static Sample sampleOf(int sender) {
        return new Sample(name(sender), sender % 2 == 1, new Point(sender, 0.25), List.of(wordsOf(sender)),
                          matrixOf(sender));
    }

    /** Checks every sender's value, and gives this rank's. */
    private <T> IScatter<T> trade(IGather<T> received, IntFunction<T> valueOf) {
        check(received.gather().stream().map(Peer::comparable).toArray(),
              IntStream.range(0, remoteSize).mapToObj(valueOf).map(Peer::comparable).toArray());
        return Values.one(valueOf.apply(rank));
    }

    private static Object comparable(Object value) {
        return value instanceof Sample sample ? sample.contents() : value;
    }

    private <T> void callWithValues(UnaryOperator<IGather<T>> method, IntFunction<T> valueOf) {
        trade(method.apply(Values.one(valueOf.apply(rank))), valueOf);
    }

    private Part dealtColumns() {
        return Part.of(Part.Order.COLUMN_MAJOR, Axis.whole(ROWS), Axis.cyclic(COLUMNS, 1, rank, size));
    }

    private Part dealtPairs() {
        return listed(LongStream.range(0, ROWS * COLUMNS).filter(n -> n / 2 % size == rank));
    }

    private static Part listed(LongStream indices) {
        return Part.listed(new long[] {ROWS, COLUMNS}, indices.toArray());
    }

    private static DistributedArray<double[]> grid(Part part, int factor) {
        return new DistributedArray<>(LongStream.range(0, part.count())
                                          .mapToObj(part::position)
                                          .mapToDouble(at -> factor * (100 * at[0] + at[1]))
                                          .toArray(),
                                      part);
    }

    private static void checkGrid(DistributedArray<double[]> grid, Part part, int factor) {
        check(grid.part(), part);
        check(grid.block(), grid(part, factor).block());
    }

    private static DistributedArray<double[]> doubled(DistributedArray<double[]> grid, Part part) {
        checkGrid(grid, part, 1);
        return grid(part, 2);
    }

    private static void callWith(UnaryOperator<DistributedArray<double[]>> method, Part part) {
        checkGrid(method.apply(grid(part, 1)), part, 2);
    }

    private void giveUp(CallClient client, IPeer peer) {
        client.setTimeLimit(Duration.ofMillis(rank == 0 ? 20 : 0));
        try {
            check(peer.linger().gather(), IntStream.range(0, remoteSize).boxed().toList());
            check(rank == 0, false);
        } catch (CallException exception) {
            check(exception.failures().get(0).cause(), CallException.Cause.TIMED_OUT);
        }
        client.setTimeLimit(Duration.ZERO);
    }

    private IScatter<Integer> make(int index) {
        List<Integer> numbers =
            IntStream.range(0, remoteSize).mapToObj(to -> number(index, rank, to)).toList();
        return index < 3 ? Values.one(numbers.get(0)) : Values.each(numbers);
    }

    private IntStream sent(int index, int senders) {
        return IntStream.range(0, senders).map(sender -> number(index, sender, rank));
    }

    private void checkThree(int first, IGather<Integer> a, IReduce<Integer> b, IScan<Integer> c) {
        check(a.gather(), sent(first, remoteSize).boxed().toList());
        check(b.reduce(Peer::mix, 7), sent(first + 1, remoteSize).reduce(7, Peer::mix));
        check(c.scan(Peer::mix, 7), sent(first + 2, Math.min(rank, remoteSize)).reduce(7, Peer::mix));
    }

    private void checkSix(Six six) {
        checkThree(0, six.a(), six.b(), six.c());
        checkThree(3, six.d(), six.e(), six.f());
    }

    private void checkNames(IGather<String> names) {
        check(names.gather(), IntStream.range(0, remoteSize).mapToObj(Peer::name).toList());
    }

    private static void checkNoLuck(Runnable call, boolean earlier) {
        try {
            call.run();
            throw new AssertionError("no failure");
        } catch (CallException exception) {
            check(exception.failures().get(0).rank(), 1);
            check(exception.failures().get(0).earlier(), earlier);
            check(exception.failures().get(0).message().contains("no luck ☘"), true);
        }
    }

    private void callAll(CallClient client) {
        IPeer peer = client.proxy(IPeer.class);
        checkNoLuck(peer::refuse, false);
        checkSix(peer.six(make(0), make(1), make(2), make(3), make(4), make(5)));
        checkNames(peer.greet(Values.one(name(rank))));
        callWithValues(peer::words, Peer::wordsOf);
        callWithValues(peer::matrix, Peer::matrixOf);
        callWithValues(peer::points, Peer::pointsOf);
        callWithValues(peer::sample, Peer::sampleOf);

        long first = DistributedArray.blockStart(TOTAL, rank, size);
        long end = DistributedArray.blockStart(TOTAL, rank + 1, size);
        double[] block = LongStream.range(first, end).asDoubleStream().toArray();
        double[] doubled =
            client.start(() -> peer.twice(new DistributedArray<>(block, first, TOTAL))).await().block();
        check(doubled.length, block.length);
        IntStream.range(0, block.length).forEach(i -> check(doubled[i], 2 * block[i]));

        callWith(peer::box, Part.of(Axis.whole(ROWS), Axis.even(COLUMNS, rank, size)));
        callWith(peer::cyclic, Part.of(Axis.cyclic(ROWS, 2, rank, size), Axis.whole(COLUMNS)));
        callWith(peer::listed,
                 listed(LongStream.iterate(ROWS * COLUMNS - 1, n -> n >= 0, n -> n - 1)
                            .filter(n -> n % size == rank)));
        giveUp(client, peer);

        peer.complain();
        checkNoLuck(client::close, true);
    }

    private final class Service implements IPeer {
        @Override
        public Six six(IGather<Integer> a, IReduce<Integer> b, IScan<Integer> c, IGather<Integer> d,
                       IReduce<Integer> e, IScan<Integer> f) {
            checkSix(new Six(a, b, c, d, e, f));
            return new Six(make(0), make(1), make(2), make(3), make(4), make(5));
        }

        @Override
        public IGather<String> greet(IGather<String> names) {
            checkNames(names);
            return Values.one(name(rank));
        }

        @Override
        public DistributedArray<double[]> twice(DistributedArray<double[]> array) {
            Arrays.setAll(array.block(), i -> 2 * array.block()[i]);
            return array;
        }

        @Override
        public IGather<String[]> words(IGather<String[]> values) {
            return trade(values, Peer::wordsOf);
        }

        @Override
        public IGather<double[][]> matrix(IGather<double[][]> values) {
            return trade(values, Peer::matrixOf);
        }

        @Override
        public IGather<Point[]> points(IGather<Point[]> values) {
            return trade(values, Peer::pointsOf);
        }

        @Override
        public IGather<Sample> sample(IGather<Sample> values) {
            return trade(values, Peer::sampleOf);
        }

        @Override
        public DistributedArray<double[]> box(DistributedArray<double[]> grid) {
            return doubled(grid, Part.of(Axis.even(ROWS, rank, size), Axis.whole(COLUMNS)));
        }

        @Override
        public DistributedArray<double[]> cyclic(DistributedArray<double[]> grid) {
            return doubled(grid, dealtColumns());
        }

        @Override
        public DistributedArray<double[]> listed(DistributedArray<double[]> grid) {
            return doubled(grid, dealtPairs());
        }

        @Override
        public IGather<Integer> linger() {
            while (!Invocation.current().isCancelled()) {
                LockSupport.parkNanos(1_000_000);
            }
            return Values.one(rank);
        }

        @Override
        public IGather<Integer> refuse() {
            complain();
            return Values.one(rank);
        }

        @Override
        public void complain() {
            if (rank == 1) {
                throw new IllegalStateException("no luck ☘");
            }
        }
    }
}
