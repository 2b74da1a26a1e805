using System.Runtime.Serialization;

namespace MPI;

/// <summary>
/// Finishes the objects of a received graph, whose fields are all set. Each is finished after all that it refers to,
/// so a constructor, a callback or a hash function sees only finished objects. A cycle has no such order. There all
/// objects are built first, then their callbacks run, and a hash table is filled again whenever its keys have changed.
/// An object may also change the keys of a table that it leads to, so the tables are checked once more at the end.
/// </summary>
/// <param name="runsCode">Whether any object of the graph has more to do than fill a table.</param>
internal sealed class Finisher(bool runsCode)
{
    // One round fills the tables and one finds them right. More are needed only if keys hash the contents of tables.
    private const int MostRounds = 32;

    private readonly List<Unfinished> members = [];
    private readonly List<UnfinishedTable> tables = [];
    private readonly List<UnfinishedTable> earlierTables = [];
    private readonly Stack<Unfinished> ready = new();

    public void Finish(List<Unfinished> all, Digraph references, Func<int, Unfinished?> unfinishedAt)
    {
        // Tables whose keys are numbers or strings look at no other object, so any order will do.
        if (!runsCode && all.TrueForAll(static each => each is UnfinishedTable { CanRefresh: false }))
        {
            all.ForEach(table => table.Build(keysMayChange: false, ready));
            return;
        }
        foreach (ArraySegment<int> component in references.Components())
        {
            foreach (int number in component)
            {
                if (unfinishedAt(number) is { } member)
                {
                    members.Add(member);
                }
            }
            if (members.Count > 0)
            {
                FinishMembers(keysMayChange: runsCode || component.Count > 1);
            }
        }
        UnfinishedTable? restless = Settle(earlierTables, mustFill: true);
        if ((earlierTables.Find(static table => table.Failure is not null) ?? restless) is { } wrong)
        {
            throw new SerializationException(
                $"A {wrong.Instance.GetType()} cannot be filled. " +
                (wrong.Failure?.Message ?? "The hash codes of its keys keep changing."),
                wrong.Failure);
        }
    }

    private void FinishMembers(bool keysMayChange)
    {
        foreach (Unfinished member in members)
        {
            if (member.Release())
            {
                ready.Push(member);
            }
            while (ready.TryPop(out Unfinished? next))
            {
                next.Build(keysMayChange, ready);
            }
            if (keysMayChange && member is UnfinishedTable { CanRefresh: true } table)
            {
                tables.Add(table);
            }
        }
        if (members.Find(static member => !member.IsBuilt) is { } stuck)
        {
            throw new SerializationException($"A {stuck.Instance.GetType()} is among its own contents.");
        }

        // Late objects have had their callbacks.
        members.RemoveAll(static member => member.IsLate || !member.Callbacks.FollowReading);
        if (members.Count > 0)
        {
            Settle(tables, mustFill: false);
            members.ForEach(static member => member.Callbacks.Deserialized(member.Instance));
            Settle(tables, mustFill: false);
            members.ForEach(static member => member.Callbacks.GraphDeserialized(member.Instance));
        }
        Settle(tables, mustFill: true);
        earlierTables.AddRange(tables);
        members.Clear();
        tables.Clear();
    }

    /// <summary>Gives a table that still changed in the last round, if there is one.</summary>
    private static UnfinishedTable? Settle(List<UnfinishedTable> tables, bool mustFill)
    {
        UnfinishedTable? changed = null;
        for (int round = 0; round == 0 || (changed is not null && round < MostRounds); round++)
        {
            changed = null;
            foreach (UnfinishedTable table in tables)
            {
                changed = table.Refresh(mustFill) ? table : changed;
            }
        }
        return changed;
    }
}
