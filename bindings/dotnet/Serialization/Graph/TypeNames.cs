using System.Collections.Concurrent;
using System.Reflection;
using System.Runtime.Serialization;

namespace MPI;

/// <summary>Types in messages: assembly-qualified names without versions or the core library's name.</summary>
internal static class TypeNames
{
    private static readonly ConcurrentDictionary<string, Type> Found = new();

    public static string Of(Type type) => type.Assembly == typeof(object).Assembly
        ? Unqualified(type)
        : $"{Unqualified(type)}, {type.Assembly.GetName().Name}";

    public static Type? Find(string name) =>
        Declarations.AreRequired ? Declarations.Find(name)
        : Found.TryGetValue(name, out Type? type) ? type
        : Type.GetType(name, FindAssembly, null) is { } found ? Found[name] = found
        : null;

    public static Type Require(string name) =>
        Find(name) ?? throw new SerializationException($"It names {name}, which this program does not have.");

    private static string Unqualified(Type type) =>
        type.GetElementType() is { } element ? Unqualified(element) + type.Name[element.Name.Length..]
        : type.IsConstructedGenericType
            ? $"{Generics.DefinitionName(type)}[[{string.Join("],[", type.GenericTypeArguments.Select(Of))}]]"
        : type.FullName ?? throw new SerializationException($"The type {type} has no name to find it by.");

    // A script or a plug-in is loaded where Assembly.Load does not look.
    private static Assembly? FindAssembly(AssemblyName name)
    {
        try
        {
            return Assembly.Load(name);
        }
        catch (FileNotFoundException)
        {
            return Array.FindLast(AppDomain.CurrentDomain.GetAssemblies(), each => each.GetName().Name == name.Name);
        }
    }
}
