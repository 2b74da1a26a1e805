namespace MPI;

/// <summary>An error that MPI reported.</summary>
/// <param name="errorClass">One of the <c>MPI_ERR_</c> constants of <see cref="Unsafe"/>.</param>
/// <param name="message">What went wrong.</param>
public class MpiException(int errorClass, string message) : Exception(message)
{
    /// <summary>One of the <c>MPI_ERR_</c> constants of <see cref="Unsafe"/>.</summary>
    public int ErrorClass { get; } = errorClass;
}

/// <summary>A message was longer than the room that its receive had.</summary>
/// <param name="message">What went wrong.</param>
public class MessageTruncatedException(string message) : MpiException(MPI_ERR_TRUNCATE, message);
