using System.Diagnostics;
using System.Runtime.InteropServices;
using System.Text;

namespace MPI;

/// <summary>Tells a deadlock report where the program called the binding.</summary>
internal static unsafe partial class CallSite
{
    /// <summary>Makes <see cref="Find"/> known to the MPI library.</summary>
    public static void Offer()
    {
        try
        {
            SetFinder(&Find);
        }
        catch (EntryPointNotFoundException)
        {
            // Another MPI has no such reports.
        }
    }

    [LibraryImport(Native.Library, EntryPoint = "dn_source_set_finder")]
    private static partial void SetFinder(delegate* unmanaged<byte*, nuint, byte> finder);

    // The text starts out as zeroes.
    [UnmanagedCallersOnly]
    private static byte Find(byte* text, nuint room)
    {
        foreach (StackFrame frame in new StackTrace(fNeedFileInfo: true).GetFrames())
        {
            var method = DiagnosticMethodInfo.Create(frame);
            if (method?.DeclaringAssemblyName is not string owner || owner == typeof(CallSite).Assembly.FullName)
            {
                continue;
            }

            string site = frame.GetFileName() is string path
                ? $"{Path.GetFileName(path)}:{frame.GetFileLineNumber()} in {method.Name}"
                : $"{method.DeclaringTypeName}.{method.Name}";
            return Encoding.UTF8.TryGetBytes(site, new Span<byte>(text, (int)room - 1), out _) ? (byte)1 : (byte)0;
        }

        return 0;
    }
}
