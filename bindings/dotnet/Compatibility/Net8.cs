global using Lock = object;
using System.Diagnostics.CodeAnalysis;
using System.Runtime.CompilerServices;

namespace MPI;

/// <summary>What .NET 9 added to the runtime's classes, so that one assembly serves .NET 8 as well.</summary>
internal static class Net8
{
    private const string ArrayTypeExists = "The caller holds the array's type, so that has been compiled.";

    extension(Delegate)
    {
        public static IEnumerable<T> EnumerateInvocationList<T>(T chain)
            where T : Delegate => chain.GetInvocationList().Cast<T>();
    }

    extension(RuntimeHelpers)
    {
        public static int SizeOf(RuntimeTypeHandle type) => TypeFacts.Of(Type.GetTypeFromHandle(type)!).Size;
    }

    extension(Array)
    {
        [UnconditionalSuppressMessage("AOT", "IL3050", Justification = ArrayTypeExists)]
        public static Array CreateInstanceFromArrayType(Type type, params int[] lengths) =>
            Array.CreateInstance(type.GetElementType()!, lengths);

        [UnconditionalSuppressMessage("AOT", "IL3050", Justification = ArrayTypeExists)]
        public static Array CreateInstanceFromArrayType(Type type, int[] lengths, int[] lowerBounds) =>
            Array.CreateInstance(type.GetElementType()!, lengths, lowerBounds);
    }
}
