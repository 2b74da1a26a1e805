namespace MPI.Generator;

/// <summary>Declares a service's interface, its proxy and its values, by the rules of Calls/Signature.cs.</summary>
internal sealed class ServiceSearch(TypeSearch types, Output output)
{
    private const int TupleWidth = 7;

    private readonly Dictionary<ITypeSymbol, string[]> problemsOf = new(SymbolEqualityComparer.Default);

    /// <summary>Gives what stands in the way.</summary>
    public string[] Add(ITypeSymbol service) =>
        problemsOf.TryGetValue(service, out string[]? problems)
            ? problems
            : problemsOf[service] = [.. Declare(service).Distinct()];

    private List<string> Declare(ITypeSymbol service)
    {
        if (types.WhyUnnamed(service) is { } unnamed)
        {
            return [unnamed];
        }
        ITypeSymbol[] interfaces = [service, .. service.AllInterfaces];
        IMethodSymbol[] methods = [.. interfaces.SelectMany(each => each.GetMembers().OfType<IMethodSymbol>())
            .Where(method => method.DeclaredAccessibility == Accessibility.Public)
            .Where(method => method.IsAbstract || method is { IsVirtual: true, IsStatic: false })];
        if (service.TypeKind != TypeKind.Interface || !methods.All(CanBeCalled))
        {
            return ["a service is an interface without properties, generic methods, spans or parameters by reference"];
        }

        output.DeclareProxy(service, methods);
        Array.ForEach(interfaces, types.AddMethods);
        List<string> problems = [];
        foreach (IMethodSymbol method in methods)
        {
            problems.AddRange(method.Parameters.SelectMany(parameter => AddValue(parameter.Type)));
            problems.AddRange(AddResults(method.ReturnType));
        }

        // A server asks whether a method of its class is async void.
        foreach (INamedTypeSymbol server in types.DerivedFrom((INamedTypeSymbol)service))
        {
            output.DeclareServer(server);
        }
        return problems;
    }

    private bool CanBeCalled(IMethodSymbol method) =>
        method is { MethodKind: MethodKind.Ordinary, IsGenericMethod: false, IsStatic: false, RefKind: RefKind.None } &&
        types.WhyUnnamed(method.ReturnType) is null &&
        method.Parameters.All(each => each.RefKind == RefKind.None && types.WhyUnnamed(each.Type) is null);

    private IEnumerable<string> AddResults(ITypeSymbol type)
    {
        if (type is INamedTypeSymbol { TypeArguments: [var result] } &&
            type.DefinitionName() == "System.Threading.Tasks.Task`1")
        {
            output.Declare("Value", result);
            type = result;
        }
        return type is INamedTypeSymbol { IsTupleType: true } tuple ? AddTuple(tuple) : AddValue(type);
    }

    // A tuple of more than seven items keeps the rest in an eighth.
    private IEnumerable<string> AddTuple(INamedTypeSymbol tuple)
    {
        output.Declare("Type", tuple);
        return tuple.TypeArguments.SelectMany(
            (item, place) => place == TupleWidth ? AddTuple((INamedTypeSymbol)item) : AddValue(item));
    }

    private IEnumerable<string> AddValue(ITypeSymbol type)
    {
        switch (type.DefinitionName())
        {
            case "System.Void" or "System.Threading.Tasks.Task" or "System.Threading.CancellationToken":
                return [];
            case "MPI.Calls.IGather`1" or "MPI.Calls.IReduce`1" or "MPI.Calls.IScan`1" or "MPI.Calls.IScatter`1":
                type = ((INamedTypeSymbol)type).TypeArguments[0];
                goto default;
            case "MPI.Calls.DistributedArray`1":
                type = ((INamedTypeSymbol)type).TypeArguments[0];
                output.Declare("DistributedArray", type);
                return types.Add(type);
            default:
                output.Declare("Value", type);
                return types.Add(type);
        }
    }
}
