// Times the .NET package beside C, on two ranks. run.sh builds and starts it.
//
//     Bench.dll TWINS.so THREADING PATTERN

using System.Runtime.InteropServices;
using Bench;
using MPI;

using var environment = new MPI.Environment(Enum.Parse<Threading>(args[1]));
Twin.Library = NativeLibrary.Load(args[0]);
var table = new Table(Communicator.world, new(args[2]));
if (MPI.Environment.Threading == Threading.Multiple)
{
    Awaits.Time(table);
    Calls.TimeAwaited(table);
}
else
{
    Messages.Time(table);
    Collectives.Time(table);
    Shapes.Time(table);
    Storage.Time(table, Path.ChangeExtension(args[0], "data"));
    Calls.TimeBlocking(table);
}
