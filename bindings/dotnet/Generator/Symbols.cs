namespace MPI.Generator;

/// <summary>Small questions about types.</summary>
internal static class Symbols
{
    public static string InCode(this ITypeSymbol type) =>
        type.ToDisplayString(SymbolDisplayFormat.FullyQualifiedFormat);

    /// <summary>Such as "System.Collections.Generic.List`1".</summary>
    public static string DefinitionName(this ITypeSymbol type) =>
        $"{type.ContainingType?.DefinitionName() ?? type.ContainingNamespace?.ToDisplayString()}.{type.MetadataName}";

    /// <summary>Whether it belongs to the runtime, whose reference assemblies hide their fields.</summary>
    public static bool IsRuntimes(this ITypeSymbol type) =>
        type.DefinitionName().StartsWith("System.", StringComparison.Ordinal);

    public static bool Has(this ISymbol symbol, params string[] attributes) =>
        symbol.GetAttributes().Any(each => attributes.Contains(each.AttributeClass?.DefinitionName()));

    /// <summary>The type and then its base classes.</summary>
    public static IEnumerable<INamedTypeSymbol> Lineage(this INamedTypeSymbol type)
    {
        for (INamedTypeSymbol? each = type; each is not null; each = each.BaseType)
        {
            yield return each;
        }
    }

    /// <summary>The type and all that its name is made of, each with its depth in that name.</summary>
    public static IEnumerable<(ITypeSymbol Type, int Depth)> Parts(this ITypeSymbol type, int depth = 0)
    {
        IEnumerable<ITypeSymbol> inner = type switch
        {
            IArrayTypeSymbol array => [array.ElementType],
            INamedTypeSymbol { ContainingType: { } outer } named => named.TypeArguments.Append(outer),
            INamedTypeSymbol named => named.TypeArguments,
            _ => [],
        };
        return inner.SelectMany(each => each.Parts(depth + 1)).Prepend((type, depth));
    }

    public static IEnumerable<INamedTypeSymbol> AllTypes(this INamespaceOrTypeSymbol container) =>
        container.GetMembers().OfType<INamespaceOrTypeSymbol>().SelectMany(member =>
            member is INamedTypeSymbol type ? type.AllTypes().Prepend(type) : member.AllTypes());
}
