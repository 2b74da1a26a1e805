package mpi;

import static dunlin.internal.Abi.*;

import dunlin.internal.Calls;

/** Hints, as pairs of strings. */
public final class Info implements Freeable, Cloneable {
    private long handle;

    public Info() throws MPIException {
        this(Calls.wide(f -> MPI_Info_create(f.result)));
    }

    Info(long handle) {
        this.handle = handle;
    }

    static long handle(Info info) {
        return info == null ? MPI_INFO_NULL : info.handle;
    }

    public void set(String key, String value) throws MPIException {
        Calls.run(f -> MPI_Info_set(handle, f.text(key), f.text(value)));
    }

    /** Returns null if the key is not set. */
    public String get(String key) throws MPIException {
        int[] capacity = {MPI_MAX_INFO_VAL + 1};
        int[] found = new int[1];
        String value = Calls.text(
            (f, text) -> MPI_Info_get_string(handle, f.text(key), f.in(capacity), text, f.inOut(found)));
        return found[0] == 0 ? null : value;
    }

    public void delete(String key) throws MPIException {
        Calls.run(f -> MPI_Info_delete(handle, f.text(key)));
    }

    /** The number of keys. */
    public int size() throws MPIException {
        return Calls.integer(f -> MPI_Info_get_nkeys(handle, f.result));
    }

    public String getKey(int index) throws MPIException {
        return Calls.text((f, key) -> MPI_Info_get_nthkey(handle, index, key));
    }

    /** Like {@link #dup}, but an error is unchecked. */
    @Override
    public Info clone() {
        return Unchecked.get(this::dup);
    }

    public Info dup() throws MPIException {
        return new Info(Calls.wide(f -> MPI_Info_dup(handle, f.result)));
    }

    @Override
    public void free() throws MPIException {
        handle = Calls.wide(f -> MPI_Info_free(f.result(handle)));
    }

    public boolean isNull() {
        return handle == MPI_INFO_NULL;
    }
}
