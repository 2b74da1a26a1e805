namespace MPI;

// Whole programs. A lambda that gives a task also fits Action, which would drop the task, so each form has overloads
// for both kinds of task. Those for ValueTask name it by a constraint that only it meets: an async lambda would fit
// both kinds equally well, and C# 12 has no way to rank them.
public partial class Environment
{
    /// <summary>Starts MPI and runs an action on the world.</summary>
    /// <param name="action">The program. If it throws, MPI is left running, since stopping may wait for others.</param>
    /// <param name="cleanupEnvironment">Whether to stop MPI afterwards.</param>
    public static void Run(Action<Intracommunicator> action, bool cleanupEnvironment = true)
    {
        string[] args = [];
        Run(ref args, action, cleanupEnvironment);
    }

    /// <inheritdoc cref="Run(Action{Intracommunicator}, bool)"/>
    public static void Run(ref string[] args, Action<Intracommunicator> action, bool cleanupEnvironment = true) =>
        Run(ref args, Threading.Serialized, action, cleanupEnvironment);

    /// <inheritdoc cref="Run(Action{Intracommunicator}, bool)"/>
    public static void Run(
        ref string[] args, Threading threading, Action<Intracommunicator> action, bool cleanupEnvironment = true)
    {
        ArgumentNullException.ThrowIfNull(action);
        Start(threading);
        AsyncLoop.Invoke(action, Communicator.world);
        if (cleanupEnvironment)
        {
            Stop();
        }
    }

    /// <summary>Starts MPI at <see cref="Threading.Multiple"/>, and runs an asynchronous program to its end.</summary>
    /// <param name="program">The program. If it throws, MPI is left running.</param>
    /// <param name="cleanupEnvironment">Whether to stop MPI afterwards.</param>
    /// <remarks>The calling thread waits, since MPI must be stopped by the thread that started it.</remarks>
    public static void Run(Func<Intracommunicator, Task> program, bool cleanupEnvironment = true)
    {
        string[] args = [];
        Run(ref args, program, cleanupEnvironment);
    }

    /// <inheritdoc cref="Run(Func{Intracommunicator, Task}, bool)"/>
    public static void Run(ref string[] args, Func<Intracommunicator, Task> program, bool cleanupEnvironment = true) =>
        Run(ref args, Threading.Multiple, program, cleanupEnvironment);

    /// <summary>
    /// Starts MPI at a level of threading, and runs an asynchronous program to its end. Below
    /// <see cref="Threading.Multiple"/> the program goes on in the calling thread after each <c>await</c>.
    /// </summary>
    public static void Run(
        ref string[] args, Threading threading, Func<Intracommunicator, Task> program, bool cleanupEnvironment = true)
    {
        ArgumentNullException.ThrowIfNull(program);
        Run(ref args, threading, action: world => AsyncLoop.Run(() => program(world)), cleanupEnvironment);
    }

    /// <inheritdoc cref="Run(Func{Intracommunicator, Task}, bool)"/>
    public static void Run<TValueTask>(Func<Intracommunicator, TValueTask> program, bool cleanupEnvironment = true)
        where TValueTask : struct, IEquatable<ValueTask> => Run(AsTask(program), cleanupEnvironment);

    /// <inheritdoc cref="Run(Func{Intracommunicator, Task}, bool)"/>
    public static void Run<TValueTask>(
        ref string[] args, Func<Intracommunicator, TValueTask> program, bool cleanupEnvironment = true)
        where TValueTask : struct, IEquatable<ValueTask> => Run(ref args, AsTask(program), cleanupEnvironment);

    /// <inheritdoc cref="Run(ref string[], Threading, Func{Intracommunicator, Task}, bool)"/>
    public static void Run<TValueTask>(
        ref string[] args,
        Threading threading,
        Func<Intracommunicator, TValueTask> program,
        bool cleanupEnvironment = true)
        where TValueTask : struct, IEquatable<ValueTask> =>
        Run(ref args, threading, AsTask(program), cleanupEnvironment);

    private static Func<Intracommunicator, Task> AsTask<TValueTask>(Func<Intracommunicator, TValueTask> program) =>
        AsyncLoop.AsTask((Func<Intracommunicator, ValueTask>)(object)program);
}
