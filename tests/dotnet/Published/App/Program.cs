using MPI;
using Published;

// With "spawn", the program starts two more of itself. Otherwise each rank, whichever way it was published, checks
// what the one before it sends. The last line says where it ran.
MPI.Environment.Run(async world =>
{
    if (world.Parent is { } parent)
    {
        parent.Allgather($"child {world.Rank}");
        parent.Disconnect();
    }
    else if (args is ["spawn"])
    {
        using Intercommunicator children = world.Spawn(System.Environment.ProcessPath!, null, 2, 0);
        Console.WriteLine(string.Join(", ", children.Allgather("parent")));
        children.Disconnect();
    }
    else
    {
        await Messages.PassAsync(world);
        await Services.CallAndServeAsync(world);
        Console.WriteLine($"passed on .NET {System.Environment.Version.Major}");
    }
});
