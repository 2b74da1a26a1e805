using System.Runtime.InteropServices;

namespace MPI;

/// <summary>
/// The C functions and constants of MPI, as the standard describes them. Functions return error codes. Handles are in
/// their integer form, which <see cref="MpiObject.Id"/> gives and the <c>Adopt</c> methods take.
/// </summary>
public unsafe partial class Unsafe
{
    // The constants and most functions are generated; see Unsafe.functions. These are MPI.NET's own.
    public const int OPAL_MAX_PROCESSOR_NAME = MPI_MAX_PROCESSOR_NAME;
    public const int OPAL_MAX_ERROR_STRING = MPI_MAX_ERROR_STRING;
    public const MPI_Copy_function? MPI_NULL_COPY_FN = null;
    public const MPI_Delete_function? MPI_NULL_DELETE_FN = null;
    public static nint MPI_BOTTOM;
    public static MPI_Status* MPI_STATUS_IGNORE;
    public static MPI_Status* MPI_STATUSES_IGNORE;

    public delegate int MPI_Copy_function(
        int comm, int keyval, nint extra_state, nint attribute_val_in, nint attribute_val_out, out int flag);

    public delegate int MPI_Delete_function(int comm, int keyval, nint attribute_val, nint extra_state);

    public static Comparison ComparisonFromInt(int result) => result switch
    {
        MPI_IDENT => Comparison.Identical,
        MPI_CONGRUENT => Comparison.Congruent,
        MPI_SIMILAR => Comparison.Similar,
        MPI_UNEQUAL => Comparison.Unequal,
        _ => throw new ArgumentOutOfRangeException(nameof(result), result, "This is not the result of a comparison."),
    };

    public static int MPI_Type_extent(int datatype, out nint extent) =>
        Native.MPI_Type_get_extent(DatatypeForm.ConvertToUnmanaged(datatype), out _, out extent);

    public static int MPI_Cart_create(int comm, int ndims, int* dims, int* periods, int reorder, int* newcomm) => Made(
        Native.MPI_Cart_create(CommForm.ConvertToUnmanaged(comm), ndims, dims, periods, reorder, out nint made),
        made, out *newcomm);

    public static int MPI_Cart_sub(int comm, int* remain_dims, int* newcomm) =>
        Made(Native.MPI_Cart_sub(CommForm.ConvertToUnmanaged(comm), remain_dims, out nint made), made, out *newcomm);

    public static int MPI_Graph_create(int comm, int nnodes, int* index, int* edges, int reorder, int* newComm) => Made(
        Native.MPI_Graph_create(CommForm.ConvertToUnmanaged(comm), nnodes, index, edges, reorder, out nint made),
        made, out *newComm);

    public static int MPI_Comm_spawn(
        byte* command, byte** argv, int maxprocs, int info, int root, int comm, out int intercomm,
        out int[] array_of_errorcodes)
    {
        fixed (int* codes = array_of_errorcodes = new int[Math.Max(maxprocs, 0)])
        {
            return MPI_Comm_spawn(command, argv, maxprocs, info, root, comm, out intercomm, codes);
        }
    }

    public static int MPI_Comm_spawn_multiple(
        int count, ref byte* array_of_commands, ref byte** array_of_argv, ref int array_of_maxprocs,
        ref int array_of_info, int root, int comm, out int intercomm, out int array_of_errorcodes)
    {
        int[] hints = MemoryMarshal.CreateSpan(ref array_of_info, Math.Max(count, 0)).ToArray();
        fixed (byte** commands = &array_of_commands)
        fixed (byte*** arguments = &array_of_argv)
        fixed (int* sizes = &array_of_maxprocs, codes = &array_of_errorcodes)
        fixed (nint* infos = Array.ConvertAll(hints, InfoForm.ConvertToUnmanaged))
        {
            int code = Native.MPI_Comm_spawn_multiple(
                count, commands, arguments, sizes, infos, root, CommForm.ConvertToUnmanaged(comm), out nint made,
                codes);
            return Made(code, made, out intercomm);
        }
    }

    public static int MPI_Waitall(int count, int* array_of_requests, MPI_Status[]? array_of_statuses) =>
        CompleteAll(count, array_of_requests, wait: true, out _, array_of_statuses);

    public static int MPI_Testall(int count, int* array_of_requests, out int flag, MPI_Status[]? array_of_statuses) =>
        CompleteAll(count, array_of_requests, wait: false, out flag, array_of_statuses);

    public static int MPI_Keyval_create(
        MPI_Copy_function? copy_fn, MPI_Delete_function? delete_fn, out int keyval, nint extra_state)
    {
        // Attributes may outlive their key, so the callbacks are kept for good.
        var state = (void*)(nint)GCHandle.Alloc(new KeyCallbacks(copy_fn, delete_fn, extra_state));
        delegate* unmanaged<nint, int, nint, nint, nint, int*, int> copy = &CopyAttribute;
        delegate* unmanaged<nint, int, nint, nint, int> delete = &DeleteAttribute;
        return Native.MPI_Comm_create_keyval(
            copy_fn is null ? 0 : (nint)copy, delete_fn is null ? 0 : (nint)delete, out keyval, state);
    }

    [UnmanagedCallersOnly]
    private static int CopyAttribute(nint comm, int key, nint state, nint value, nint copy, int* flag)
    {
        var callbacks = (KeyCallbacks)GCHandle.FromIntPtr(state).Target!;
        return callbacks.Copy!(CommForm.ConvertToManaged(comm), key, callbacks.State, value, copy, out *flag);
    }

    [UnmanagedCallersOnly]
    private static int DeleteAttribute(nint comm, int key, nint value, nint state)
    {
        var callbacks = (KeyCallbacks)GCHandle.FromIntPtr(state).Target!;
        return callbacks.Delete!(CommForm.ConvertToManaged(comm), key, value, callbacks.State);
    }

    private static int Made(int code, nint made, out int comm)
    {
        comm = code == MPI_SUCCESS ? CommForm.ConvertToManaged(made) : MPI_COMM_NULL;
        return code;
    }

    private static int CompleteAll(int count, int* requests, bool wait, out int flag, MPI_Status[]? statuses)
    {
        var ids = new Span<int>(requests, Math.Max(count, 0));
        nint[] handles = Array.ConvertAll(ids.ToArray(), RequestForm.ConvertToUnmanaged);
        fixed (nint* first = handles)
        fixed (MPI_Status* results = statuses)
        {
            flag = 1;
            int code = wait
                ? Native.MPI_Waitall(count, first, results)
                : Native.MPI_Testall(count, first, out flag, results);
            Array.ConvertAll(handles, RequestForm.ConvertToManaged).CopyTo(ids);
            return code;
        }
    }

    public struct MPI_Status
    {
        public int MPI_SOURCE;
        public int MPI_TAG;
        public int MPI_ERROR;
        internal fixed int Hidden[5];
    }

    private sealed record KeyCallbacks(MPI_Copy_function? Copy, MPI_Delete_function? Delete, nint State);
}
