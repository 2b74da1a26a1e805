!> A profiler replaces procedures by the names that the standard gives them, and calls their twins.
module counts
    implicit none
    integer :: older_calls = 0, newer_calls = 0
end module

subroutine MPI_Barrier(comm, ierror)
    use counts
    use mpi, only: PMPI_Barrier
    implicit none
    integer, intent(in) :: comm
    integer :: ierror

    older_calls = older_calls + 1
    call PMPI_Barrier(comm, ierror)
end subroutine

subroutine MPI_Bcast_f08ts(buffer, count, datatype, root, comm, ierror)
    use counts
    use mpi_f08, only: MPI_Comm, MPI_Datatype, PMPI_Bcast
    implicit none
    type(*) :: buffer(..)
    integer, intent(in) :: count, root
    type(MPI_Datatype), intent(in) :: datatype
    type(MPI_Comm), intent(in) :: comm
    integer, optional, intent(out) :: ierror

    newer_calls = newer_calls + 1
    call PMPI_Bcast(buffer, count, datatype, root, comm, ierror)
end subroutine

program profiler
    use checks
    use counts
    use mpi, only: older_barrier => MPI_Barrier
    use mpi_f08
    implicit none
    integer :: rank, numbers(3), ierror

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    numbers = rank
    call MPI_Bcast(numbers(::2), 2, MPI_INTEGER, 1, MPI_COMM_WORLD)
    call MPI_Barrier(MPI_COMM_WORLD)
    call older_barrier(MPI_COMM_WORLD%MPI_VAL, ierror)
    call expect('numbers', [1, rank, 1], numbers)
    call expect('calls', [1, 1], [older_calls, newer_calls])
    call MPI_Finalize()
end program
