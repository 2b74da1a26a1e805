namespace Model;

/// <summary>From a library that knows nothing of MPI. Only a private field leads to its entries.</summary>
public class Account
{
    private readonly List<Entry> entries = [];

    public decimal Balance => entries.Sum(entry => entry.Amount);

    public void Book(decimal amount) => entries.Add(new(DateTimeOffset.UnixEpoch, amount));
}

public readonly record struct Entry(DateTimeOffset Time, decimal Amount);
