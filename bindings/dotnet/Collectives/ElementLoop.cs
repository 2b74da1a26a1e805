using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;

namespace MPI;

/// <summary>
/// Applies an operation to two buffers, element by element. Calling a delegate takes several times as long as the
/// arithmetic in it, so a method that has much to do gets a loop of its own, into which the JIT can inline it.
/// </summary>
internal sealed unsafe class ElementLoop<T>
{
    // Below this many elements, finding a method's loop takes longer than it saves.
    private const int ShortBuffer = 64;

    // So many calls of a delegate take as long as compiling a loop, which is about 0.5 ms.
    private const long ElementsWorthCompiling = 250_000;

    private static readonly ConditionalWeakTable<MethodInfo, ElementLoop<T>> OfMethod = [];

    private long elements;
    private Loop? compiled;

    private delegate void Loop(object? target, T* lower, T* higher, T* end);

    /// <summary>Sets each higher element to the operation on the lower one and itself.</summary>
    public static void Apply(ReductionOperation<T> op, T* lower, T* higher, int count)
    {
        if (RuntimeFeature.IsDynamicCodeSupported && count >= ShortBuffer && LoopOf(op, count) is Loop loop)
        {
            loop(op.Target, lower, higher, higher + count);
            return;
        }
        for (int i = 0; i < count; i++)
        {
            higher[i] = op(lower[i], higher[i]);
        }
    }

    private static Loop? LoopOf(ReductionOperation<T> op, int count)
    {
        MethodInfo method = op.Method;
        if (method.IsVirtual || method.IsStatic != (op.Target is null) || op.GetInvocationList().Length > 1)
        {
            return null;
        }
        ElementLoop<T> known = OfMethod.GetOrCreateValue(method);
        if (known.elements < ElementsWorthCompiling && (known.elements += count) >= ElementsWorthCompiling)
        {
            known.compiled = Compile(method);
        }
        return known.compiled;
    }

    /// <summary>Gives null unless the method can be called as it is, as that of every lambda can.</summary>
    private static Loop? Compile(MethodInfo method)
    {
        if (!RuntimeFeature.IsDynamicCodeSupported || method.DeclaringType is not Type owner ||
            (owner.IsValueType && !method.IsStatic) || method.ReturnType != typeof(T) ||
            !method.GetParameters().Select(parameter => parameter.ParameterType).SequenceEqual([typeof(T), typeof(T)]))
        {
            return null;
        }
        const byte Lower = 1, Higher = 2;
        var loop = new DynamicMethod(
            $"Loop of {method.Name}", null, [typeof(object), typeof(T*), typeof(T*), typeof(T*)], method.Module,
            skipVisibility: true);
        ILGenerator code = loop.GetILGenerator();
        Label next = code.DefineLabel();
        code.MarkLabel(next);

        code.Emit(OpCodes.Ldarg_2);
        if (!method.IsStatic)
        {
            code.Emit(OpCodes.Ldarg_0);
        }
        foreach (byte buffer in (byte[])[Lower, Higher])
        {
            code.Emit(OpCodes.Ldarg_S, buffer);
            code.Emit(OpCodes.Ldobj, typeof(T));
        }
        code.Emit(OpCodes.Call, method);
        code.Emit(OpCodes.Stobj, typeof(T));

        foreach (byte buffer in (byte[])[Lower, Higher])
        {
            code.Emit(OpCodes.Ldarg_S, buffer);
            code.Emit(OpCodes.Sizeof, typeof(T));
            code.Emit(OpCodes.Add);
            code.Emit(OpCodes.Starg_S, buffer);
        }
        code.Emit(OpCodes.Ldarg_2);
        code.Emit(OpCodes.Ldarg_3);
        code.Emit(OpCodes.Blt_Un, next);
        code.Emit(OpCodes.Ret);
        return loop.CreateDelegate<Loop>();
    }
}
