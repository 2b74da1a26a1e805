namespace MPI;

/// <summary>Addresses for the functions of <see cref="Unsafe"/>. The variable must be on the stack or pinned.</summary>
public unsafe class Memory
{
    /// <summary>The address of a variable.</summary>
    public static nint LoadAddress<T>(ref T value) => (nint)System.Runtime.CompilerServices.Unsafe.AsPointer(ref value);

    /// <summary>The address of a variable that is yet to be written.</summary>
    public static nint LoadAddressOfOut<T>(out T value)
    {
        value = default!;
        return LoadAddress(ref value);
    }
}
