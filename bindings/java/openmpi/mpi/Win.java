package mpi;

import static dunlin.internal.Abi.*;

import dunlin.internal.Call;
import dunlin.internal.Calls;
import dunlin.internal.Data;
import dunlin.internal.Element;
import dunlin.internal.Environment;
import dunlin.internal.Errors;
import dunlin.internal.Region;
import java.nio.Buffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Memory that the other processes of a group can read and write. Sizes count the elements of the buffer. */
public final class Win extends RemoteAccess implements Freeable {
    public static final int WIN_NULL = 0;
    public static final int FLAVOR_PRIVATE = 0;
    public static final int FLAVOR_SHARED = 1;

    /** Others may write to a window until it is freed, even if this process has dropped it. */
    private static final Set<Win> OPEN = ConcurrentHashMap.newKeySet();

    private final Attributes attributes = new Attributes();
    private final List<Buffer> exposed = Collections.synchronizedList(new ArrayList<>());

    /** A window on a direct buffer. */
    public Win(Buffer base, int size, int dispUnit, Info info, Comm comm) throws MPIException {
        Data memory = memory(base, size);
        long address = Region.directAddress(memory, true);
        int unit = Math.multiplyExact(dispUnit, elementSize(base));
        exposed.add(base);
        open(f
             -> MPI_Win_create(address, memory.count(), unit, Info.handle(info), comm.nativeHandle(),
                               f.result));
    }

    /**
     * A window on memory that MPI allocates, which only accesses can reach. {@code base} gives the element
     * type.
     */
    public Win(int size, int dispUnit, Info info, Comm comm, Buffer base, int flavor) throws MPIException {
        long bytes = memory(base, size).count();
        int unit = Math.multiplyExact(dispUnit, elementSize(base));
        if (flavor != FLAVOR_PRIVATE && flavor != FLAVOR_SHARED) {
            throw Errors.of(MPI_ERR_ARG, flavor + " is neither FLAVOR_PRIVATE nor FLAVOR_SHARED");
        }
        open(f
             -> flavor == FLAVOR_SHARED
                 ? MPI_Win_allocate_shared(bytes, unit, Info.handle(info), comm.nativeHandle(), f.second,
                                           f.result)
                 : MPI_Win_allocate(bytes, unit, Info.handle(info), comm.nativeHandle(), f.second, f.result));
    }

    /** A window to which buffers are attached later. */
    public Win(Info info, Comm comm) throws MPIException {
        open(f -> MPI_Win_create_dynamic(Info.handle(info), comm.nativeHandle(), f.result));
    }

    private void open(Call constructor) throws MPIException {
        handle = Calls.wide(constructor);
        OPEN.add(this);
        setErrhandler(MPI.ERRORS_RETURN);
    }

    private static int elementSize(Buffer buffer) {
        return buffer == null ? 1 : Element.of(buffer).size;
    }

    private static Data memory(Buffer base, int size) {
        return Datatype.data(base, size, MPI.BYTE).times(elementSize(base));
    }

    public void attach(Buffer base, int size) throws MPIException {
        Data memory = memory(base, size);
        Calls.run(f -> MPI_Win_attach(handle, Region.directAddress(memory, true), memory.count()));
        exposed.add(base);
    }

    public void detach(Buffer base) throws MPIException {
        Calls.run(f -> MPI_Win_detach(handle, Region.directAddress(memory(base, 0), false)));
        exposed.removeIf(buffer -> buffer == base);
    }

    public Group getGroup() throws MPIException {
        return new Group(Calls.wide(f -> MPI_Win_get_group(handle, f.result)));
    }

    public void start(Group group, int assertion) throws MPIException {
        Calls.run(f -> MPI_Win_start(group.handle, assertion, handle));
    }

    public void post(Group group, int assertion) throws MPIException {
        Calls.run(f -> MPI_Win_post(group.handle, assertion, handle));
    }

    public void waitFor() throws MPIException {
        Calls.run(f -> MPI_Win_wait(handle));
    }

    public boolean test() throws MPIException {
        return Calls.flag(f -> MPI_Win_test(handle, f.result));
    }

    public void lock(int lockType, int rank, int assertion) throws MPIException {
        Calls.run(f -> MPI_Win_lock(lockType, rank, assertion, handle));
    }

    public void lockAll(int assertion) throws MPIException {
        Calls.run(f -> MPI_Win_lock_all(assertion, handle));
    }

    public void sync() throws MPIException {
        Calls.run(f -> MPI_Win_sync(handle));
    }

    public void setErrhandler(Errhandler errhandler) throws MPIException {
        Calls.run(f -> MPI_Win_set_errhandler(handle, errhandler.handle));
    }

    public Errhandler getErrhandler() throws MPIException {
        return Errhandler.from(f -> MPI_Win_get_errhandler(handle, f.result));
    }

    public void callErrhandler(int errorCode) throws MPIException {
        Calls.run(f -> MPI_Win_call_errhandler(handle, errorCode));
    }

    public static int createKeyval() throws MPIException {
        return Attributes.createKey();
    }

    public static void freeKeyval(int keyval) throws MPIException {
        Attributes.freeKey(keyval);
    }

    public void setAttr(int keyval, Object value) throws MPIException {
        attributes.set(keyval, value);
    }

    /** {@link MPI#WIN_BASE} is a Long, the address. The size and the unit are Integers, in bytes. */
    public Object getAttr(int keyval) throws MPIException {
        if (keyval != MPI_WIN_BASE && keyval != MPI_WIN_SIZE && keyval != MPI_WIN_DISP_UNIT) {
            return attributes.get(keyval);
        }
        long pointer = Calls.wide(f -> MPI_Win_get_attr(handle, keyval, f.result, f.second));
        if (keyval == MPI_WIN_BASE) {
            return pointer;
        }
        return keyval == MPI_WIN_SIZE ? Errors.toInt(Environment.longAt(pointer))
                                      : Environment.intAt(pointer);
    }

    public void deleteAttr(int keyval) throws MPIException {
        attributes.delete(keyval);
    }

    @Override
    public void free() throws MPIException {
        completing(loans.takeAll(), f -> MPI_Win_free(f.result(handle)));
        handle = MPI_WIN_NULL;
        exposed.clear();
        OPEN.remove(this);
    }

    public Info getInfo() throws MPIException {
        return new Info(Calls.wide(f -> MPI_Win_get_info(handle, f.result)));
    }

    public void setInfo(Info info) throws MPIException {
        Calls.run(f -> MPI_Win_set_info(handle, Info.handle(info)));
    }

    public String getName() throws MPIException {
        return Calls.text((f, name) -> MPI_Win_get_name(handle, name, f.result));
    }

    public void setName(String name) throws MPIException {
        Calls.run(f -> MPI_Win_set_name(handle, f.text(name)));
    }
}
