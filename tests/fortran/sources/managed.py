"""Calls Open MPI's Fortran library as the C# wrapper of the BoSSS solver does."""

from ctypes import CDLL, byref, c_int, c_void_p, cast

UNDEFINED = -32766
UNTOUCHED = 666666

fortran, c = CDLL("libmpi_mpifh.so"), CDLL("libmpi.so")
world = c.MPI_Comm_c2f(cast(c.ompi_mpi_comm_world, c_void_p))
integer = c.MPI_Type_c2f(cast(c.ompi_mpi_int, c_void_p))


def call(name, *arguments):
    code = c_int(-1)
    words = [c_int(each) if isinstance(each, int) else each for each in (*arguments, code)]
    getattr(fortran, name)(*map(byref, words))
    assert code.value == 0, f"{name} gave {code.value}"


def exchange(request):
    call("MPI_IRECV", received, 1, integer, rank, 444, world, request)
    call("MPI_SEND", 55, 1, integer, rank, 444, world)


assert fortran.MPI_Init(None, None) == 0
rank, received, index = c_int(), c_int(), c_int()
call("MPI_COMM_RANK", world, rank)

requests, statuses = (c_int * 2)(), (c_int * 8)(*[UNTOUCHED] * 8)
exchange(c_int.from_buffer(requests))
call("MPI_WAITALL", 1, requests, statuses)
print("status", [*statuses].index(UNTOUCHED), statuses[0] == rank.value, *statuses[1:3], received.value)

exchange(c_int.from_buffer(requests, 4))
for _ in range(2):
    call("MPI_WAITANY", 2, requests, index, statuses)
    print("index", "undefined" if index.value == UNDEFINED else index.value)
assert fortran.MPI_Finalize() == 0
