using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace MPI.Generator;

/// <summary>
/// For a program that is trimmed or compiled ahead of time: finds what it sends and which services it uses, declares
/// those to <c>MPI.Trimming.Declarations</c>, and warns of what cannot be declared.
/// </summary>
[Generator]
public sealed class DeclarationGenerator : IIncrementalGenerator
{
    private const string Library = "Dunlin.Mpi";

    private static readonly DiagnosticDescriptor CannotTravel = new(
        "DUNLIN001", "A type may not travel in a trimmed program",
        "'{0}' may not travel in a trimmed or ahead-of-time build: {1}", "Trimming", DiagnosticSeverity.Warning, true);

    private static readonly DiagnosticDescriptor DeclaresNothing = new(
        "DUNLIN002", "A library declares no types",
        "'{0}' uses MPI but declares no types, so it can send no objects. Build it with IsAotCompatible set.",
        "Trimming", DiagnosticSeverity.Warning, true);

    /// <summary>The types whose generic methods hand a value of their type argument to the serializer.</summary>
    private static readonly string[] Senders =
    [
        "Communicator", "Intracommunicator", "Intercommunicator", "Serialization", "ISerializer", "ObjectSerializer",
        "BinaryFormatterSerializer",
    ];

    public void Initialize(IncrementalGeneratorInitializationContext context) =>
        context.RegisterImplementationSourceOutput(context.CompilationProvider, Generate);

    private static void Generate(SourceProductionContext context, Compilation original)
    {
        // The private fields of other assemblies' types travel too.
        Compilation compilation =
            original.WithOptions(original.Options.WithMetadataImportOptions(MetadataImportOptions.All));
        var output = new Output();
        var types = new TypeSearch(compilation, output);
        var services = new ServiceSearch(types, output);

        void Report(SyntaxNode place, (ITypeSymbol Type, IEnumerable<string> Problems)? use)
        {
            foreach (string problem in use?.Problems ?? [])
            {
                context.ReportDiagnostic(Diagnostic.Create(CannotTravel, place.GetLocation(), use?.Type, problem));
            }
        }

        foreach (AttributeData attribute in compilation.Assembly.GetAttributes())
        {
            if (IsOurs(attribute.AttributeClass, "DeclareTypeAttribute") &&
                attribute.ConstructorArguments is [{ Value: ITypeSymbol type }])
            {
                bool isService = type.TypeKind == TypeKind.Interface && !type.IsRuntimes();
                Report(
                    attribute.ApplicationSyntaxReference!.GetSyntax(),
                    (type, isService ? services.Add(type) : types.Add(type)));
            }
        }
        foreach (SyntaxTree tree in compilation.SyntaxTrees)
        {
            SemanticModel model = compilation.GetSemanticModel(tree);
            foreach (SimpleNameSyntax name in tree.GetRoot().DescendantNodes().OfType<SimpleNameSyntax>())
            {
                context.CancellationToken.ThrowIfCancellationRequested();
                Report(name, DeclareUse(name, model, types, services));
            }
        }
        foreach (IAssemblySymbol library in compilation.SourceModule.ReferencedAssemblySymbols.Where(LacksDeclarations))
        {
            context.ReportDiagnostic(Diagnostic.Create(DeclaresNothing, null, library.Name));
        }
        context.AddSource("DeclaredTypes.g.cs", output.Source());
    }

    /// <summary>If a name in the program means a member that needs a type declared, declares it.</summary>
    private static (ITypeSymbol Type, IEnumerable<string> Problems)? DeclareUse(
        SimpleNameSyntax name, SemanticModel model, TypeSearch types, ServiceSearch services) =>
        model.GetSymbolInfo(name).Symbol switch
        {
            IMethodSymbol { TypeArguments: [var sent] } method when IsOurs(method.ContainingType, Senders) =>
                sent.IsUnmanagedType && method.Name is not ("Serialize" or "Deserialize")
                    ? null
                    : (sent, types.Add(sent)),
            IMethodSymbol { Name: "Proxy" or "Add", TypeArguments: [var service] } method
                when IsOurs(method.ContainingType, "CallClient", "CallServer") => (service, services.Add(service)),
            IPropertySymbol { IsStatic: true, ContainingType.TypeArguments: [var operand] } property
                when IsOurs(property.ContainingType, "Operation") => (operand, types.AddOperators(operand)),
            IMethodSymbol { Name: "GetDatatype" } method when IsOurs(method.ContainingType, "DatatypeCache") =>
                TypeOfArgument(name, model) is { } named
                    ? (named, types.Add(named))
                    : (method.Parameters[0].Type, ["the build cannot tell which type is meant; use typeof"]),
            _ => null,
        };

    private static ITypeSymbol? TypeOfArgument(SyntaxNode method, SemanticModel model) =>
        method.FirstAncestorOrSelf<InvocationExpressionSyntax>()?.ArgumentList.Arguments is
            [{ Expression: TypeOfExpressionSyntax argument }]
            ? model.GetTypeInfo(argument.Type).Type
            : null;

    private static bool IsOurs(INamedTypeSymbol? type, params string[] names) =>
        type?.ContainingAssembly?.Name == Library && names.Contains(type.Name);

    private static bool LacksDeclarations(IAssemblySymbol assembly) =>
        assembly.Modules.Any(module => module.ReferencedAssemblies.Any(each => each.Name == Library)) &&
        assembly.GetTypeByMetadataName(Output.ClassName) is null;
}
