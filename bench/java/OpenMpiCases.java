import static mpi.MPI.DOUBLE;

import java.nio.DoubleBuffer;
import mpi.Datatype;
import mpi.File;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.Prequest;
import mpi.Request;
import mpi.UserFunction;
import mpi.Win;

/** Open MPI's API beside C. */
public final class OpenMpiCases {
    private static final int[] SIZES = {Bench.SMALL, Bench.MEDIUM, Bench.LARGE};
    private static final int[] ENDS = {Bench.SMALL, Bench.LARGE};
    private static final int WINDOW = 16;

    private final Intracomm world = MPI.COMM_WORLD;
    private final Bench bench;
    private final int other;

    private OpenMpiCases(Bench bench) {
        this.bench = bench;
        other = bench.other;
    }

    public static void main(String[] args) throws Exception {
        MPI.Init(args);
        try (Bench bench = new Bench(args)) {
            OpenMpiCases cases = new OpenMpiCases(bench);
            double[] ones = Bench.ones(Bench.HUGE);
            DoubleBuffer out = MPI.newDoubleBuffer(ones.length).put(ones);
            DoubleBuffer in = MPI.newDoubleBuffer(ones.length);
            cases.blocking("arrays", ones, new double[ones.length]);
            cases.blocking("buffers", out, in);
            cases.nonblocking(out, in);
            cases.windows(out, in);
        }
        MPI.Finalize();
    }

    private void blocking(String form, Object out, Object in) throws Exception {
        bench.besideC("round trip", form,
                      n
                      -> bounce(out, in, n, DOUBLE),
                      Bench.SMALL, Bench.MEDIUM, Bench.MEDIUM / 4, Bench.MEDIUM / 2, Bench.LARGE, Bench.HUGE);
        bench.besideC("sendrecv", form,
                      n -> world.sendRecv(out, n, DOUBLE, other, 0, in, n, DOUBLE, other, 0), ENDS);
        bench.besideC("bcast", form, n -> world.bcast(other == 1 ? out : in, n, DOUBLE, 0), ENDS);
        bench.besideC("allreduce", form, n -> world.allReduce(out, in, n, DOUBLE, MPI.SUM), SIZES);
        bench.besideC("alltoall", form, n -> world.allToAll(out, n, DOUBLE, in, n, DOUBLE), ENDS);
        bench.besideC("alltoallv", form, n -> {
            int[] counts = {n, n};
            int[] starts = {0, n};
            world.allToAllv(out, counts, starts, DOUBLE, in, counts, starts, DOUBLE);
        }, ENDS);
        bench.besideC(
            "allgatherv", form,
            n -> world.allGatherv(out, n, DOUBLE, in, new int[] {n, n}, new int[] {0, n}, DOUBLE), ENDS);
        Op sum = new Op(new Sum(), true);
        bench.besideC("own allreduce", form, n -> world.allReduce(out, in, n, DOUBLE, sum), ENDS);

        Datatype everyOther = Datatype.createResized(DOUBLE, 0, 2 * Double.BYTES);
        bench.besideC("strided round trip", form,
                      n -> bounce(out, in, n, everyOther), Bench.MEDIUM, Bench.LARGE);
        byte[] packed = new byte[Bench.LARGE * Double.BYTES];
        bench.besideC("pack", form,
                      n -> world.pack(out, n, everyOther, packed, 0), Bench.MEDIUM, Bench.LARGE);

        File file = new File(MPI.COMM_SELF, Bench.scratchFile(), MPI.MODE_RDWR | MPI.MODE_DELETE_ON_CLOSE);
        bench.besideC("write, read", form, n -> {
            file.writeAt(0, out, n, DOUBLE);
            file.readAt(0, in, n, DOUBLE);
        }, Bench.MEDIUM, Bench.LARGE);
        file.close();
    }

    private void bounce(Object out, Object in, int count, Datatype type) throws MPIException {
        if (other == 1) {
            world.send(out, count, type, other, 0);
        }
        world.recv(in, count, type, other, 0);
        if (other == 0) {
            world.send(out, count, type, other, 0);
        }
    }

    private void nonblocking(DoubleBuffer out, DoubleBuffer in) throws Exception {
        bench.besideC("barrier", "no data", n -> world.barrier(), 0);
        bench.besideC("irecv, isend, wait", "buffers", n -> {
            Request receive = world.iRecv(in, n, DOUBLE, other, 0);
            world.iSend(out, n, DOUBLE, other, 0).waitFor();
            receive.waitFor();
        }, ENDS);

        Prequest[] pair = {world.recvInit(in, 1, DOUBLE, other, 0), world.sendInit(out, 1, DOUBLE, other, 0)};
        bench.besideC("irecv, isend, wait", "persistent", n -> {
            Prequest.startAll(pair);
            Request.waitAll(pair);
        }, 1);

        DoubleBuffer[] slots = new DoubleBuffer[WINDOW];
        for (int i = 0; i < WINDOW; i++) {
            slots[i] = MPI.slice(in, i);
        }
        Request[] requests = new Request[2 * WINDOW];
        bench.besideC("waitall of 32", "buffers", n -> {
            for (int i = 0; i < WINDOW; i++) {
                requests[i] = world.iRecv(slots[i], n, DOUBLE, other, 0);
            }
            for (int i = 0; i < WINDOW; i++) {
                requests[WINDOW + i] = world.iSend(out, n, DOUBLE, other, 0);
            }
            Request.waitAll(requests);
        }, 1);
        bench.besideC("iallreduce", "buffers",
                      n -> world.iAllReduce(out, in, n, DOUBLE, MPI.SUM).waitFor(), ENDS);
    }

    private void windows(DoubleBuffer out, DoubleBuffer in) throws Exception {
        Win window = new Win(Bench.HUGE, 1, MPI.INFO_NULL, world, in, Win.FLAVOR_PRIVATE);
        window.lockAll(0);
        bench.besideC("put, flush", "buffers", n -> {
            window.put(out, n, DOUBLE, other, 0, n, DOUBLE);
            window.flush(other);
        }, ENDS);
        bench.besideC("fetch and op", "buffers", n -> {
            window.fetchAndOp(out, in, DOUBLE, other, 0, MPI.SUM);
            window.flush(other);
        }, 1);
        window.unlockAll();
        window.free();
    }

    private static final class Sum extends UserFunction {
        @Override
        public void call(Object in, Object inOut, int count, Datatype type) {
            double[] left = (double[]) in;
            double[] right = (double[]) inOut;
            for (int i = 0; i < count; i++) {
                right[i] += left[i];
            }
        }
    }
}
