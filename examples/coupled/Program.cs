// The programs of chemistry.h, in C#.
//
//     dotnet build -o bin -p:RestoreAdditionalProjectSources=/path/to/dunlin/packages
//     mpiexec -n 6 dotnet bin/Coupled.dll transport : -n 4 dotnet bin/Coupled.dll chemistry
using Coupled;
using MPI;
using MPI.Calls;

MPI.Environment.Run(world =>
{
    bool isTransport = args is ["transport"];
    using var own = (Intracommunicator)world.Split(isTransport ? 1 : 0, 0)!;
    if (own.Size == world.Size)
    {
        throw new ArgumentException("Start both parts: first \"transport\", then \"chemistry\".");
    }
    using var other = new Intercommunicator(own, 0, world, isTransport ? own.Size : 0, 0);
    if (isTransport)
    {
        using var client = new CallClient(other);
        Transport.Run(own, client.Proxy<IChemistry>());
        client.Stop();
    }
    else
    {
        new CallServer(other).Add<IChemistry>(new Chemistry(own.Rank, own.Size)).Serve();
    }
});
