using System.Diagnostics.CodeAnalysis;
using System.Linq.Expressions;
using System.Numerics;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;

namespace MPI;

/// <summary>Combines two values. It must be associative, and need not commute: x comes from the lower ranks.</summary>
public delegate T ReductionOperation<T>(T x, T y);

internal unsafe delegate void UserFunction(void* lower, void* higher, int* count, nint* datatype);

/// <summary>
/// The usual reduction operations, for any type that has the matching C# operator. For numbers they are MPI's own. An
/// instance is the MPI handle of an operation on an unmanaged type.
/// </summary>
public unsafe class Operation<T> : MpiObject
{
    /// <summary>Has no effect: there is one way to call an operation.</summary>
    public static bool UseGeneratedUserOps = true;

    private static readonly Dictionary<int, ReductionOperation<T>> Operators = [];
    private static (ReductionOperation<T> Function, int Op)[] predefined = [];

    // A handle that a collective has finished with. Making one takes ten times as long as a small collective.
    private static Operation<T>? spare;

    // MPI holds only a pointer to this delegate.
    private readonly UserFunction? callback;
    private ReductionOperation<T>? function;
    private ExceptionDispatchInfo? failure;

    /// <summary>Makes a handle for an operation.</summary>
    public Operation(ReductionOperation<T> op)
    {
        ArgumentNullException.ThrowIfNull(op);
        Environment.RequireRunning();
        if (Datatype<T>.IsObject)
        {
            throw new NotSupportedException($"{typeof(T)} holds references, so MPI itself cannot reduce it.");
        }
        int id = GetPredefinedOperation(op);
        if (id == MPI_OP_NULL)
        {
            (function, callback) = (op, Apply);
            Native.Check(MPI_Op_create(Marshal.GetFunctionPointerForDelegate(callback), commute: 0, out id));
        }
        Own(OpForm.ConvertToUnmanaged(id), id);
    }

    /// <summary>The lesser value, by the operator &lt;.</summary>
    public static ReductionOperation<T> Min => field ??= Operator(MPI_MIN);

    /// <summary>The greater value, by the operator &gt;.</summary>
    public static ReductionOperation<T> Max => field ??= Operator(MPI_MAX);

    /// <summary>The operator +, which joins strings.</summary>
    public static ReductionOperation<T> Add => field ??= Operator(MPI_SUM);

    /// <summary>The operator *.</summary>
    public static ReductionOperation<T> Multiply => field ??= Operator(MPI_PROD);

    /// <summary>The operator &amp;&amp;. For integers it gives 1 if neither is 0.</summary>
    public static ReductionOperation<T> LogicalAnd => field ??= Operator(MPI_LAND);

    /// <summary>The operator ||. For integers it gives 0 if both are 0, and else 1.</summary>
    public static ReductionOperation<T> LogicalOr => field ??= Operator(MPI_LOR);

    /// <summary>The operator &amp;.</summary>
    public static ReductionOperation<T> BitwiseAnd => field ??= Operator(MPI_BAND);

    /// <summary>The operator |.</summary>
    public static ReductionOperation<T> BitwiseOr => field ??= Operator(MPI_BOR);

    /// <summary>The operator ^.</summary>
    public static ReductionOperation<T> ExclusiveOr => field ??= Operator(MPI_BXOR);

    /// <summary>The handle, for the functions of <see cref="Unsafe"/>.</summary>
    public int Op => Id;

    /// <summary>MPI's own operation that does the same, or <see cref="MPI_OP_NULL"/>.</summary>
    public static int GetPredefinedOperation(ReductionOperation<T> op)
    {
        foreach (var (known, id) in Volatile.Read(ref predefined))
        {
            if (ReferenceEquals(known, op))
            {
                return id;
            }
        }
        return MPI_OP_NULL;
    }

    /// <summary>A handle for one collective, for an operation that is not one of MPI's own.</summary>
    [SuppressMessage("Usage", "CA1816", Justification = "Even a dropped request returns its operation.")]
    internal static Operation<T> Rent(ReductionOperation<T> op)
    {
        ArgumentNullException.ThrowIfNull(op);
        if (Interlocked.Exchange(ref spare, null) is not Operation<T> operation)
        {
            GC.SuppressFinalize(operation = new(op));
        }
        operation.function = op;
        return operation;
    }

