using System.Diagnostics;
using System.Diagnostics.CodeAnalysis;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;

namespace MPI;

/// <summary>Tells a deadlock report where the program called the binding.</summary>
internal static unsafe partial class CallSite
{
    /// <summary>Makes <see cref="Find"/> known to the MPI library.</summary>
    public static void Offer()
    {
        // Compiled ahead of time, few frames have a name. The library then gives the address, as it does for C.
        if (!RuntimeFeature.IsDynamicCodeSupported)
        {
            return;
        }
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
    [UnconditionalSuppressMessage("Trimming", "IL2026", Justification = "A frame without a name is passed over.")]
    private static byte Find(byte* text, nuint room)
    {
        foreach (StackFrame frame in new StackTrace(fNeedFileInfo: true).GetFrames())
        {
            MethodBase? method = frame.GetMethod();
            if (method?.DeclaringType is not { } owner || owner.Assembly == typeof(CallSite).Assembly)
            {
                continue;
            }

            string site = frame.GetFileName() is string path
                ? $"{Path.GetFileName(path)}:{frame.GetFileLineNumber()} in {method.Name}"
                : $"{owner}.{method.Name}";
            return Encoding.UTF8.TryGetBytes(site, new Span<byte>(text, (int)room - 1), out _) ? (byte)1 : (byte)0;
        }

        return 0;
    }
}
