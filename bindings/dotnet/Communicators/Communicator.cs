namespace MPI;

/// <summary>
/// A set of processes that exchange messages, apart from those of every other communicator. Unmanaged values travel as
/// they lie in memory. Values that hold references go through <see cref="Serialization"/>.
/// </summary>
public abstract partial class Communicator : MpiObject, ICloneable
{
    /// <summary>All the processes of the job. It is null until MPI starts.</summary>
    public static Intracommunicator world = null!;

    /// <summary>This process alone. It is null until MPI starts.</summary>
    public static Intracommunicator self = null!;

    /// <summary>As a source: whoever sends.</summary>
    public static int anySource = MPI_ANY_SOURCE;

    /// <summary>As the tag of a receive: whichever the message has.</summary>
    public static int anyTag = MPI_ANY_TAG;

    /// <summary>Values that the program keeps with this communicator.</summary>
    public AttributeSet Attributes = new();

    /// <summary>Has no effect: an object of any size is one message.</summary>
    public bool SplitLargeObjects;

    private static Intercommunicator? parent;

    private protected Communicator(int comm, Communicator? origin)
    {
        Serialization = origin?.Serialization.Copy() ?? new();
        Own(CommForm.ConvertToUnmanaged(comm), comm);

        // A process that is left out of a grid or a graph gets an object, but no communicator.
        if (comm == MPI_COMM_NULL)
        {
            (Rank, Size) = (Group.NoProcess, 0);
            return;
        }
        Check(MPI_Errhandler_set(comm, MPI_ERRORS_RETURN));
        Check(MPI_Comm_rank(comm, out int rank));
        Check(MPI_Comm_size(comm, out int size));
        (Rank, Size) = (rank, size);
    }

    /// <summary>The rank of this process, from 0.</summary>
    public int Rank { get; }

    /// <summary>The number of processes; for an intercommunicator, of those on this side.</summary>
    public int Size { get; }

    /// <summary>A new group of the processes; for an intercommunicator, of those on this side.</summary>
    public Group Group
    {
        get
        {
            Check(MPI_Comm_group(Id, out int group));
            return new(group);
        }
    }

    /// <summary>How values that hold references are sent.</summary>
    public Serialization Serialization { get; }

    /// <summary>The link to the processes that spawned this one, or null if none did or the link is freed.</summary>
    public Intercommunicator? Parent
    {
        get
        {
            Check(MPI_Comm_get_parent(out int comm));
            return comm == MPI_COMM_NULL ? null : parent;
        }
    }

    /// <summary>
    /// Takes over a handle in its integer form, and makes its errors exceptions. The result has the class that fits the
    /// handle, and is null for <see cref="MPI_COMM_NULL"/>.
    /// </summary>
    public static Communicator? Adopt(int comm)
    {
        Environment.RequireRunning();
        return comm switch
        {
            MPI_COMM_WORLD => world,
            MPI_COMM_SELF => self,
            _ => Wrap(comm, origin: null),
        };
    }

    /// <summary>Takes over a C handle, as <see cref="Adopt(int)"/> does.</summary>
    public static Communicator? Adopt(nint comm) => Adopt(CommForm.ConvertToManaged(comm));

    /// <summary>
    /// Makes a communicator of the same processes, with the attributes that are to be copied. Collective.
    /// </summary>
    public object Clone()
    {
        Check(MPI_Comm_dup(Id, out int comm));
        Communicator clone = Wrap(comm, this)!;
        Attributes.CopyTo(clone.Attributes);
        return clone;
    }

    /// <summary>Makes a communicator of a group. Processes outside it get null. Collective.</summary>
    public Communicator? Create(Group group)
    {
        ArgumentNullException.ThrowIfNull(group);
        Check(MPI_Comm_create(Id, group.Id, out int comm), group);
        return Wrap(comm, this);
    }

    /// <summary>Makes a communicator for each colour. Collective.</summary>
    /// <param name="color">0 or more; or <see cref="Group.NoProcess"/> to join none and get null.</param>
    /// <param name="key">Orders the new ranks.</param>
    public Communicator? Split(int color, int key)
    {
        Check(MPI_Comm_split(Id, color, key, out int comm));
        return Wrap(comm, this);
    }

    /// <summary>Compares the members and their order.</summary>
    public Comparison Compare(Communicator other)
    {
        ArgumentNullException.ThrowIfNull(other);
        Check(MPI_Comm_compare(Id, other.Id, out int result), other);
        return ComparisonFromInt(result);
    }

    /// <summary>Ends the processes with this exit status.</summary>
    public void Abort(int errorcode) => Check(MPI_Abort(Id, errorcode));

    internal static void AdoptPredefined()
    {
        self = new(MPI_COMM_SELF, origin: null);
        world = new(MPI_COMM_WORLD, origin: null);
        Native.Check(MPI_Comm_get_parent(out int comm));
        parent = Intercommunicator.Adopt(comm);
    }

    /// <summary>Reads C's truth values.</summary>
    protected static bool[] IntToBool(int[] arr) => Array.ConvertAll(arr, flag => flag != 0);

    /// <summary>Makes C's truth values.</summary>
    protected static int[] BoolToInt(bool[] arr) => Array.ConvertAll(arr, flag => flag ? 1 : 0);

    private protected static TKind? Adopt<TKind>(int comm)
        where TKind : Communicator
    {
        Environment.RequireRunning();
        if (comm != MPI_COMM_NULL && IsInter(comm) != (typeof(TKind) == typeof(Intercommunicator)))
        {
            throw new ArgumentException($"The handle is not that of an {typeof(TKind).Name}.", nameof(comm));
        }
        return (TKind?)Adopt(comm);
    }

    private protected override int Free(ref int id) => MPI_Comm_free(ref id);

    private static bool IsInter(int comm)
    {
        Native.Check(MPI_Comm_test_inter(comm, out int flag));
        return flag != 0;
    }

    private static Communicator? Wrap(int comm, Communicator? origin)
    {
        if (comm == MPI_COMM_NULL)
        {
            return null;
        }
        if (IsInter(comm))
        {
            return new Intercommunicator(comm, origin);
        }
        Native.Check(MPI_Topo_test(comm, out int topology));
        return topology switch
        {
            MPI_CART => new CartesianCommunicator(comm, origin),
            MPI_GRAPH => new GraphCommunicator(comm, origin),
            _ => new Intracommunicator(comm, origin),
        };
    }
}
