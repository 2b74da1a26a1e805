import static org.junit.jupiter.api.Assertions.*;

import java.lang.ref.WeakReference;
import java.nio.IntBuffer;
import java.util.Arrays;
import mpi.File;
import mpi.MPI;
import mpi.MPIException;
import mpi.Win;
import org.junit.jupiter.api.Test;

class WindowsAndFilesTest extends World {
    @Test
    void putsAndGetsCountElements() throws MPIException {
        IntBuffer memory = direct(0, 0, rank);
        Win win = new Win(memory, 3, 1, MPI.INFO_NULL, world);
        assertEquals(12, win.getAttr(MPI.WIN_SIZE));
        IntBuffer fetched = direct(-1);
        win.fence(0);
        win.put(direct(rank), 1, MPI.INT, next, 0, 1, MPI.INT);
        win.accumulate(direct(1), 1, MPI.INT, 0, 1, 1, MPI.INT, MPI.SUM);
        win.get(fetched, 1, MPI.INT, next, 2, 1, MPI.INT);
        win.fence(0);
        assertArrayEquals(new int[] {previous, rank == 0 ? size : 0, rank}, contents(memory));
        assertEquals(next, fetched.get(0));
        win.free();
    }

    @Test
    void atomicsHandOutEachTicketOnce() throws MPIException {
        Win win = new Win(direct(0), 1, 1, MPI.INFO_NULL, world);
        IntBuffer ticket = direct(-1);
        win.lock(MPI.LOCK_SHARED, 0, 0);
        win.fetchAndOp(direct(1), ticket, MPI.INT, 0, 0, MPI.SUM);
        win.unlock(0);
        int[] tickets = new int[size];
        world.allGather(ticket, 1, MPI.INT, tickets, 1, MPI.INT);
        assertArrayEquals(Checks.ints(size, i -> i), Arrays.stream(tickets).sorted().toArray());
        win.free();
    }

    @Test
    void aWindowKeepsItsBuffersAliveWhileTheyAreInUse() throws MPIException {
        IntBuffer memory = direct(0);
        IntBuffer origin = direct(7);
        WeakReference<IntBuffer> exposed = new WeakReference<>(memory);
        WeakReference<IntBuffer> lent = new WeakReference<>(origin);
        Win win = new Win(memory, 1, 1, MPI.INFO_NULL, world);
        win.fence(0);
        win.put(origin, 1, MPI.INT, next, 0, 1, MPI.INT);
        memory = null;
        origin = null;
        assertTrue(Checks.survivesCollection(lent));
        win.fence(0);
        assertFalse(Checks.survivesCollection(lent));
        assertEquals(7, exposed.get().get(0));
        win.free();
        assertFalse(Checks.survivesCollection(exposed));
    }

    @Test
    void accessesStayInsideBothBuffers() throws MPIException {
        Checks.assertError(MPI.ERR_BUFFER, () -> new Win(direct(0), 2, 1, MPI.INFO_NULL, world));
        Win win = new Win(direct(0), 1, 1, MPI.INFO_NULL, world);
        win.lockAll(0);
        Checks.assertError(MPI.ERR_BUFFER, () -> win.get(direct(0), 2, MPI.INT, next, 0, 2, MPI.INT));
        Checks.assertError(MPI.ERR_BUFFER,
                           () -> win.put(IntBuffer.allocate(1), 1, MPI.INT, next, 0, 1, MPI.INT));
        // The target's range is for the MPI library to check, and MPICH does not.
        if (MPI.getLibVersion().contains("Dunlin")) {
            Checks.assertError(MPI.ERR_RMA_RANGE, () -> win.put(direct(0), 1, MPI.INT, next, 1, 1, MPI.INT));
        }
        win.unlockAll();
        win.free();
    }

    @Test
    void filesAreReadAndWrittenThroughViews() throws MPIException {
        long[] job = {ProcessHandle.current().pid()};
        world.bcast(job, 1, MPI.LONG, 0);
        String name = System.getProperty("java.io.tmpdir") + "/dunlin-java-" + job[0];
        Checks.assertError(MPI.ERR_NO_SUCH_FILE, () -> new File(world, name, MPI.MODE_RDONLY));
        File file = new File(world, name, MPI.MODE_CREATE | MPI.MODE_RDWR | MPI.MODE_DELETE_ON_CLOSE);
        file.setView(0, MPI.INT, MPI.INT, "native");
        assertEquals(1, file.writeAtAll(rank, new int[] {rank}, 1, MPI.INT).getCount(MPI.INT));
        file.iWriteAt(size + rank, direct(size + rank), 1, MPI.INT).waitFor();
        file.sync();
        world.barrier();
        file.sync();

        int[] read = Checks.ints(200, i -> - 1);
        file.readAtAllBegin(0, read, 2 * size, MPI.INT);
        System.gc();
        assertEquals(2 * size, file.readAtAllEnd(read).getCount(MPI.INT));
        assertEquals(2 * size, file.read(read, read.length, MPI.INT).getCount(MPI.INT));
        assertArrayEquals(Checks.ints(200, i -> i < 2 * size ? i : -1), read);
        Checks.assertError(MPI.ERR_BUFFER, () -> file.readAt(0, read, 201, MPI.INT));
        file.close();
    }
}
