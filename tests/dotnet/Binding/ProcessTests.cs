using System.Diagnostics;
using System.Runtime.CompilerServices;
using MPI.Calls;

namespace MPI.Tests;

/// <summary>What shows only in the life of a whole process.</summary>
[Trait("needs", "solitude")]
public class ProcessTests
{
    internal interface ISolver
    {
        void Step();
    }

    private static string Build => System.Environment.GetEnvironmentVariable("BUILD_DIR")!;

    private static string Launcher => Path.Combine(Build, "bin", "mpiexec");

    [Fact]
    public void SpawnedProcessesFindTheirParent()
    {
        using Intercommunicator children = World.Spawn("dotnet", Program(Child, "two words, é"), 2, 0);
        Assert.Equal(["0: two words, é", "1: two words, é"], children.Allgather("parent"));
        children.Disconnect();
        Assert.Throws<MpiException>(() => World.Spawn("/no/such/program", null, 1, 0));
    }

    [Fact]
    public void EverythingIsSafeAfterFinalize() => Assert.Equal("safe\n", Run(0, "dotnet", Program(OutliveMpi)));

    [Fact]
    public void NativeCodeMayStartAndStopMpi() => Assert.Equal("1\n", Run(0, "dotnet", Program(ServeNativeCode)));

    [Fact]
    public void AnUncaughtExceptionEndsTheJob() =>
        Assert.Contains(
            "rank 1 gives up", Run(134, Launcher, ["-n", "2", "dotnet", .. Program(Fail)]), StringComparison.Ordinal);

    [Fact]
    public void ADeadlockReportPointsIntoTheProgram() =>
        Assert.Matches(@"waits in MPI_\w+ at ProcessTests\.cs:\d+ in WaitInVain", Run(1, "dotnet", Program(WaitInVain)));

    [Fact]
    public void EveryFormOfRunWaitsForAnAsynchronousProgram() =>
        Assert.Equal("1 2 3 4 5 6 7 8 9 stopped\n", Run(0, "dotnet", Program(RunAsynchronously)));

    [Fact]
    public void AServersExceptionReachesTheClientAndTheReportOfTheDeadlockThatItCauses()
    {
        string output = Run(1, Launcher, ["-n", "3", "dotnet", .. Program(Diverge)]);
        Assert.Contains("MethodFailed at 1, Stranded at 1", output, StringComparison.Ordinal);
        Assert.Contains(
            "rank 2 failed as server 1 in Solver.Step: System.ArithmeticException: diverged",
            output,
            StringComparison.Ordinal);
    }

    [Fact]
    public void TheExampleBuildsAndRunsOutsideTheCheckout()
    {
        DirectoryInfo place = Directory.CreateTempSubdirectory();
        try
        {
            foreach (string file in Directory.GetFiles(Path.Combine(AppContext.BaseDirectory, "example")))
            {
                File.Copy(file, Path.Combine(place.FullName, Path.GetFileName(file)));
            }
            // Its own cache holds no older package of the same version. The usual cache serves as a source.
            string cache = Run(0, "dotnet", ["nuget", "locals", "global-packages", "--list"]).Split(": ")[1].Trim();
            Run(0, "dotnet", [
                "build", place.FullName, "--output", $"{place}/out", "--source", $"{Build}/packages", "--source", cache,
                $"-p:RestorePackagesPath={place}/cache", "-warnAsError", "--disable-build-servers"]);

            string alone = Run(0, "dotnet", [$"{place}/out/Clusters.dll"]);
            Assert.Contains("3 clusters", alone, StringComparison.Ordinal);
            Assert.Equal(alone, Run(0, Launcher, ["-n", "4", "dotnet", $"{place}/out/Clusters.dll"]));

            // A program that runs alone on the package's libraries spawns with the launcher beside them.
            string launcher = Directory.GetFiles($"{place}/out", "libdunlin.so", SearchOption.AllDirectories)
                .Select(library => Path.Combine(Path.GetDirectoryName(library)!, "../bin/mpiexec")).Single();
            Assert.Equal("x\nx\n", Run(0, launcher, ["-n", "2", "echo", "x"]));
        }
        finally
        {
            place.Delete(recursive: true);
        }
    }

    /// <summary>
    /// Runs a command and gives all that it printed. Only this assembly is told where the library is.
    /// </summary>
    private static string Run(int status, string command, string[] arguments)
    {
        var start =
            new ProcessStartInfo(command, arguments) { RedirectStandardOutput = true, RedirectStandardError = true };
        if (!arguments.Contains(typeof(ProcessTests).Assembly.Location))
        {
            start.Environment.Remove("LD_LIBRARY_PATH");
        }
        using Process process = Process.Start(start)!;
        Task<string> errors = process.StandardError.ReadToEndAsync();
        string output = process.StandardOutput.ReadToEnd() + errors.Result;
        process.WaitForExit();
        Assert.True(process.ExitCode == status, $"{command} gave {process.ExitCode}, not {status}:\n{output}");
        return output;
    }

