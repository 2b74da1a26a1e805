using System.Runtime.CompilerServices;

namespace Published;

internal static class Check
{
    public static void Equal<T>(T expected, T actual, [CallerArgumentExpression(nameof(actual))] string what = "")
    {
        if (!EqualityComparer<T>.Default.Equals(expected, actual))
        {
            throw new InvalidDataException($"{what} is {actual}, not {expected}");
        }
    }
}
