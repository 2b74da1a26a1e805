using System.Diagnostics.CodeAnalysis;

namespace MPI;

/// <summary>
/// A communicator between two groups. Ranks in messages are those of the other group, and collectives move data from
/// one group to the other. The root of a collective passes <see cref="Root"/>, the rest of its group
/// <see cref="Null"/>, and the other group the root's rank.
/// </summary>
public class Intercommunicator : Communicator
{
    /// <summary>As a collective's root: this process is the root.</summary>
    public const int Root = MPI_ROOT;

    /// <summary>As a collective's root: another process of this group is the root.</summary>
    public const int Null = MPI_PROC_NULL;

    /// <summary>Links two groups. Collective over both.</summary>
    /// <param name="localComm">This group.</param>
    /// <param name="localLeader">The rank in it that speaks for it.</param>
    /// <param name="bridgeComm">A communicator that both leaders are in. Only the leader needs it.</param>
    /// <param name="remoteLeader">The other leader's rank in the bridge.</param>
    /// <param name="tag">A tag that both leaders give.</param>
    public Intercommunicator(
        Intracommunicator localComm, int localLeader, Intracommunicator? bridgeComm, int remoteLeader, int tag)
        : this(Link(localComm, localLeader, bridgeComm ?? localComm, remoteLeader, tag), localComm)
    {
    }

    internal Intercommunicator(int comm, Communicator? origin)
        : base(comm, origin)
    {
        Check(MPI_Comm_remote_size(comm, out int size));
        RemoteSize = size;
    }

    /// <summary>The number of processes in the other group.</summary>
    public int RemoteSize { get; }

    /// <summary>A new group of the processes on the other side.</summary>
    public Group RemoteGroup
    {
        get
        {
            Check(MPI_Comm_remote_group(Id, out int group));
            return new(group);
        }
    }

    private protected override int Peers => RemoteSize;

    /// <inheritdoc cref="Communicator.Adopt(int)"/>
    public static new Intercommunicator? Adopt(int comm) => Adopt<Intercommunicator>(comm);

    /// <inheritdoc cref="Communicator.Adopt(nint)"/>
    public static new Intercommunicator? Adopt(nint comm) => Adopt(CommForm.ConvertToManaged(comm));

    /// <summary>
    /// Makes one communicator of both groups. The one that passes true gets the higher ranks. Collective.
    /// </summary>
    public Intracommunicator Merge(bool upper)
    {
        Check(MPI_Intercomm_merge(Id, upper ? 1 : 0, out int comm));
        return new(comm, this);
    }

    /// <summary>Completes all messages and frees the link, so that either side can end alone. Collective.</summary>
    public void Disconnect()
    {
        nint comm = Handle;
        Check(Native.MPI_Comm_disconnect(ref comm));
        Disown();
    }

    /// <summary>As the root, joins count values from each process of the other group.</summary>
    public T[] GatherFlattened<T>(int count) => GatherFlattened<T>([.. Enumerable.Repeat(count, RemoteSize)]);

    /// <inheritdoc cref="GatherFlattened{T}(int)"/>
    public void GatherFlattened<T>(int count, [NotNull] ref T[]? outValues) =>
        GatherFlattened([.. Enumerable.Repeat(count, RemoteSize)], ref outValues);

    /// <summary>As the root, joins counts[rank] values from each process of the other group.</summary>
    public T[] GatherFlattened<T>(int[] counts)
    {
        T[]? values = null;
        GatherFlattened(counts, ref values);
        return values;
    }

    /// <inheritdoc cref="GatherFlattened{T}(int[])"/>
    public void GatherFlattened<T>(int[] counts, [NotNull] ref T[]? outValues) =>
        Gather([], Room(ref outValues, Total(counts, RemoteSize)), counts, Root);

    /// <summary>Sends an array to the root in the other group.</summary>
    public void GatherFlattened<T>(T[] inValues, int root) => Gather(Required(inValues), [], [], root);

    /// <summary>Stands by while another process of this group gathers.</summary>
    public void GatherFlattened<T>() => Gather<T>([], [], [], Null);

    /// <summary>As the root, sends values[i] to rank i of the other group.</summary>
    public void Scatter<T>(T[] values) => Scatter(First(values, RemoteSize), [], Root);

    /// <summary>Receives this process's value from the root in the other group.</summary>
    public T Scatter<T>(int root)
    {
        T value = default!;
        Scatter([], new Span<T>(ref value), root);
        return value;
    }

    /// <summary>Stands by while another process of this group scatters.</summary>
    public void Scatter<T>() => Scatter<T>([], [], Null);

    /// <summary>As the root, sends count values to each process of the other group.</summary>
    public void ScatterFromFlattened<T>(T[] inValues, int count) =>
        Deal(inValues, [.. Enumerable.Repeat(count, RemoteSize)]);

    /// <summary>As the root, sends counts[rank] values to each process of the other group.</summary>
    public void ScatterFromFlattened<T>(T[] inValues, int[] counts) => Deal(inValues, counts);

    /// <summary>Receives count values from the root in the other group.</summary>
    public void ScatterFromFlattened<T>(int count, int root, [NotNull] ref T[]? outValues) =>
        Scatter([], [], Room(ref outValues, count), root);

    /// <summary>Receives counts[rank] values from the root in the other group.</summary>
    public void ScatterFromFlattened<T>(int[] counts, int root, [NotNull] ref T[]? outValues) =>
        ScatterFromFlattened(OwnCount(counts), root, ref outValues);

    /// <summary>Stands by while another process of this group scatters.</summary>
    public void ScatterFromFlattened<T>() => Scatter<T>([], [], [], Null);

    /// <summary>Deals the root's array out, count values to each process of the other group.</summary>
    /// <remarks>
    /// It uses the collective with counts, since it must match a bystander, who does not know the form.
    /// </remarks>
    public new void ScatterFromFlattened<T>(T[]? inValues, int count, int root, ref T[]? outValues) =>
        ScatterFromFlattened(inValues, [.. Enumerable.Repeat(count, Math.Max(Size, RemoteSize))], root, ref outValues);

    private protected override bool IsRoot(int root) => root == Root;

    private protected override bool FacesRoot(int root) => root is not (Root or Null);

    private static int Link(Intracommunicator local, int leader, Intracommunicator bridge, int remoteLeader, int tag)
    {
        ArgumentNullException.ThrowIfNull(local);
        local.Check(MPI_Intercomm_create(local.Id, leader, bridge.Id, remoteLeader, tag, out int comm), bridge);
        return comm;
    }

    private void Deal<T>(T[] values, int[] counts) => Scatter(Required(values), Required(counts), [], Root);
}
