using MPI.Calls;

namespace MPI.Tests;

/// <summary>Splits the world into clients and servers.</summary>
internal static class Coupling
{
    /// <summary>The last ranks serve, and the others run the script.</summary>
    public static void Run(
        Action<CallServer, Intercommunicator> offer, Action<CallClient, Intercommunicator> script, int servers = 1)
    {
        int clients = Size - servers;
        bool isServer = Rank >= clients;
        using var own = (Intracommunicator)World.Split(isServer ? 1 : 0, 0)!;
        using var bridge = new Intercommunicator(own, 0, World, isServer ? 0 : clients, 0);
        if (isServer)
        {
            var server = new CallServer(bridge);
            offer(server, bridge);
            server.Serve();
            return;
        }
        using var client = new CallClient(bridge);
        script(client, bridge);
        client.Stop();
    }

    public static CallFailure FailureOf(Action call) => Assert.Throws<CallException>(call).Failures[0];
}
