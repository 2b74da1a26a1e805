namespace MPI;

/// <summary>An ordered set of processes. No operation on a group communicates.</summary>
public class Group : MpiObject
{
    /// <summary>The rank of a process that is not in the group.</summary>
    public const int NoProcess = MPI_UNDEFINED;

    /// <summary>The group with no members.</summary>
    public static Group empty = new(MPI_GROUP_EMPTY);

    internal Group(int group) => Own(GroupForm.ConvertToUnmanaged(group), group);

    private delegate int SetOperation(int first, int second, out int result);

    private delegate int Selection(int group, int count, int[] ranks, out int result);

    /// <summary>The number of members.</summary>
    public int Size
    {
        get
        {
            Check(MPI_Group_size(Id, out int size));
            return size;
        }
    }

    /// <summary>The rank of this process, or <see cref="NoProcess"/>.</summary>
    public int Rank
    {
        get
        {
            Check(MPI_Group_rank(Id, out int rank));
            return rank;
        }
    }

    /// <summary>The members of the first group, then those that only the second has.</summary>
    public static Group operator |(Group group1, Group group2) => Combine(MPI_Group_union, group1, group2);

    /// <summary>The members of the first group that the second has too.</summary>
    public static Group operator &(Group group1, Group group2) => Combine(MPI_Group_intersection, group1, group2);

    /// <summary>The members of the first group that the second lacks.</summary>
    public static Group operator -(Group group1, Group group2) => Combine(MPI_Group_difference, group1, group2);

    /// <summary>Takes over a handle in its integer form. Gives null for <see cref="MPI_GROUP_NULL"/>.</summary>
    public static Group? Adopt(int group) => group == MPI_GROUP_NULL ? null : new(group);

    /// <summary>Takes over a C handle. Gives null for the null group.</summary>
    public static Group? Adopt(nint group) => Adopt(GroupForm.ConvertToManaged(group));

    /// <summary>The group of these ranks, in this order.</summary>
    public Group IncludeOnly(int[] ranks) => Select(MPI_Group_incl, ranks);

    /// <summary>The group of all the other ranks.</summary>
    public Group Exclude(int[] ranks) => Select(MPI_Group_excl, ranks);

    /// <summary>
    /// The ranks that these members have in another group, with <see cref="NoProcess"/> for absent ones.
    /// </summary>
    public int[] TranslateRanks(int[] ranks, Group other)
    {
        ArgumentNullException.ThrowIfNull(ranks);
        ArgumentNullException.ThrowIfNull(other);
        int[] translated = new int[ranks.Length];
        Check(MPI_Group_translate_ranks(Id, ranks.Length, ranks, other.Id, translated), other);
        return translated;
    }

    /// <summary>Compares the members and their order.</summary>
    public Comparison Compare(Group other)
    {
        ArgumentNullException.ThrowIfNull(other);
        Check(MPI_Group_compare(Id, other.Id, out int result), other);
        return ComparisonFromInt(result);
    }

    private protected override int Free(ref int id) => MPI_Group_free(ref id);

    private static Group Combine(SetOperation operation, Group group1, Group group2)
    {
        ArgumentNullException.ThrowIfNull(group1);
        ArgumentNullException.ThrowIfNull(group2);
        group1.Check(operation(group1.Id, group2.Id, out int result), group2);
        return new(result);
    }

    private Group Select(Selection selection, int[] ranks)
    {
        ArgumentNullException.ThrowIfNull(ranks);
        Check(selection(Id, ranks.Length, ranks, out int result));
        return new(result);
    }
}
