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

    /// <summary>A scatter has the wrong length, or blocks do not cover their array.</summary>
    WrongLength,

    /// <summary>A declaration or an argument is invalid.</summary>
    Misuse,

    /// <summary>The other side speaks another version of the protocol, or its message cannot be read.</summary>
    BadProtocol,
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
        if (list == null)
        {
            return;
        }
        List<CallFailure> failures = [];
        List<string> lines = [];
        for (Library.Failure* each = list; each != null; each = each->Next)
        {
            failures.Add(new(
                each->Cause, each->AtServer != 0, each->Rank, each->Earlier, Text(each->Method), Text(each->Message)));
            lines.Add(Text(each->Text));
        }
        Library.dunlin_failure_free(list);
        throw new CallException(string.Join('\n', lines), failures);
    }

    /// <summary>The words in which an exception reaches the other ranks.</summary>
    internal static string Describe(Exception exception) => $"{exception.GetType()}: {exception.Message}";

    private static string Text(nint text) => Marshal.PtrToStringUTF8(text)!;
}
