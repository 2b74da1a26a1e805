using System.Numerics;
using System.Runtime.CompilerServices;

namespace MPI;

/// <summary>How values of a type travel: as they lie in memory, or through the serializer.</summary>
internal static class Datatype<T>
{
    private static nint handle;

    /// <summary>Whether the values go through the serializer. The JIT makes this a constant.</summary>
    public static bool IsObject => RuntimeHelpers.IsReferenceOrContainsReferences<T>();

    /// <summary>The C handle of an unmanaged type: a predefined datatype, or else the type's bytes.</summary>
    public static nint Handle => handle != 0 ? handle : Describe();

    private static nint Describe()
    {
        TypeFacts.Learn<T>();
        return handle = DatatypeCache.HandleOf(typeof(T));
    }
}

/// <summary>Maps .NET types to MPI datatypes.</summary>
public class DatatypeCache
{
    private static readonly Dictionary<Type, int> Known = new()
    {
        [typeof(bool)] = MPI_C_BOOL,
        [typeof(byte)] = MPI_UNSIGNED_CHAR,
        [typeof(sbyte)] = MPI_SIGNED_CHAR,
        [typeof(char)] = MPI_UNSIGNED_SHORT,
        [typeof(short)] = MPI_SHORT,
        [typeof(ushort)] = MPI_UNSIGNED_SHORT,
        [typeof(int)] = MPI_INT,
        [typeof(uint)] = MPI_UNSIGNED,
        [typeof(long)] = MPI_LONG_LONG,
        [typeof(ulong)] = MPI_UNSIGNED_LONG_LONG,
        [typeof(nint)] = MPI_LONG,
        [typeof(nuint)] = MPI_UNSIGNED_LONG,
        [typeof(Half)] = MPI_REAL2,
        [typeof(BFloat16)] = MPIX_BFLOAT16,
        [typeof(float)] = MPI_FLOAT,
        [typeof(double)] = MPI_DOUBLE,
        [typeof(Complex)] = MPI_C_DOUBLE_COMPLEX,
    };

    /// <summary>
    /// The datatype of an unmanaged type, or <see cref="MPI_DATATYPE_NULL"/> for a type that holds references. The
    /// datatype lives as long as MPI does and must not be freed.
    /// </summary>
    public static int GetDatatype(Type type)
    {
        ArgumentNullException.ThrowIfNull(type);
        lock (Known)
        {
            return Known.TryGetValue(type, out int datatype) ? datatype : Known[type] = Describe(type);
        }
    }

    internal static nint HandleOf(Type type) => DatatypeForm.ConvertToUnmanaged(GetDatatype(type));

    internal static bool HasPredefinedDatatype(Type type) =>
        type.IsPrimitive || type.IsEnum || type == typeof(Complex) || type == typeof(Half) || type == typeof(BFloat16);

    internal static bool IsUnmanaged(Type type) => type.IsValueType && TypeFacts.Of(type).IsUnmanaged;

    private static int Describe(Type type)
    {
        if (type.IsEnum)
        {
            return GetDatatype(Enum.GetUnderlyingType(type));
        }
        if (!IsUnmanaged(type))
        {
            return MPI_DATATYPE_NULL;
        }
        Environment.RequireRunning();
        Native.Check(MPI_Type_contiguous(RuntimeHelpers.SizeOf(type.TypeHandle), MPI_BYTE, out int datatype));
        Native.Check(MPI_Type_commit(ref datatype));
        return datatype;
    }
}
