namespace MPI.Generator;

/// <summary>Declares a type and all that a value of it can lead to. Each method gives what stands in the way.</summary>
internal sealed class TypeSearch(Compilation compilation, Output output)
{
    // What ends the search in a generic type that holds ever larger forms of itself.
    private const int DeepestName = 12;

    private readonly Dictionary<ITypeSymbol, List<string>> problemsOf = new(SymbolEqualityComparer.Default);
    private readonly Dictionary<IAssemblySymbol, ILookup<ISymbol?, INamedTypeSymbol>> derived =
        new(SymbolEqualityComparer.Default);

    public IEnumerable<string> Add(ITypeSymbol root)
    {
        if (!problemsOf.TryGetValue(root, out List<string>? problems))
        {
            problemsOf[root] = problems = [];
            HashSet<ITypeSymbol> seen = new(SymbolEqualityComparer.Default) { root };
            for (Queue<ITypeSymbol> waiting = new(seen); waiting.TryDequeue(out ITypeSymbol? type);)
            {
                List<ITypeSymbol> contents = [];
                if ((WhyUnnamed(type) ?? Declare(type, contents)) is { } problem)
                {
                    problems.Add(problem);
                }
                contents.FindAll(seen.Add).ForEach(waiting.Enqueue);
            }
        }
        return problems;
    }

    /// <summary><c>Operation&lt;T&gt;</c> finds operators by reflection.</summary>
    public IEnumerable<string> AddOperators(ITypeSymbol type)
    {
        if (type.TypeKind == TypeKind.Enum || type.SpecialType is not (SpecialType.None or SpecialType.System_Decimal))
        {
            return [];
        }
        if (WhyUnnamed(type) is { } problem)
        {
            return [problem];
        }
        AddMethods(type);
        return [];
    }

    public void AddMethods(ITypeSymbol type)
    {
        foreach (INamedTypeSymbol each in (type as INamedTypeSymbol)?.Lineage() ?? [])
        {
            if (each.SpecialType is not (SpecialType.System_Object or SpecialType.System_ValueType))
            {
                output.Declare("Methods", each);
            }
        }
    }

    /// <summary>Why generated code cannot name a type, or null.</summary>
    public string? WhyUnnamed(ITypeSymbol type) => type.Parts().Select(part => part switch
    {
        (_, > DeepestName) => $"'{type.OriginalDefinition}' is nested too deeply",
        (ITypeParameterSymbol, _) => $"'{part.Type}' is a type parameter; name its types in [assembly: DeclareType]",
        (IPointerTypeSymbol or IFunctionPointerTypeSymbol or IErrorTypeSymbol or { IsRefLikeType: true }, _) =>
            $"'{part.Type}' cannot be a type argument",
        (INamedTypeSymbol { IsAnonymousType: true }, _) => "an anonymous type has no name; use a record",
        (INamedTypeSymbol { IsUnboundGenericType: true }, _) => $"'{part.Type}' lacks its type arguments",
        (INamedTypeSymbol named, _) when named.IsFileLocal || !IsAccessible(named) =>
            $"'{part.Type}' cannot be named from outside; make it internal or public",
        _ => null,
    }).FirstOrDefault(problem => problem is not null);

    /// <summary>Those in this assembly and in the type's own.</summary>
    public IEnumerable<INamedTypeSymbol> DerivedFrom(INamedTypeSymbol type) =>
        new[] { compilation.Assembly, type.IsRuntimes() ? compilation.Assembly : type.ContainingAssembly }
            .Distinct<IAssemblySymbol>(SymbolEqualityComparer.Default)
            .SelectMany(assembly => HeirsIn(assembly)[type.OriginalDefinition])
            .Where(heir => heir.Parts().Any(part => part.Type is ITypeParameterSymbol) ||
                Ancestors(heir).Contains(type, SymbolEqualityComparer.Default));

    private static IEnumerable<INamedTypeSymbol> Ancestors(INamedTypeSymbol type) =>
        type.Lineage().Skip(1).Concat(type.AllInterfaces);

    private bool IsAccessible(ISymbol symbol) => compilation.IsSymbolAccessibleWithin(symbol, compilation.Assembly);

    private ILookup<ISymbol?, INamedTypeSymbol> HeirsIn(IAssemblySymbol assembly) =>
        derived.TryGetValue(assembly, out ILookup<ISymbol?, INamedTypeSymbol>? heirs)
            ? heirs
            : derived[assembly] = assembly.GlobalNamespace.AllTypes()
                .Where(type => !type.IsAbstract)
                .SelectMany(type => Ancestors(type).Select(ancestor => (ancestor.OriginalDefinition, type)))
                .ToLookup(pair => pair.OriginalDefinition, pair => pair.type, SymbolEqualityComparer.Default);

