import static mpi.MPI.DOUBLE;
import static mpi.MPI.OBJECT;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.Arrays;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Op;
import mpi.Request;
import mpi.User_function;

/** The mpiJava 1.2 API beside C, and its objects beside Java's own serialization. */
public final class MpjCases {
    private static final int[] ENDS = {Bench.SMALL, Bench.LARGE};

    private final Intracomm world = MPI.COMM_WORLD;
    private final Bench bench;
    private final int other;

    private MpjCases(Bench bench) {
        this.bench = bench;
        other = bench.other;
    }

    public static void main(String[] args) throws Exception {
        MPI.Init(args);
        try (Bench bench = new Bench(args)) {
            MpjCases cases = new MpjCases(bench);
            cases.numbers(Bench.ones(Bench.LARGE), new double[Bench.LARGE]);
            cases.objects(1);
            cases.objects(1000);
        }
        MPI.Finalize();
    }

    private void numbers(double[] out, double[] in) throws Exception {
        bench.besideC("round trip", "1.2", n -> bounce(out, in, n, DOUBLE), ENDS);
        bench.besideC("irecv, isend, wait", "1.2", n -> {
            Request receive = world.Irecv(in, 0, n, DOUBLE, other, 0);
            world.Isend(out, 0, n, DOUBLE, other, 0).Wait();
            receive.Wait();
        }, ENDS);
        bench.besideC("allreduce", "1.2", n -> world.Allreduce(out, 0, in, 0, n, DOUBLE, MPI.SUM), ENDS);
        Op sum = new Op(new Sum(), true);
        bench.besideC("own allreduce", "1.2", n -> world.Allreduce(out, 0, in, 0, n, DOUBLE, sum), ENDS);
    }

    private void bounce(Object out, Object in, int count, Datatype type) {
        if (other == 1) {
            world.Send(out, 0, count, type, other, 0);
        }
        world.Recv(in, 0, count, type, other, 0);
        if (other == 0) {
            world.Send(out, 0, count, type, other, 0);
        }
    }

    /** The roots take turns, so that one broadcast's reading cannot overlap the next one's writing. */
    private void objects(int count) throws Exception {
        Particle[] out = new Particle[count];
        Particle[] in = new Particle[count];
        Arrays.setAll(out, Particle::new);
        Bench.Case twoCopies = n -> copy(copy(out));
        bench.besidePlain("bcast there and back, objects", twoCopies, n -> {
            for (int root = 0; root < 2; root++) {
                world.Bcast(root == other ? in : out, 0, n, OBJECT, root);
            }
        }, count);
        bench.besidePlain("round trip, objects", twoCopies, n -> bounce(out, in, n, OBJECT), count);
    }

    private static Object copy(Object objects) throws IOException, ClassNotFoundException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream stream = new ObjectOutputStream(bytes)) {
            stream.writeObject(objects);
        }
        try (ObjectInputStream stream =
                 new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray()))) {
            return stream.readObject();
        }
    }

    private static final class Particle implements Serializable {
        private static final long serialVersionUID = 1;

        final int id;
        final double mass;
        final String name;

        Particle(int id) {
            this.id = id;
            mass = 0.5 * id;
            name = "particle " + id;
        }
    }

    private static final class Sum extends User_function {
        @Override
        public void Call(Object in, int inOffset, Object inOut, int inOutOffset, int count, Datatype type) {
            double[] left = (double[]) in;
            double[] right = (double[]) inOut;
            for (int i = 0; i < count; i++) {
                right[inOutOffset + i] += left[inOffset + i];
            }
        }
    }
}
