using System.Diagnostics.CodeAnalysis;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace MPI.Calls;

/// <summary>
/// A method of a service's interface, as one side sees it. A tuple stands for several results. A task around them,
/// and a last parameter that is a <see cref="CancellationToken"/>, concern this side alone.
/// </summary>
internal sealed unsafe class Signature
{
    private const int TupleWidth = 7;

    private readonly Type result;
    private readonly bool returnsTuple;

    public Signature(MethodInfo method, Intercommunicator comm, bool atServer)
    {
        Method = method;
        ParameterInfo[] parameters = method.GetParameters();
        TakesToken = parameters is [.., var last] && last.ParameterType == typeof(CancellationToken);
        parameters = TakesToken ? parameters[..^1] : parameters;
        result = Unwrap(method.ReturnType);
        Validate([.. parameters.Select(parameter => parameter.ParameterType)]);

        if (result != method.ReturnType)
        {
            TaskKit = Stubs.Kit(result == typeof(void) ? typeof(object) : result);
        }
        Name = TaskKit is not null && method.Name is [_, .., 'A', 's', 'y', 'n', 'c']
            ? method.Name[..^"Async".Length]
            : method.Name;
        returnsTuple = Shapes.IsTuple(result);
        Type[] results = result == typeof(void) ? [] : returnsTuple ? TupleItems(result) : [result];
        Arguments = new([.. parameters.Select(each => Create(each.ParameterType, each, atServer))], comm.Rank);
        Results = new([.. results.Select(type => Create(type, method.ReturnParameter, !atServer))], comm.Rank);

        Parameter Create(Type type, ParameterInfo declared, bool receives) => receives && !Parameter.IsReceivable(type)
            ? throw Invalid($"the receiver must declare {type.Name} as IGather, IReduce, IScan or DistributedArray")
            : Parameter.Create(type, declared.IsDefined(typeof(ReusedAttribute)), comm.Serialization);
    }

    public MethodInfo Method { get; }

    /// <summary>What the other side calls it.</summary>
    public string Name { get; }

    public bool TakesToken { get; }

    /// <summary>Null unless the method returns a task.</summary>
    public Kit? TaskKit { get; }

    public ParameterList Arguments { get; }

    public ParameterList Results { get; }

    /// <summary>What a proxy returns for a call that has only been started.</summary>
    public object? NoResults => field ??= Join(new object?[Results.Count]);

    public Library.Method Declare(Arena arena, delegate* unmanaged<Library.Invocation*, Library.Failure*> run) => new()
    {
        Name = arena.Text(Name),
        ArgumentCount = Arguments.Count,
        Arguments = Arguments.Declare(arena),
        ResultCount = Results.Count,
        Results = Results.Declare(arena),
        Run = run,
    };

    public object?[] Split(object? returned) => returnsTuple && returned is ITuple tuple
        ? [.. Enumerable.Range(0, tuple.Length).Select(i => tuple[i])]
        : [returned];

    /// <summary>Makes what a proxy's method gives from the outcome of a call, and frees that.</summary>
    public object? Receive(Library.Failure* failure, Library.Received* results)
    {
        try
        {
            CallException.Check(failure);
            return Join(Results.Read(results));
        }
        finally
        {
            Results.Release();
            for (int i = 0; i < Results.Count; i++)
            {
                Library.dunlin_received_free(&results[i]);
            }
        }
    }

    private static Type Unwrap(Type type) =>
        type == typeof(Task) ? typeof(void)
        : type.IsGenericType && type.GetGenericTypeDefinition() == typeof(Task<>) ? type.GenericTypeArguments[0]
        : type;

    private static bool IsUnsupported(Type type) => type.IsByRef || type.IsByRefLike || type.IsPointer;

    // A tuple of more than seven items keeps the rest in an eighth.
    private static Type[] TupleItems(Type tuple) => tuple.GenericTypeArguments is { Length: > TupleWidth } items
        ? [.. items[..TupleWidth], .. TupleItems(items[TupleWidth])]
        : tuple.GenericTypeArguments;

    [UnconditionalSuppressMessage("Trimming", "IL2070", Justification = Declarations.Kept)]
    private static object NewTuple(Type tuple, object?[] items) => tuple.GetConstructors()[0].Invoke(
        items.Length > TupleWidth
            ? [.. items[..TupleWidth], NewTuple(tuple.GenericTypeArguments[TupleWidth], items[TupleWidth..])]
            : items);

    private object? Join(object?[] results) => returnsTuple ? NewTuple(result, results) : results.FirstOrDefault();

    [UnconditionalSuppressMessage("Trimming", "IL2080", Justification = Declarations.Kept)]
    private void Validate(Type[] arguments)
    {
        if (Method.IsGenericMethod || Method.IsSpecialName || arguments.Append(result).Any(IsUnsupported))
        {
            throw Invalid("a service has no properties, generic methods, spans, or parameters by reference");
        }
        if (arguments.Contains(typeof(CancellationToken)))
        {
            throw Invalid("a CancellationToken must be the last parameter");
        }
        if (result.GetMethod(nameof(Task.GetAwaiter)) is not null)
        {
            throw Invalid($"an asynchronous method returns a Task, and not a {result.Name}");
        }
    }

    private ArgumentException Invalid(string reason) => new($"{Method.DeclaringType!.Name}.{Method.Name}: {reason}.");
}
