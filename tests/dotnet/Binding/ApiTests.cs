using System.Reflection;

namespace MPI.Tests;

/// <summary>
/// Compares the public API with that of the published MPI.NET 1.4.0, down to the names of parameters.
/// </summary>
[Trait("needs", "solitude")]
public class ApiTests
{
    private const BindingFlags All =
        BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Static | BindingFlags.Instance;

    // docs/dotnet.md lists the same.
    private static readonly string[] Absent =
    [
        "ActionStream", "SpanTimer", "SpanTimerEventHandler", "RequestGenerator", "Packed",
        "DatatypeCache.cache", "CompletedStatus.count", "MPI_Status.count", "MPI_Status.cancelled",
        "Intracommunicator.Alltoall_serialized", "Intracommunicator.AlltoallFlattened_serialized",
        "Intracommunicator.Scatter_serialized", "Intracommunicator.Scatter", "TopologicalCommunicator..ctor",
    ];

    [Fact]
    public void EveryMemberOfMpiNetIsOffered()
    {
        List<string> missing = [];
        var published = Assembly.LoadFile(Path.Combine(AppContext.BaseDirectory, "published", "MPI.dll"));
        foreach (Type theirs in published.GetExportedTypes())
        {
            if (typeof(Communicator).Assembly.GetType(theirs.FullName!) is not { IsVisible: true } ours)
            {
                missing.Add(theirs.Name);
                continue;
            }
            Assert.Subset(Ancestry(ours).ToHashSet(), Ancestry(theirs).ToHashSet());
            HashSet<string?> offered = [.. ours.GetMembers(All | BindingFlags.FlattenHierarchy).Select(Signature)];
            missing.AddRange(theirs.GetMembers(All | BindingFlags.DeclaredOnly)
                .Where(member => Signature(member) is string signature && !offered.Contains(signature))
                .Select(member => $"{theirs.Name}.{member.Name}"));
        }
        Assert.True(missing.Order().SequenceEqual(Absent.Order()), $"Missing: {string.Join(' ', missing.Order())}");
    }

    private static IEnumerable<string> Ancestry(Type? type) =>
        type is null ? [] : [type.Name, .. type.GetInterfaces().Select(face => face.Name), .. Ancestry(type.BaseType)];

    /// <summary>What a caller's source depends on, or null for a member that no caller sees.</summary>
    private static string? Signature(MemberInfo member) => member switch
    {
        MethodBase method when method.IsPublic || method.IsFamily || method.IsFamilyOrAssembly =>
            $"{method.IsPublic} {method.IsStatic} {method} {string.Join(' ', method.GetParameters().Select(Usage))}",
        FieldInfo field when field.IsPublic || field.IsFamily || field.IsFamilyOrAssembly =>
            $"{field.IsPublic} {field.IsStatic} {field.IsLiteral} {field.IsInitOnly} {field}",
        _ => null,
    };

    private static (string Name, bool IsOut, bool IsOptional) Usage(ParameterInfo parameter) =>
        (parameter.Name!.ToUpperInvariant(), parameter.IsOut && parameter.ParameterType.IsByRef, parameter.IsOptional);
}
