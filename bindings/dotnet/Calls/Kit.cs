namespace MPI.Calls;

/// <summary>The generic code for a type that a service's interface names as a value, or as a task's result.</summary>
internal abstract class Kit
{
    public abstract Parameter Parameter(Library.Kind kind, bool isBare, bool isReused, Serialization serialization);

    public abstract Task TaskOf(StartedCall call);

    public abstract object? ResultOf(Task task);
}

internal sealed class Kit<T> : Kit
{
    public override Parameter Parameter(Library.Kind kind, bool isBare, bool isReused, Serialization serialization) =>
        new ValueParameter<T>(kind, isBare, isReused, Codec<T>.Create(serialization));

    public override Task TaskOf(StartedCall call) => call.ResultAsync<T>();

    public override object? ResultOf(Task task) => ((Task<T>)task).Result;
}

/// <summary>The same for the element of a distributed array.</summary>
internal abstract class ArrayKit
{
    public abstract Parameter Parameter(bool isReused);
}

internal sealed class ArrayKit<T> : ArrayKit
    where T : unmanaged
{
    public override Parameter Parameter(bool isReused) => new ArrayParameter<T>(isReused);
}
