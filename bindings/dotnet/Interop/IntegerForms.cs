using System.Runtime.InteropServices;
using System.Runtime.InteropServices.Marshalling;

namespace MPI;

// Unsafe takes handles in their integer form, as MPI.NET does, and the library takes pointers. These marshallers
// convert. Predefined handles need no call, so they also convert before MPI has started.
internal static class IntegerForm
{
    private const int PredefinedHandles = 4096;

    public static bool IsPredefined(nint handle) => (nuint)handle < PredefinedHandles;
}

[CustomMarshaller(typeof(int), MarshalMode.Default, typeof(CommForm))]
internal static partial class CommForm
{
    public static nint ConvertToUnmanaged(int id) => IntegerForm.IsPredefined(id) ? id : MPI_Comm_fromint(id);

    public static int ConvertToManaged(nint handle) =>
        IntegerForm.IsPredefined(handle) ? (int)handle : MPI_Comm_toint(handle);

    [LibraryImport(Native.Library)]
    private static partial nint MPI_Comm_fromint(int id);

    [LibraryImport(Native.Library)]
    private static partial int MPI_Comm_toint(nint handle);
}

[CustomMarshaller(typeof(int), MarshalMode.Default, typeof(DatatypeForm))]
internal static partial class DatatypeForm
{
    public static nint ConvertToUnmanaged(int id) => IntegerForm.IsPredefined(id) ? id : MPI_Type_fromint(id);

    public static int ConvertToManaged(nint handle) =>
        IntegerForm.IsPredefined(handle) ? (int)handle : MPI_Type_toint(handle);

    [LibraryImport(Native.Library)]
    private static partial nint MPI_Type_fromint(int id);

    [LibraryImport(Native.Library)]
    private static partial int MPI_Type_toint(nint handle);
}

[CustomMarshaller(typeof(int), MarshalMode.Default, typeof(GroupForm))]
internal static partial class GroupForm
{
    public static nint ConvertToUnmanaged(int id) => IntegerForm.IsPredefined(id) ? id : MPI_Group_fromint(id);

    public static int ConvertToManaged(nint handle) =>
        IntegerForm.IsPredefined(handle) ? (int)handle : MPI_Group_toint(handle);

    [LibraryImport(Native.Library)]
    private static partial nint MPI_Group_fromint(int id);

    [LibraryImport(Native.Library)]
    private static partial int MPI_Group_toint(nint handle);
}

[CustomMarshaller(typeof(int), MarshalMode.Default, typeof(OpForm))]
internal static partial class OpForm
{
    public static nint ConvertToUnmanaged(int id) => IntegerForm.IsPredefined(id) ? id : MPI_Op_fromint(id);

    public static int ConvertToManaged(nint handle) =>
        IntegerForm.IsPredefined(handle) ? (int)handle : MPI_Op_toint(handle);

    [LibraryImport(Native.Library)]
    private static partial nint MPI_Op_fromint(int id);

    [LibraryImport(Native.Library)]
    private static partial int MPI_Op_toint(nint handle);
}

[CustomMarshaller(typeof(int), MarshalMode.Default, typeof(RequestForm))]
internal static partial class RequestForm
{
    public static nint ConvertToUnmanaged(int id) => IntegerForm.IsPredefined(id) ? id : MPI_Request_fromint(id);

    public static int ConvertToManaged(nint handle) =>
        IntegerForm.IsPredefined(handle) ? (int)handle : MPI_Request_toint(handle);

    [LibraryImport(Native.Library)]
    private static partial nint MPI_Request_fromint(int id);

    [LibraryImport(Native.Library)]
    private static partial int MPI_Request_toint(nint handle);
}

[CustomMarshaller(typeof(int), MarshalMode.Default, typeof(ErrhandlerForm))]
internal static partial class ErrhandlerForm
{
    public static nint ConvertToUnmanaged(int id) => IntegerForm.IsPredefined(id) ? id : MPI_Errhandler_fromint(id);

    public static int ConvertToManaged(nint handle) =>
        IntegerForm.IsPredefined(handle) ? (int)handle : MPI_Errhandler_toint(handle);

    [LibraryImport(Native.Library)]
    private static partial nint MPI_Errhandler_fromint(int id);

    [LibraryImport(Native.Library)]
    private static partial int MPI_Errhandler_toint(nint handle);
}

[CustomMarshaller(typeof(int), MarshalMode.Default, typeof(InfoForm))]
internal static partial class InfoForm
{
    public static nint ConvertToUnmanaged(int id) => IntegerForm.IsPredefined(id) ? id : MPI_Info_fromint(id);

    public static int ConvertToManaged(nint handle) =>
        IntegerForm.IsPredefined(handle) ? (int)handle : MPI_Info_toint(handle);

    [LibraryImport(Native.Library)]
    private static partial nint MPI_Info_fromint(int id);

    [LibraryImport(Native.Library)]
    private static partial int MPI_Info_toint(nint handle);
}
