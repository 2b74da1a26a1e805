import dunlin.call.*;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import mpi.*;

/** The Java ranks of test_languages.py, which describes the service. */
final class Peer {
    private static final int LANGUAGE = 1;
    private static final long TOTAL = 1001;

    record Six(IGather<Integer> a, IReduce<Integer> b, IScan<Integer> c, IGather<Integer> d,
               IReduce<Integer> e, IScan<Integer> f) {}

    interface IPeer {
        Six six(IGather<Integer> a, IReduce<Integer> b, IScan<Integer> c, IGather<Integer> d,
                IReduce<Integer> e, IScan<Integer> f);

        IGather<String> greet(IGather<String> names);

        DistributedArray<double[]> twice(DistributedArray<double[]> array);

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
                new CallServer(bridge).add(IPeer.class, peer.new Service()).serve();
            }
            if (peer.rank == 0) {
                System.out.println("Java " + meeting);
            }
        }
        MPI.Finalize();
    }

    private static void check(Object actual, Object expected) {
        if (!actual.equals(expected)) {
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
            check(exception.failures().stream().map(CallException.Failure::rank).toList(), List.of(1));
            check(exception.failures().get(0).earlier(), earlier);
            check(exception.getMessage().endsWith("no luck ☘"), true);
        }
    }

    private void callAll(CallClient client) {
        IPeer peer = client.proxy(IPeer.class);
        checkNoLuck(peer::refuse, false);
        checkSix(peer.six(make(0), make(1), make(2), make(3), make(4), make(5)));
        checkNames(peer.greet(Values.one(name(rank))));

        long first = DistributedArray.blockStart(TOTAL, rank, size);
        long end = DistributedArray.blockStart(TOTAL, rank + 1, size);
        double[] block = LongStream.range(first, end).asDoubleStream().toArray();
        double[] doubled =
            client.start(() -> peer.twice(new DistributedArray<>(block, first, TOTAL))).await().block();
        check(doubled.length, block.length);
        IntStream.range(0, block.length).forEach(i -> check(doubled[i], 2 * block[i]));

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
