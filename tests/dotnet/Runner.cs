using System.Reflection;
using Xunit.Runner.InProc.SystemConsole;
using Xunit.v3;

[assembly: MPI.Tests.Lockstep]

namespace MPI.Tests;

/// <summary>
/// Every rank runs all the tests, one at a time and in the same order, so a test is a parallel program on the world.
/// The first failure ends its rank, and with it the job.
/// <code>
/// Tests.dll THREADING [XUNIT OPTION]...   runs the tests at a level of threading
/// Tests.dll CLASS.METHOD [ARGUMENT]...    runs a static method as the whole program
/// </code>
/// </summary>
internal static class Runner
{
    public static Intracommunicator World => Communicator.world;

    public static int Rank => World.Rank;

    public static int Size => World.Size;

    public static int Next => (Rank + 1) % Size;

    public static int Previous => (Rank + Size - 1) % Size;

    /// <summary>The arguments of <c>dotnet</c> that run one static method of this assembly.</summary>
    public static string[] Program(Delegate main, params string[] arguments) =>
        [typeof(Runner).Assembly.Location, $"{main.Method.DeclaringType!.FullName}.{main.Method.Name}", .. arguments];

    /// <summary>One value for each rank of the world.</summary>
    public static T[] EachRank<T>(Func<int, T> valueOf) => [.. Enumerable.Range(0, Size).Select(valueOf)];

    /// <summary>What arrives when this rank sends a value to itself.</summary>
    public static T Sent<T>(T value)
    {
        World.SendReceive(value, Rank, 0, out T copy);
        return copy;
    }

    public static void CollectGarbage()
    {
        GC.Collect(GC.MaxGeneration, GCCollectionMode.Forced, blocking: true, compacting: true);
        GC.WaitForPendingFinalizers();
    }

    private static int Main(string[] args)
    {
        if (!Enum.TryParse(args[0], out Threading threading))
        {
            int dot = args[0].LastIndexOf('.');
            Type.GetType(args[0][..dot], throwOnError: true)!
                .GetMethod(args[0][(dot + 1)..], BindingFlags.Static | BindingFlags.NonPublic)!
                .Invoke(null, BindingFlags.DoNotWrapExceptions, null, [.. args[1..]], null);
            return 0;
        }

        var environment = new Environment(ref args, threading);
        string[] options =
            [":1", "-parallelMode", "none", "-stopOnFail", "-failSkips", "-noLogo", "-noColor", .. args[1..]];
        int status = ConsoleRunner.Run(options).GetAwaiter().GetResult();
        if (status != 0)
        {
            Environment.Abort(1);
        }
        environment.Dispose();
        return 0;
    }
}

/// <summary>Keeps the ranks in the same test.</summary>
[AttributeUsage(AttributeTargets.Assembly)]
internal sealed class LockstepAttribute : BeforeAfterTestAttribute
{
    public override void Before(MethodInfo methodUnderTest, IXunitTest test)
    {
        int mine = test.TestDisplayName.Aggregate(0, (hash, letter) => (hash * 31) + letter);
        Assert.Equal(EachRank(_ => mine), World.Allgather(mine));
    }
}
