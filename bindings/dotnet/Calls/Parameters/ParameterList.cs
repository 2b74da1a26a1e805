namespace MPI.Calls;

/// <summary>The arguments or the results of a method.</summary>
internal sealed unsafe class ParameterList(Parameter[] parameters, int rank)
{
    public int Count => parameters.Length;

    public Parameter this[int index] => parameters[index];

    public Library.Parameter* Declare(Arena arena) =>
        (Library.Parameter*)arena.Pin(Array.ConvertAll(parameters, each => each.Declare(arena)));

    /// <summary>
    /// A value that cannot be written becomes a failure of the call, so that the other ranks hear of it.
    /// </summary>
    public void Write(Arena arena, object?[] values, Library.Value* written)
    {
        for (int i = 0; i < Count; i++)
        {
            try
            {
                written[i] = parameters[i].Write(arena, values[i]);
            }
            catch (Exception exception)
            {
                written[i] = new() { Form = Library.Form.Failed, Data = arena.Text(CallException.Describe(exception)) };
            }
        }
    }

    public object?[] Read(Library.Received* received)
    {
        object?[] values = new object?[Count];
        for (int i = 0; i < Count; i++)
        {
            values[i] = parameters[i].Read(received[i], rank);
        }
        return values;
    }

    /// <inheritdoc cref="Landing.Lend"/>
    public IDisposable? LendReused(Array array) =>
        parameters.Select(each => each.Landing?.Lend(array)).FirstOrDefault(loan => loan is not null);

    /// <inheritdoc cref="Landing.Release"/>
    public void Release()
    {
        foreach (Parameter parameter in parameters)
        {
            parameter.Landing?.Release();
        }
    }

    /// <summary>The places of the distributed arrays: all of them, or the one that the program names.</summary>
    public int[] Distributed(int? only, string what)
    {
        int[] places = [.. Enumerable.Range(0, Count).Where(i => parameters[i].IsDistributed && i == (only ?? i))];
        return places is not [] ? places : throw new ArgumentException(only is null
            ? $"The {what} hold no distributed array."
            : $"The {what} hold no distributed array at place {only}.");
    }
}
