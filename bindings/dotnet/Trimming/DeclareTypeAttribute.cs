namespace MPI;

/// <summary>
/// Names a type that a trimmed or ahead-of-time program sends, or a service that it uses, where the build cannot see
/// that: as an <see cref="object"/>, say, or through a generic method. Other builds need none.
/// </summary>
/// <param name="type">The type. All that its fields hold is declared with it.</param>
[AttributeUsage(AttributeTargets.Assembly, AllowMultiple = true)]
public sealed class DeclareTypeAttribute(Type type) : System.Attribute
{
    /// <summary>The type.</summary>
    public Type Type => type;
}