    /// <summary>Gives the handle back, and throws what the operation threw, which could not pass MPI.</summary>
    internal void Return()
    {
        ExceptionDispatchInfo? thrown = failure;
        (function, failure) = (null, null);
        Interlocked.Exchange(ref spare, this)?.Dispose();
        thrown?.Throw();
    }

    private protected override int Free(ref int id) => MPI_Op_free(ref id);

    private static ReductionOperation<T> Operator(int op)
    {
        lock (Operators)
        {
            if (!Operators.TryGetValue(op, out ReductionOperation<T>? function))
            {
                // Compiling takes tens of milliseconds, and MPI's own operations are seldom called from C#.
                var compiled = new Lazy<ReductionOperation<T>>(() => Compile(op));
                Operators[op] = function = IsPredefined(op) ? (x, y) => compiled.Value(x, y) : compiled.Value;
                if (IsPredefined(op))
                {
                    Volatile.Write(ref predefined, [.. predefined, (function, op)]);
                }
            }
            return function;
        }
    }

    private static bool IsPredefined(int op) => default(T) switch
    {
        bool => op is MPI_LAND or MPI_LOR,
        Complex => op is MPI_SUM or MPI_PROD,
        Half or BFloat16 or float or double => op is MPI_SUM or MPI_PROD or MPI_MIN or MPI_MAX,
        _ => typeof(T).IsPrimitive,
    };

    private static ReductionOperation<T> Compile(int op)
    {
        ParameterExpression x = Expression.Parameter(typeof(T)), y = Expression.Parameter(typeof(T));
        try
        {
            Expression result = Expression.Convert(Combine(op, Widen(x), Widen(y)), typeof(T));
            return Expression.Lambda<ReductionOperation<T>>(result, x, y).Compile();
        }
        catch (Exception missing) when (missing is InvalidOperationException or ArgumentException)
        {
            throw new NotSupportedException($"{missing.Message} Pass a lambda as the operation.", missing);
        }
    }

    // Expression trees have no arithmetic on enums or on the narrow and native integers.
    private static Expression Widen(Expression value) => default(T) switch
    {
        byte or sbyte or char or nint or Enum => Expression.Convert(value, typeof(long)),
        nuint => Expression.Convert(value, typeof(ulong)),
        _ => value,
    };

    private static Expression Combine(int op, Expression x, Expression y) => op switch
    {
        MPI_MIN => Expression.Condition(Expression.LessThan(y, x), y, x),
        MPI_MAX => Expression.Condition(Expression.GreaterThan(y, x), y, x),
        MPI_SUM when x.Type == typeof(string) =>
            Expression.Add(x, y, ((Func<string, string, string>)string.Concat).Method),
        MPI_SUM => Expression.Add(x, y),
        MPI_PROD => Expression.Multiply(x, y),
        MPI_LAND or MPI_LOR when x.Type.IsPrimitive && x.Type != typeof(bool) => Expression.Condition(
            Combine(op, IsSet(x), IsSet(y)), Expression.Convert(Expression.Constant(1), x.Type),
            Expression.Default(x.Type)),
        MPI_LAND => Expression.AndAlso(x, y),
        MPI_LOR => Expression.OrElse(x, y),
        MPI_BAND => Expression.And(x, y),
        MPI_BOR => Expression.Or(x, y),
        _ => Expression.ExclusiveOr(x, y),
    };

    private static BinaryExpression IsSet(Expression value) =>
        Expression.NotEqual(value, Expression.Default(value.Type));

    private void Apply(void* lower, void* higher, int* count, nint* datatype)
    {
        try
        {
            ElementLoop<T>.Apply(function!, (T*)lower, (T*)higher, *count);
        }
        catch (Exception exception)
        {
            failure ??= ExceptionDispatchInfo.Capture(exception);
        }
    }
}

/// <summary>The handle of an operation for the time of one collective. MPI's own operations need no object.</summary>
internal readonly struct Reduction<T> : IDisposable
{
    private readonly int predefined;

    public Reduction(ReductionOperation<T> op)
    {
        predefined = Operation<T>.GetPredefinedOperation(op);
        Custom = predefined == MPI_OP_NULL ? Operation<T>.Rent(op) : null;
    }

    public nint Handle => Custom?.Handle ?? predefined;

    private Operation<T>? Custom { get; }

    public void Dispose() => Custom?.Return();
}
