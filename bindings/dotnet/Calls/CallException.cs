using System.Runtime.InteropServices;

namespace MPI.Calls;

/// <summary>Why a collective call failed.</summary>
public enum FailureCause
{
    /// <summary>No failure has this cause.</summary>
    None,

    /// <summary>A server's method threw an exception, or a sender could not serialize a value.</summary>
    MethodFailed,

    /// <summary>Clients made different calls, or servers offer different methods.</summary>
    Disagreement,

    /// <summary>The servers have no method of that name.</summary>
    UnknownMethod,

    /// <summary>The two sides declare the method differently.</summary>
    WrongSignature,

    /// <summary>A scatter has the wrong length, or parts do not hold each element once.</summary>
    WrongLength,

    /// <summary>A declaration or an argument is invalid.</summary>
    Misuse,

    /// <summary>The other side speaks another version of the protocol, or its message cannot be read.</summary>
    BadProtocol,

    /// <summary>A client's <see cref="CallClient.TimeLimit"/> has passed.</summary>
    TimedOut,

    /// <summary>Another client has cancelled the call.</summary>
    Cancelled,

    /// <summary>A server has failed, and the others have not finished that call.</summary>
    Stranded,
}

/// <summary>What went wrong at one rank.</summary>
/// <param name="Cause">The kind of failure.</param>
/// <param name="AtServer">Whether it arose at a server, and not at a client.</param>
/// <param name="Rank">The rank in that group, or -1.</param>
/// <param name="Earlier">It arose in a call that nobody waited for. The call that reports it did not run.</param>
/// <param name="Method">"Service.Method", or empty.</param>
/// <param name="Message">For an exception, its type and message.</param>
public sealed record CallFailure(
    FailureCause Cause, bool AtServer, int Rank, bool Earlier, string Method, string Message);

/// <summary>A collective call failed. The service stays usable.</summary>
public sealed class CallException : Exception
{
    private CallException(string message, IReadOnlyList<CallFailure> failures) : base(message) => Failures = failures;

    /// <summary>One or more failures, such as one for each server that threw an exception.</summary>
    public IReadOnlyList<CallFailure> Failures { get; }

    /// <summary>Frees the list, and throws unless it is empty.</summary>
    internal static unsafe void Check(Library.Failure* list)
    {
        if (list != null)
        {
            throw Take(list);
        }
    }

    /// <summary>The same for a function that concerns no other rank.</summary>
    internal static unsafe void CheckArguments(Library.Failure* list)
    {
        if (list != null)
        {
            throw new ArgumentException(Take(list).Failures[0].Message);
        }
    }

    /// <summary>The failure in which an exception reaches the other ranks.</summary>
    internal static unsafe Library.Failure* FailureOf(Exception exception) =>
        Library.dunlin_fail_with(Describe(exception));

    internal static string Describe(Exception exception) => $"{exception.GetType()}: {exception.Message}";

    private static unsafe CallException Take(Library.Failure* list)
    {
        List<CallFailure> failures = [];
        List<string> lines = [];
        for (Library.Failure* each = list; each != null; each = each->Next)
        {
            failures.Add(new(
                each->Cause, each->AtServer != 0, each->Rank, each->Earlier, Text(each->Method), Text(each->Message)));
            lines.Add(Text(each->Text));
        }
        Library.dunlin_failure_free(list);
        return new(string.Join('\n', lines), failures);
    }

    private static string Text(nint text) => Marshal.PtrToStringUTF8(text)!;
}
