using System.Reflection;

namespace MPI;

/// <summary>Reaches generic code with type arguments that are known only at run time.</summary>
internal static class Generics
{
    public static TMade Make<TMade>(Type definition, params Type[] arguments) =>
        (TMade)Activator.CreateInstance(
            definition.MakeGenericType(arguments),
            BindingFlags.Instance | BindingFlags.Public | BindingFlags.DoNotWrapExceptions, null, null, null)!;

    /// <summary>Calls a private static method, which is generic if there are type arguments.</summary>
    public static TResult Call<TResult>(Type owner, string name, Type[] typeArguments, params object[] arguments)
    {
        MethodInfo method = owner.GetMethod(name, BindingFlags.Static | BindingFlags.NonPublic)!;
        return (TResult)(typeArguments is [] ? method : method.MakeGenericMethod(typeArguments))
            .Invoke(null, BindingFlags.DoNotWrapExceptions, null, arguments, null)!;
    }

    /// <summary>Such as "System.Lazy`1". Comparing names does not load the assembly of the other type.</summary>
    public static string DefinitionName(Type type) => Definition(type).FullName ?? "";

    public static Type Definition(Type type) => type.IsGenericType ? type.GetGenericTypeDefinition() : type;
}
