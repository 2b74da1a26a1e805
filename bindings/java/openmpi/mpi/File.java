package mpi;

import static dunlin.internal.Abi.*;

import dunlin.internal.Calls;
import dunlin.internal.Errors;

/** A file that a group of processes has opened together. */
public final class File extends FileAccess {
    private FileView view = new FileView(0, MPI.BYTE, MPI.BYTE, "native");

    public File(Comm comm, String filename, int amode) throws MPIException {
        this(comm, filename, amode, null);
    }

    /** Opens the file. {@code amode} combines constants such as {@link MPI#MODE_RDWR}. */
    public File(Comm comm, String filename, int amode, Info info) throws MPIException {
        super(Calls.wide(
            f -> MPI_File_open(comm.nativeHandle(), f.text(filename), amode, Info.handle(info), f.result)));
    }

    public void close() throws MPIException {
        handle = Calls.wide(f -> MPI_File_close(f.result(handle)));
    }

    public static void delete(String filename) throws MPIException {
        delete(filename, null);
    }

    public static void delete(String filename, Info info) throws MPIException {
        Calls.run(f -> MPI_File_delete(f.text(filename), Info.handle(info)));
    }

    public void setSize(long size) throws MPIException {
        Calls.run(f -> MPI_File_set_size(handle, size));
    }

    public void preallocate(long size) throws MPIException {
        Calls.run(f -> MPI_File_preallocate(handle, size));
    }

    /** The size in bytes. */
    public long getSize() throws MPIException {
        return Calls.wide(f -> MPI_File_get_size(handle, f.result));
    }

    public Group getGroup() throws MPIException {
        return new Group(Calls.wide(f -> MPI_File_get_group(handle, f.result)));
    }

    public int getAMode() throws MPIException {
        return Calls.integer(f -> MPI_File_get_amode(handle, f.result));
    }

    public void setInfo(Info info) throws MPIException {
        Calls.run(f -> MPI_File_set_info(handle, Info.handle(info)));
    }

    public Info getInfo() throws MPIException {
        return new Info(Calls.wide(f -> MPI_File_get_info(handle, f.result)));
    }

    public void setView(long disp, Datatype etype, Datatype filetype, String datarep) throws MPIException {
        setView(disp, etype, filetype, datarep, null);
    }

    /** From byte {@code disp} on, this process sees the items of repeated {@code filetype}s. */
    public void setView(long disp, Datatype etype, Datatype filetype, String datarep, Info info)
        throws MPIException {
        Calls.run(f
                  -> MPI_File_set_view(handle, disp, Datatype.core(etype).handle,
                                       Datatype.core(filetype).handle, f.text(datarep), Info.handle(info)));
        view = new FileView(disp, etype, filetype, datarep);
    }

    public FileView getView() {
        return view;
    }

    public void seek(long offset, int whence) throws MPIException {
        Calls.run(f -> MPI_File_seek(handle, offset, whence));
    }

    public long getPosition() throws MPIException {
        return Calls.wide(f -> MPI_File_get_position(handle, f.result));
    }

    public long getByteOffset(long offset) throws MPIException {
        return Calls.wide(f -> MPI_File_get_byte_offset(handle, offset, f.result));
    }

    public void seekShared(long offset, int whence) throws MPIException {
        Calls.run(f -> MPI_File_seek_shared(handle, offset, whence));
    }

    public long getPositionShared() throws MPIException {
        return Calls.wide(f -> MPI_File_get_position_shared(handle, f.result));
    }

    /** The extent in the file, in the unit of {@link Datatype#getExtent}. */
    public int getTypeExtent(Datatype type) throws MPIException {
        return Errors.toInt(Calls.wide(f -> MPI_File_get_type_extent(handle, type.nativeHandle(), f.result))
                            / type.element.size);
    }

    public void setAtomicity(boolean atomicity) throws MPIException {
        Calls.run(f -> MPI_File_set_atomicity(handle, atomicity ? 1 : 0));
    }

    public boolean getAtomicity() throws MPIException {
        return Calls.flag(f -> MPI_File_get_atomicity(handle, f.result));
    }

    public void sync() throws MPIException {
        Calls.run(f -> MPI_File_sync(handle));
    }

    public void setErrhandler(Errhandler errhandler) throws MPIException {
        Calls.run(f -> MPI_File_set_errhandler(handle, errhandler.handle));
    }

    public Errhandler getErrhandler() throws MPIException {
        return Errhandler.from(f -> MPI_File_get_errhandler(handle, f.result));
    }

    public void callErrhandler(int errorCode) throws MPIException {
        Calls.run(f -> MPI_File_call_errhandler(handle, errorCode));
    }
}