    private static void Child(string words) => Environment.Run(world =>
    {
        Assert.Equal(["parent"], world.Parent!.Allgather($"{world.Rank}: {words}"));
        world.Parent.Disconnect();
        Assert.Null(world.Parent);
    });

    private static void WaitInVain()
    {
        string[] args = [];
        using var environment = new Environment(ref args, Threading.Single);
        World.Receive<int>(0, 7);
    }

    private static void RunAsynchronously()
    {
        static async Task WorkAsync(int step)
        {
            await Task.Delay(20);
            Console.Write(Environment.IsMainThread ? $"{step} " : $"{step} on another thread ");
        }

        static async ValueTask WorkAsValueAsync(int step) => await WorkAsync(step);

        string[] args = [];
        Action<Intracommunicator> declaredAsAction = async _ => await WorkAsync(7);
        Environment.Run(ref args, Threading.Funneled, async _ => await WorkAsync(1), cleanupEnvironment: false);
        Environment.Run(ref args, Threading.Funneled, _ => WorkAsValueAsync(2), cleanupEnvironment: false);
        Environment.Run(async _ => await WorkAsync(3), cleanupEnvironment: false);
        Environment.Run(_ => WorkAsValueAsync(4), cleanupEnvironment: false);
        Environment.Run(ref args, _ => WorkAsync(5), cleanupEnvironment: false);
        Environment.Run(ref args, _ => WorkAsValueAsync(6), cleanupEnvironment: false);
        Environment.Run(ref args, declaredAsAction, cleanupEnvironment: false);
        Assert.Throws<InvalidDataException>(() => Environment.Run(async _ =>
        {
            await WorkAsync(8);
            throw new InvalidDataException();
        }));
        Environment.Run(ref args, async _ => await WorkAsync(9));
        Console.WriteLine(Environment.Finalized ? "stopped" : "running");
    }

    private static void Diverge() => Environment.Run(world =>
    {
        var own = (Intracommunicator)world.Split(Math.Min(Rank, 1), 0)!;
        var bridge = new Intercommunicator(own, 0, world, Rank == 0 ? 1 : 0, 0);
        if (Rank > 0)
        {
            new CallServer(bridge).Add<ISolver>(new Solver(own)).Serve();
            return;
        }
        using var client = new CallClient(bridge);
        var error = Assert.Throws<CallException>(client.Start(client.Proxy<ISolver>().Step).Wait);
        Console.WriteLine(string.Join(", ", error.Failures.Select(failure => $"{failure.Cause} at {failure.Rank}")));
        client.TimeLimit = TimeSpan.FromMilliseconds(1);
    });

    private static void Fail() => Environment.Run(world =>
    {
        _ = world.Rank == 1 ? throw new InvalidDataException("rank 1 gives up") : world.Receive<string>(1, 0);
    });

    private static unsafe void ServeNativeCode()
    {
        int count = 0;
        byte** arguments = null;
        Unsafe.MPI_Init(ref count, ref arguments);
        Unsafe.MPI_Comm_dup(Unsafe.MPI_COMM_WORLD, out int handle);
        using Communicator adopted = Communicator.Adopt(handle)!;
        Console.WriteLine(adopted.Allreduce(1, Operation<int>.Add));
        Assert.Equal(Unsafe.MPI_SUCCESS, Unsafe.MPI_Finalize());
    }

    private static void OutliveMpi()
    {
        [MethodImpl(MethodImplOptions.NoInlining)]
        static Task Live()
        {
            var environment = new Environment(Threading.Multiple);
            IDisposable[] handles =
                [World.Split(0, 0)!, World.Group, new Operation<int>((x, _) => x), Window.Allocate<int>(World, 1)];
            (_, _, _) = (World.Clone(), World.Group, World.ImmediateReceive<string>(0, 0));
            Task forgotten = World.ImmediateReceive<int>(0, 1).WaitAsync();
            environment.Dispose();
            Array.ForEach(handles, handle => handle.Dispose());
            environment.Dispose();
            return forgotten;
        }

        Assert.Throws<InvalidOperationException>(() => Environment.ProcessorName);
        Assert.Throws<InvalidOperationException>(Live().GetAwaiter().GetResult);
        CollectGarbage();
        Assert.Throws<InvalidOperationException>(World.Barrier);
        Assert.Throws<InvalidOperationException>(() => new Environment());
        Console.WriteLine("safe");
    }

    private sealed class Solver(Intracommunicator servers) : ISolver
    {
        public void Step() =>
            _ = servers.Rank == 1 ? throw new ArithmeticException("diverged") : servers.Allgather(0);
    }
}
