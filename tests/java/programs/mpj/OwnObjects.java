import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.concurrent.CompletableFuture;
import mpi.MPI;
import mpi.Request;

/** Sends itself objects of its own classes, and receives them on a thread that runs none of its code. */
public final class OwnObjects {
    private OwnObjects() {}

    record Point(int x) implements Serializable {}

    interface Place {
        Point get();
    }

    public static void main(String[] args) {
        MPI.Init(args);
        Point point = new Point(42);
        InvocationHandler handler = (InvocationHandler & Serializable) (self, method, arguments) -> point;
        Object[] sent = {
            Proxy.newProxyInstance(Place.class.getClassLoader(), new Class<?>[] {Place.class}, handler)};
        Place[] received = new Place[1];
        Request receive = MPI.COMM_SELF.Irecv(received, 0, 1, MPI.OBJECT, 0, 0);
        MPI.COMM_SELF.Send(sent, 0, 1, MPI.OBJECT, 0, 0);
        CompletableFuture.runAsync(receive::Wait).join();
        System.out.println(received[0].get());
        MPI.Finalize();
    }
}
