namespace MPI;

/// <summary>A directed graph whose vertices are numbered from 0. Each is added just before its edges.</summary>
internal sealed class Digraph
{
    private readonly List<int> firstEdges = [];
    private readonly List<int> targets = [];

    /// <summary>The edges that it has room for.</summary>
    public int Capacity => targets.Capacity;

    public void AddVertex() => firstEdges.Add(targets.Count);

    /// <summary>Adds an edge from the latest vertex. One that comes before the first vertex has no effect.</summary>
    public void AddEdge(int target) => targets.Add(target);

    public bool HasEdge(int source, int target) =>
        targets.IndexOf(target, firstEdges[source], EndOfEdges(source) - firstEdges[source]) >= 0;

    public void Clear()
    {
        firstEdges.Clear();
        targets.Clear();
    }

    /// <summary>
    /// The strongly connected components, each after all that it leads to. Within one, the vertices come in the order
    /// in which a depth-first search leaves them. A segment is valid until the next is asked for.
    /// </summary>
    /// <remarks>Tarjan's algorithm, with the search's path on the heap.</remarks>
    public IEnumerable<ArraySegment<int>> Components()
    {
        // For each vertex, the earliest visit that it is known to lead back to: 0 before its own visit, and
        // int.MaxValue once its component has been given.
        int[] earliest = new int[firstEdges.Count];
        int[] left = new int[firstEdges.Count];
        Stack<(int Vertex, int Visit, int Edge)> path = new();
        for (int start = 0, visits = 0, leftCount = 0; start < earliest.Length; start++)
        {
            if (earliest[start] == 0)
            {
                path.Push((start, earliest[start] = ++visits, firstEdges[start]));
            }
            while (path.TryPop(out (int Vertex, int Visit, int Edge) step))
            {
                (int vertex, int visit, int edge) = step;
                int end = EndOfEdges(vertex);
                for (; edge < end && earliest[targets[edge]] != 0; edge++)
                {
                    earliest[vertex] = Math.Min(earliest[vertex], earliest[targets[edge]]);
                }
                if (edge < end)
                {
                    path.Push((vertex, visit, edge));
                    path.Push((targets[edge], earliest[targets[edge]] = ++visits, firstEdges[targets[edge]]));
                    continue;
                }
                left[leftCount++] = vertex;
                if (earliest[vertex] == visit)
                {
                    int componentEnd = leftCount;
                    while (leftCount > 0 && earliest[left[leftCount - 1]] >= visit)
                    {
                        earliest[left[--leftCount]] = int.MaxValue;
                    }
                    yield return new(left, leftCount, componentEnd - leftCount);
                }
            }
        }
    }

    private int EndOfEdges(int vertex) => vertex + 1 < firstEdges.Count ? firstEdges[vertex + 1] : targets.Count;
}
