using System.Runtime.Serialization;

namespace MPI;

/// <summary>
/// Finishes the objects of a received graph, whose fields are all set. Each is finished after all that it refers to,
/// so a constructor, a callback or a hash function sees only finished objects. A cycle has no such order. There all
/// objects are built first, then their callbacks run, and a hash table is filled again whenever its keys have changed.
/// </summary>
internal sealed class Finisher
{
    // One round fills the tables and one finds them right. More are needed only if keys hash the contents of tables.
    private const int MostRounds = 32;

    private readonly List<Unfinished> members = [];
    private readonly List<UnfinishedTable> tables = [];
    private readonly Stack<Unfinished> ready = new();

    public static void Finish(Digraph references, Func<int, Unfinished?> unfinishedAt)
    {
        var finisher = new Finisher();
        foreach (ArraySegment<int> component in references.Components())
        {
            foreach (int number in component)
            {
                if (unfinishedAt(number) is { } member)
                {
                    finisher.members.Add(member);
                }
            }
            if (finisher.members.Count > 0)
            {
                finisher.FinishMembers(isCycle: component.Count > 1);
            }
        }
    }

    private void FinishMembers(bool isCycle)
    {
        foreach (Unfinished member in members)
        {
            if (member.Release())
            {
                ready.Push(member);
            }
            while (ready.TryPop(out Unfinished? next))
            {
                next.Build(isCycle, ready);
            }
            if (isCycle && member is UnfinishedTable { IsLate: false } table)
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
            Settle(keysAreFinal: false);
            members.ForEach(static member => member.Callbacks.Deserialized(member.Instance));
            Settle(keysAreFinal: false);
            members.ForEach(static member => member.Callbacks.GraphDeserialized(member.Instance));
        }
        Settle(keysAreFinal: true);
        members.Clear();
        tables.Clear();
    }

    private void Settle(bool keysAreFinal)
    {
        UnfinishedTable? changed = null;
        for (int round = 0; round == 0 || (changed is not null && round < MostRounds); round++)
        {
            changed = null;
            foreach (UnfinishedTable table in tables)
            {
                changed = table.Refresh(keysAreFinal) ? table : changed;
            }
        }
        if (keysAreFinal && (tables.Find(static table => table.Failure is not null) ?? changed) is { } wrong)
        {
            throw new SerializationException(
                $"A {wrong.Instance.GetType()} cannot be filled. " +
                (wrong.Failure?.Message ?? "The hash codes of its keys keep changing."),
                wrong.Failure);
        }
    }
}
