!> Heat spreads from one cell of a periodic grid, whose rows are shared out among the ranks.
!> A row is not contiguous in Fortran, and mpi_f08 sends it from where it lies.
!>
!>     mpifort halo.f90 -o halo && mpiexec -n 4 ./halo
program halo
    use, intrinsic :: iso_fortran_env, only: real64
    use mpi_f08
    implicit none

    integer, parameter :: side = 240, steps = 100
    real(real64), allocatable, asynchronous :: heat(:, :)
    real(real64) :: total, peak
    type(MPI_Request) :: requests(4)
    integer :: rank, ranks, rows, above, below, step

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks)
    above = modulo(rank - 1, ranks)
    below = modulo(rank + 1, ranks)

    ! Rows 0 and rows + 1 are copies of the neighbours' edges.
    rows = side*(rank + 1)/ranks - side*rank/ranks
    allocate (heat(0:rows + 1, side), source=0.0_real64)
    if (rank == 0) heat(1, 1) = 1000

    do step = 1, steps
        call MPI_Irecv(heat(0, :), side, MPI_REAL8, above, 0, MPI_COMM_WORLD, requests(1))
        call MPI_Irecv(heat(rows + 1, :), side, MPI_REAL8, below, 1, MPI_COMM_WORLD, requests(2))
        call MPI_Isend(heat(rows, :), side, MPI_REAL8, below, 0, MPI_COMM_WORLD, requests(3))
        call MPI_Isend(heat(1, :), side, MPI_REAL8, above, 1, MPI_COMM_WORLD, requests(4))
        call MPI_Waitall(size(requests), requests, MPI_STATUSES_IGNORE)

        heat(1:rows, :) = (heat(1:rows, :) + heat(:rows - 1, :) + heat(2:, :) &
                           + cshift(heat(1:rows, :), 1, dim=2) + cshift(heat(1:rows, :), -1, dim=2))/5
    end do

    call MPI_Reduce(sum(heat(1:rows, :)), total, 1, MPI_REAL8, MPI_SUM, 0, MPI_COMM_WORLD)
    call MPI_Reduce(maxval(heat(1:rows, :)), peak, 1, MPI_REAL8, MPI_MAX, 0, MPI_COMM_WORLD)
    if (rank == 0) print '(a, i0, 2(a, f0.3))', 'After ', steps, ' steps the heat is ', total, ', and its peak ', peak
    call MPI_Finalize()
end program
