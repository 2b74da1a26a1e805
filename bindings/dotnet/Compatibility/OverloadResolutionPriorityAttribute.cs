namespace System.Runtime.CompilerServices;

/// <summary>.NET 8 lacks it. Compilers know it by its name, from C# 13 on.</summary>
[AttributeUsage(AttributeTargets.Method)]
internal sealed class OverloadResolutionPriorityAttribute(int priority) : Attribute
{
    public int Priority => priority;
}
