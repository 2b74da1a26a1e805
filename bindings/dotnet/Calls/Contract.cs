using System.Reflection;
using System.Runtime.CompilerServices;

namespace MPI.Calls;

/// <summary>The arguments or the results of a method.</summary>
internal sealed unsafe class ParameterList(Parameter[] parameters, int rank)
{
    public int Count => parameters.Length;

    public Library.Parameter* Declare(Arena arena) =>
        arena.Copy(Array.ConvertAll(parameters, each => each.Declare(arena)));

    /// <summary>
    /// A value that cannot be written becomes a failure of the call, so that the other ranks hear of it.
    /// </summary>
    public Library.Value* Write(Arena arena, object?[] values)
    {
        Library.Value* written = arena.New<Library.Value>(Count);
        for (int i = 0; i < Count; i++)
        {
            try
            {
                written[i] = parameters[i].Write(arena, values[i]);
            }
            catch (Exception exception)
            {
                written[i] = new() { Form = Library.Form.Failed, Data = arena.Text(CallException.Describe(exception)) };
            }
        }
        return written;
    }

    public object?[] Read(Library.Received* received) =>
        [.. parameters.Select((parameter, i) => parameter.Read(received[i], rank))];
}

/// <summary>A method of a service's interface, as one side sees it. A tuple stands for several results.</summary>
internal sealed class Signature
{
    private const int TupleWidth = 7;
    private readonly bool returnsTuple;

    public Signature(MethodInfo method, Intercommunicator comm, bool atServer)
    {
        Method = method;
        Type[] arguments = Array.ConvertAll(method.GetParameters(), parameter => parameter.ParameterType);
        Type result = method.ReturnType;
        if (method.IsGenericMethod || method.IsSpecialName || arguments.Append(result).Any(IsUnsupported))
        {
            throw Invalid("a service has no properties, generic methods, spans, or parameters by reference");
        }
        if (result.GetMethod(nameof(Task.GetAwaiter)) is not null)
        {
            throw Invalid("declare the results without a task, and make asynchronous calls with CallClient.Start");
        }
        returnsTuple = result.IsValueType && result.IsAssignableTo(typeof(ITuple));
        Arguments = List(arguments, comm, receives: atServer);
        Results = List(result == typeof(void) ? [] : returnsTuple ? TupleItems(result) : [result], comm, !atServer);
    }

    public unsafe delegate Library.Failure* Receiver(Library.Received* results);

    public MethodInfo Method { get; }

    public ParameterList Arguments { get; }

    public ParameterList Results { get; }

    public object?[] Split(object? returned) => returnsTuple && returned is ITuple tuple
        ? [.. Enumerable.Range(0, tuple.Length).Select(i => tuple[i])]
        : [returned];

    public object? Join(object?[] results) =>
        returnsTuple ? NewTuple(Method.ReturnType, results) : results.FirstOrDefault();

    /// <summary>Gives what the proxy's method returns.</summary>
    public unsafe object? Receive(Receiver receive)
    {
        Library.Received* results = stackalloc Library.Received[Results.Count];
        try
        {
            CallException.Check(receive(results));
            return Join(Results.Read(results));
        }
        finally
        {
            for (int i = 0; i < Results.Count; i++)
            {
                Library.dunlin_received_free(&results[i]);
            }
        }
    }

    private static bool IsUnsupported(Type type) => type.IsByRef || type.IsByRefLike || type.IsPointer;

    // A tuple of more than seven items keeps the rest in an eighth.
    private static Type[] TupleItems(Type tuple) => tuple.GenericTypeArguments is { Length: > TupleWidth } items
        ? [.. items[..TupleWidth], .. TupleItems(items[TupleWidth])]
        : tuple.GenericTypeArguments;

    private static object? NewTuple(Type tuple, object?[] items) =>
        Activator.CreateInstance(tuple, items.Length > TupleWidth
            ? [.. items[..TupleWidth], NewTuple(tuple.GenericTypeArguments[TupleWidth], items[TupleWidth..])]
            : items);

    private ParameterList List(Type[] types, Intercommunicator comm, bool receives) =>
        receives && Array.Find(types, type => !Parameter.IsReceivable(type)) is Type bare
            ? throw Invalid($"the receiver must declare {bare.Name} as IGather, IReduce, IScan or DistributedArray")
            : new(Array.ConvertAll(types, type => Parameter.Create(type, comm.Serialization)), comm.Rank);

    private ArgumentException Invalid(string reason) => new($"{Method.DeclaringType!.Name}.{Method.Name}: {reason}.");
}

/// <summary>A service's interface, as one side sees it.</summary>
internal sealed unsafe class Contract
{
    private readonly string name;

    public Contract(Type type, string? name, Intercommunicator comm, bool atServer)
    {
        if (!type.IsInterface)
        {
            throw new ArgumentException($"A service is declared as an interface, and {type.Name} is not one.");
        }
        this.name = name ?? (type.Name is ['I', >= 'A' and <= 'Z', >= 'a' and <= 'z', ..] ? type.Name[1..] : type.Name);
        Signatures = [.. type.GetInterfaces().Prepend(type)
            .SelectMany(each => each.GetMethods(BindingFlags.Public | BindingFlags.Instance))
            .Select(method => new Signature(method, comm, atServer))];
    }

    public Signature[] Signatures { get; }

    public Library.Service Declare(
        Arena arena, delegate* unmanaged<Library.Invocation*, Library.Failure*> run, nint state)
    {
        Library.Method* methods = arena.Copy(Array.ConvertAll(Signatures, signature => new Library.Method
        {
            Name = arena.Text(signature.Method.Name),
            ArgumentCount = signature.Arguments.Count,
            Arguments = signature.Arguments.Declare(arena),
            ResultCount = signature.Results.Count,
            Results = signature.Results.Declare(arena),
            Run = run,
        }));
        return new() { Name = arena.Text(name), MethodCount = Signatures.Length, Methods = methods, State = state };
    }
}