    /// <summary>Declares one type, and adds those that it holds to the contents.</summary>
    private string? Declare(ITypeSymbol type, List<ITypeSymbol> contents)
    {
        switch (type)
        {
            case IArrayTypeSymbol array:
                output.Declare("Type", array);
                contents.Add(array.ElementType);
                return null;
            case { TypeKind: TypeKind.Dynamic } or { SpecialType: SpecialType.System_Object }:
                return "an 'object' may be of any type; name its types in [assembly: DeclareType]";
            case { TypeKind: TypeKind.Enum }:
                output.Declare("Type", type);
                return null;
            default:
                var named = (INamedTypeSymbol)type;
                return named.IsRuntimes() ? DeclareRuntimes(named, contents) : DeclarePrograms(named, contents);
        }
    }

    private string? DeclareRuntimes(INamedTypeSymbol type, List<ITypeSymbol> contents)
    {
        switch (type.DefinitionName().Split('`')[0])
        {
            case "System.Collections.Generic.List":
                output.Declare("List", [.. type.TypeArguments]);
                break;
            case "System.Collections.Generic.Dictionary" or "System.Collections.Generic.HashSet":
                output.Declare(type.Name, [.. type.TypeArguments]);
                var comparer = (INamedTypeSymbol)type.GetMembers("Comparer").OfType<IPropertySymbol>().Single().Type;
                contents.AddRange(DerivedFrom(comparer).Where(each => !each.IsGenericType));
                break;
            case "System.String" or "System.Numerics.BigInteger" or "System.Nullable" or "System.ValueTuple" or
                "System.Tuple" or "System.Collections.Generic.KeyValuePair" or "System.Collections.Generic.Queue" or
                "System.Collections.Generic.Stack" or "System.Collections.Immutable.ImmutableArray":
                output.Declare("Type", type);
                break;
            case var _ when type is { IsUnmanagedType: true, IsGenericType: false }:
                // With public fields, it crosses to other languages as a record.
                output.Declare("Type", type);
                contents.AddRange(type.GetMembers().OfType<IFieldSymbol>()
                    .Where(field => field is { IsStatic: false, DeclaredAccessibility: Accessibility.Public })
                    .Select(field => field.Type));
                break;
            case var _ when type.IsAbstract && type.SpecialType != SpecialType.System_Delegate:
                output.Declare("Type", type);
                return $"a '{type}' may be of any class; use one such as List, or name it in [assembly: DeclareType]";
            default:
                return $"the runtime's '{type}' travels only in a program that is not trimmed";
        }
        contents.AddRange(type.TypeArguments);
        return null;
    }

    private string? DeclarePrograms(INamedTypeSymbol type, List<ITypeSymbol> contents)
    {
        INamedTypeSymbol[] lineage = [.. type.Lineage().TakeWhile(each => !each.IsRuntimes())];
        if (lineage[^1].BaseType is { SpecialType: not (SpecialType.System_Object or SpecialType.System_ValueType) })
        {
            return $"'{type}' derives from the runtime's '{lineage[^1].BaseType}'";
        }
        if (type.AllInterfaces.Any(each => each.DefinitionName() == "System.Runtime.Serialization.ISerializable") ||
            lineage.Any(each =>
                each.Has("MessagePack.MessagePackObjectAttribute", "MessagePack.MessagePackFormatterAttribute")))
        {
            return $"'{type}' travels by ISerializable or MessagePack, and not as its fields";
        }
        IFieldSymbol[] fields = [.. lineage.SelectMany(each => each.GetMembers().OfType<IFieldSymbol>())
            .Where(field => !field.IsStatic && !field.Has("System.NonSerializedAttribute"))];
        if (Array.Find(fields, field => field.IsFixedSizeBuffer) is { } buffer)
        {
            return $"'{buffer}' is a fixed buffer; use an inline array";
        }

        Array.ForEach(lineage, each => output.Declare("Type", each));
        AddMethods(type);
        INamedTypeSymbol[] heirs = type.IsSealed ? [] : [.. DerivedFrom(type)];
        contents.AddRange(fields.Select(field => field.Type).Concat(heirs));
        return type.IsAbstract && heirs is []
            ? $"no class here is a '{type}'; name those that are in [assembly: DeclareType]"
            : null;
    }
}
