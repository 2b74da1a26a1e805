using System.Collections.Concurrent;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace MPI;

/// <summary>
/// Runs asynchronous code of the program to its end, where the caller cannot return a task. An <c>async void</c>
/// method has no task to wait for: only its synchronization context hears of its end and of its exception.
/// </summary>
internal sealed class AsyncLoop : SynchronizationContext
{
    private static readonly ConditionalWeakTable<MethodInfo, object> Kinds = [];

    private readonly BlockingCollection<(SendOrPostCallback Work, object? State)> posted = [];
    private int running;
    private bool hasEnded;

    public static bool IsAsyncVoid(MethodInfo method) => (bool)Kinds.GetValue(
        method,
        static method => method.ReturnType == typeof(void) && method.IsDefined(typeof(AsyncStateMachineAttribute)));

    public static Func<T, Task> AsTask<T>(Func<T, ValueTask> function)
    {
        ArgumentNullException.ThrowIfNull(function);
        return argument => function(argument).AsTask();
    }

    /// <summary>Calls an action, and if it is an async lambda or method, waits for its end.</summary>
    public static void Invoke<T>(Action<T> action, T argument)
    {
        foreach (Action<T> each in Delegate.EnumerateInvocationList(action))
        {
            if (IsAsyncVoid(each.Method))
            {
                RunAsyncVoid(() => each(argument));
            }
            else
            {
                each(argument);
            }
        }
    }

    /// <summary>Waits for a task. Unless all threads may call MPI, its continuations run on this one.</summary>
    public static void Run(Func<Task> start)
    {
        if (Environment.Threading == Threading.Multiple && Current is null)
        {
            start().GetAwaiter().GetResult();
        }
        else
        {
            RunAsyncVoid(async () => await start());
        }
    }

    /// <summary>Runs the continuations of an <c>async void</c> method on this thread, until it has ended.</summary>
    public static void RunAsyncVoid(Action start)
    {
        var (outer, loop) = (Current, new AsyncLoop());
        SetSynchronizationContext(loop);
        try
        {
            start();
            while (Volatile.Read(ref loop.running) > 0)
            {
                (SendOrPostCallback work, object? state) = loop.posted.Take();
                work(state);
            }
        }
        finally
        {
            SetSynchronizationContext(outer);
            loop.End();
        }
    }

    public override void Post(SendOrPostCallback d, object? state)
    {
        lock (posted)
        {
            if (hasEnded)
            {
                base.Post(d, state);
            }
            else
            {
                posted.Add((d, state));
            }
        }
    }

    public override void OperationStarted() => Interlocked.Increment(ref running);

    // A method posts its exception just before this, so the loop meets that first.
    public override void OperationCompleted() => Post(_ => Interlocked.Decrement(ref running), null);

    /// <summary>Tasks that the method started and did not await go on in the thread pool.</summary>
    private void End()
    {
        lock (posted)
        {
            hasEnded = true;
            while (posted.TryTake(out (SendOrPostCallback Work, object? State) left))
            {
                base.Post(left.Work, left.State);
            }
        }
    }
}
