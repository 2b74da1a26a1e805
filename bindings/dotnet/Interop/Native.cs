using System.Diagnostics.CodeAnalysis;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;

namespace MPI;

/// <summary>
/// The functions of the standard ABI with C handles, and how they are found. api/generator/dotnet.py declares each one
/// that the sources name.
/// </summary>
internal static unsafe partial class Native
{
    public const string Library = "libmpi_abi.so.1";

    private const int PredefinedHandles = 4096;

    public static void* InPlace => (void*)1;

    public static bool IsPredefined(nint handle) => (nuint)handle < PredefinedHandles;

    /// <summary>Throws the exception for an error code.</summary>
    public static void Check(int code)
    {
        if (code != MPI_SUCCESS)
        {
            Throw(code);
        }
    }

    /// <summary>The text of a C string in a buffer.</summary>
    public static string Text(ReadOnlySpan<byte> buffer) => Encoding.UTF8.GetString(buffer[..buffer.IndexOf((byte)0)]);

    [ModuleInitializer]
    [SuppressMessage("Usage", "CA2255", Justification = "Any import, those of Unsafe too, may be the first call.")]
    internal static void InstallResolver() => NativeLibrary.SetDllImportResolver(typeof(Native).Assembly, Resolve);

    // The system's library comes first, since it belongs with the site's launcher. The package's copy lies in dunlin/
    // after a build for one platform. After others the runtime knows where, and zero lets it go on.
    private static nint Resolve(string name, Assembly assembly, DllImportSearchPath? path) =>
        NativeLibrary.TryLoad(name, out nint library) ||
        NativeLibrary.TryLoad(Path.Combine(AppContext.BaseDirectory, "dunlin", "lib", name), out library)
            ? library
            : 0;

    [DoesNotReturn]
    private static void Throw(int code) => throw Environment.TranslateErrorIntoException(code);
}
