import dunlin.call.*;
import java.nio.DoubleBuffer;
import java.util.Arrays;
import mpi.Intercomm;
import mpi.MPI;

/** Collective calls from one client to one server, beside a message that C sends there and back. */
public final class CallCases {
    private static final int[] SIZES = {Bench.MEDIUM, Bench.LARGE, Bench.HUGE};

    record Point(int id, float x) {}

    interface Echo {
        IReduce<Double> number(IReduce<Double> value);

        IGather<double[]> array(IGather<double[]> values);

        DistributedArray<double[]> spread(DistributedArray<double[]> array);

        @Reused DistributedArray<double[]> reused(@Reused DistributedArray<double[]> array);

        @Reused DistributedArray<DoubleBuffer> direct(@Reused DistributedArray<DoubleBuffer> array);

        IGather<Point[]> records(IGather<Point[]> points);

        void runTwin(IGather<int[]> arguments);
    }

    private CallCases() {}

    public static void main(String[] args) throws Exception {
        MPI.Init(args);
        try (Bench bench = new Bench(args)) {
            Intercomm bridge = MPI.COMM_WORLD.createIntercomm(MPI.COMM_SELF, 0, bench.other, 0);
            if (bench.rank == 0) {
                try (CallClient client = new CallClient(bridge)) {
                    time(bench, client);
                }
            } else {
                new CallServer(bridge).add(Echo.class, new Service()).serve();
            }
        }
        MPI.Finalize();
    }

    private static void time(Bench bench, CallClient client) throws Exception {
        Echo echo = client.proxy(Echo.class);
        bench.timeAlone((twin, count, times) -> echo.runTwin(Values.one(new int[] {twin, count, times})));
        row(bench, "call", 1, n -> echo.number(Values.one(1.0)));
        row(bench, "started call", 1, n -> client.start(() -> echo.number(Values.one(1.0))).await());
        for (int count : SIZES) {
            double[] ones = Bench.ones(count);
            DistributedArray<double[]> array = new DistributedArray<>(ones, 0, count);
            row(bench, "call, value", count, n -> echo.array(Values.one(ones)));
            row(bench, "call, distributed", count, n -> echo.spread(array));
            row(bench, "call, reused", count, n -> echo.reused(array));
            row(bench, "started call, reused", count, n -> client.start(() -> echo.reused(array)).await());
            DistributedArray<DoubleBuffer> direct =
                new DistributedArray<>(MPI.newDoubleBuffer(count).put(ones), 0, count);
            row(bench, "call, reused buffers", count, n -> echo.direct(direct));
            double[][] made = new double[2][];
            row(bench, "no call, only two new arrays", count, n -> Arrays.setAll(made, i -> new double[n]));
        }
        Point[] points = new Point[1024];
        Arrays.setAll(points, i -> new Point(i, i));
        row(bench, "call, records", points.length, n -> echo.records(Values.one(points)));
    }

    private static void row(Bench bench, String title, int count, Bench.Case call) throws Exception {
        bench.besideC("echo", title, new int[] {count}, call);
    }

    private static final class Service implements Echo {
        @Override
        public IReduce<Double> number(IReduce<Double> value) {
            return Values.one(value.reduce(Double::sum, 0.0));
        }

        @Override
        public IGather<double[]> array(IGather<double[]> values) {
            return Values.one(values.gather().get(0));
        }

        @Override
        public DistributedArray<double[]> spread(DistributedArray<double[]> array) {
            return array;
        }

        @Override
        public DistributedArray<double[]> reused(DistributedArray<double[]> array) {
            return array;
        }

        @Override
        public DistributedArray<DoubleBuffer> direct(DistributedArray<DoubleBuffer> array) {
            return array;
        }

        @Override
        public IGather<Point[]> records(IGather<Point[]> points) {
            return Values.one(points.gather().get(0));
        }

        @Override
        public void runTwin(IGather<int[]> arguments) {
            int[] given = arguments.gather().get(0);
            Bench.runTwin(given[0], given[1], given[2]);
        }
    }
}
