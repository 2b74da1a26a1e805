using System.Diagnostics.CodeAnalysis;
using System.Reflection;

namespace MPI.Calls;

/// <summary>A service's interface, as one side sees it.</summary>
internal sealed unsafe class Contract
{
    private readonly string name;

    [UnconditionalSuppressMessage("Trimming", "IL2070", Justification = Declarations.Kept)]
    public Contract(Type type, string? name, Intercommunicator comm, bool atServer)
    {
        if (Declarations.AreRequired)
        {
            // Its methods may be gone otherwise.
            Declarations.StubOf<Stubs.NewProxy>(type);
        }
        if (!type.IsInterface)
        {
            throw new ArgumentException($"A service is declared as an interface, and {type.Name} is not one.");
        }
        this.name = name ?? (type.Name is ['I', >= 'A' and <= 'Z', >= 'a' and <= 'z', ..] ? type.Name[1..] : type.Name);
        Signatures = [.. type.GetInterfaces().Prepend(type)
            .SelectMany(each => each.GetMethods(BindingFlags.Public | BindingFlags.Instance))
            .Select(method => new Signature(method, comm, atServer))];
        if (Signatures.GroupBy(each => each.Method.Name).FirstOrDefault(same => same.Count() > 1) is { } overloads)
        {
            throw new ArgumentException($"{type.Name}.{overloads.Key}: the methods of a service cannot be overloaded.");
        }
    }

    public Signature[] Signatures { get; }

    /// <summary>The method of that name, together with its asynchronous form.</summary>
    public Signature[] Named(string method) =>
        Array.FindAll(Signatures, each => each.Name == method || each.Method.Name == method) is [_, ..] found
            ? found
            : throw new ArgumentException($"{name} has no method {method}.", nameof(method));

    public Library.Service Declare(
        Arena arena, Signature[] signatures, delegate* unmanaged<Library.Invocation*, Library.Failure*> run = null,
        nint state = 0)
    {
        var methods = (Library.Method*)arena.Pin(Array.ConvertAll(signatures, each => each.Declare(arena, run)));
        return new() { Name = arena.Text(name), MethodCount = signatures.Length, Methods = methods, State = state };
    }
}
