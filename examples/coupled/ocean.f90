!> An ocean whose heat spreads over a grid of longitudes and latitudes, which the ranks share in tiles. In each
!> step atmosphere.py, on another number of ranks and in another layout, tells it how much each cell warms.
!>
!>     mpifort -O2 ocean.f90 -ldunlin_call_fortran -o ocean
!>     mpiexec -n 6 ./ocean : -n 4 python3 atmosphere.py
program ocean
    use, intrinsic :: iso_fortran_env, only: int64, real64
    use mpi_f08
    use dunlin_calls
    implicit none

    integer, parameter :: longitudes = 48, latitudes = 24, steps = 120
    real(real64), parameter :: dt = 0.02_real64, diffusion = 0.2_real64

    type(MPI_Comm) :: grid, bridge
    type(dunlin_client) :: client
    type(dunlin_proxy) :: warm
    type(dunlin_part) :: tile
    real(real64), allocatable, target :: celsius(:, :), warming(:, :)
    real(real64) :: total
    integer(int64) :: frozen
    integer :: rank, nx, ny, step

    call MPI_Init()
    call make_groups()
    call make_tile()
    call client%connect(bridge)
    call client%bind(warm, 'atmosphere.warm(array float64, float64) -> (array float64, reduce int64)')

    do step = 1, steps
        ! The tile goes from between its ghost cells, and the warming comes back in the same tile.
        call warm%lend(1, celsius(1:nx, 1:ny), tile)
        call warm%put(2, dt)
        call warm%into(1, warming)
        call warm%invoke()

        call exchange_ghosts()
        warming = warming + diffusion*(celsius(:nx - 1, 1:ny) + celsius(2:, 1:ny) + celsius(1:nx, :ny - 1) &
                                       + celsius(1:nx, 2:) - 4*celsius(1:nx, 1:ny))
        celsius(1:nx, 1:ny) = celsius(1:nx, 1:ny) + warming

        if (mod(step, 30) == 0) then
            frozen = 0
            call warm%fold(2, frozen, MPI_SUM)
            call MPI_Reduce(sum(celsius(1:nx, 1:ny)), total, 1, MPI_REAL8, MPI_SUM, 0, grid)
            if (rank == 0) print '(a, i0, a, f0.6, a, i0, a)', &
                'step ', step, ': the mean is ', total/(longitudes*latitudes), ' C, and ', frozen, ' cells were ice'
        end if
    end do

    call client%stop()
    call MPI_Finalize()

contains

    !> The ocean's ranks come first in the world, and the atmosphere's after them.
    subroutine make_groups()
        type(MPI_Comm) :: own
        integer :: ranks, tiles(2)

        call MPI_Comm_split(MPI_COMM_WORLD, 0, 0, own)
        call MPI_Comm_size(own, ranks)
        tiles = 0
        call MPI_Dims_create(ranks, 2, tiles)
        call MPI_Cart_create(own, 2, tiles, [.true., .false.], .false., grid)
        call MPI_Comm_rank(grid, rank)
        call MPI_Intercomm_create(own, 0, MPI_COMM_WORLD, ranks, 0, bridge)
    end subroutine

    subroutine make_tile()
        integer :: tiles(2), place(2)
        logical :: is_periodic(2)

        call MPI_Cart_get(grid, 2, tiles, is_periodic, place)
        tile = dunlin_part([dunlin_even(longitudes, place(1), tiles(1)), dunlin_even(latitudes, place(2), tiles(2))])
        associate (x => tile%indices(1), y => tile%indices(2))
            nx = size(x)
            ny = size(y)
            allocate (celsius(0:nx + 1, 0:ny + 1), warming(nx, ny), source=0.0_real64)
            celsius(1:nx, 1:ny) = spread(x, 2, ny) - spread(y, 1, nx)
        end associate
    end subroutine

    !> No heat crosses a pole, where a ghost cell repeats its neighbour.
    subroutine exchange_ghosts()
        integer :: west, east, south, north

        call MPI_Cart_shift(grid, 0, 1, west, east)
        call MPI_Cart_shift(grid, 1, 1, south, north)
        celsius(1:nx, 0) = celsius(1:nx, 1)
        celsius(1:nx, ny + 1) = celsius(1:nx, ny)
        call shift(celsius(nx, 1:ny), east, celsius(0, 1:ny), west)
        call shift(celsius(1, 1:ny), west, celsius(nx + 1, 1:ny), east)
        call shift(celsius(1:nx, ny), north, celsius(1:nx, 0), south)
        call shift(celsius(1:nx, 1), south, celsius(1:nx, ny + 1), north)
    end subroutine

    subroutine shift(edge, to, ghosts, from)
        real(real64), intent(in) :: edge(:)
        real(real64), intent(inout) :: ghosts(:)
        integer, intent(in) :: to, from

        call MPI_Sendrecv(edge, size(edge), MPI_REAL8, to, 0, ghosts, size(ghosts), MPI_REAL8, from, 0, grid, &
                          MPI_STATUS_IGNORE)
    end subroutine

end program
