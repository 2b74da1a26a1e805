!> Calls MPI from several lines, for a profile to tell apart.
program places
    use mpi_f08
    implicit none
    integer :: numbers(8) = 0, i

    call MPI_Init()
    do i = 1, 3
        call MPI_Bcast(numbers, 8, MPI_INTEGER, 0, MPI_COMM_WORLD)
        call MPI_Bcast(numbers(::2), 4, MPI_INTEGER, 0, MPI_COMM_WORLD)
        call MPI_Send(numbers, 8, MPI_INTEGER, MPI_PROC_NULL, 0, MPI_COMM_WORLD)
        call MPI_Barrier(MPI_COMM_WORLD)
    end do
    call MPI_Finalize()
end program
