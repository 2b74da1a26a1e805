! The cases of calls.c, through mpi_f08, mpi or mpif.h: compile it with -DF08, -DMODULE or neither.
#ifdef F08
#define HANDLE(kind) type(kind)
#else
#define HANDLE(kind) integer
#endif

program calls
#ifdef F08
    use mpi_f08
#elif defined(MODULE)
    use mpi
#endif
    use iso_c_binding, only: c_ptr
    implicit none
#if !defined(F08) && !defined(MODULE)
    include 'mpif.h'
#endif
    integer, parameter :: rounds = 25, steps = 20000
    HANDLE(MPI_Comm) :: world
    HANDLE(MPI_Datatype) :: double, vector
    HANDLE(MPI_Request) :: requests(2)
    HANDLE(MPI_Win) :: window
#ifdef F08
    type(MPI_Status) :: status
#else
    integer :: status(MPI_STATUS_SIZE)
#endif
    type(c_ptr) :: exposed
    double precision :: out(1) = 1, in(1), began, best = 1
    integer :: number, error, round = 0, steps_left = 0
    logical :: flag

    call MPI_Init(error)
    world = MPI_COMM_WORLD
    double = MPI_DOUBLE_PRECISION

    do while (timing('Comm_rank', 1))
        call MPI_Comm_rank(world, number, error)
    end do

    do while (timing('Type_size', 1))
        call MPI_Type_size(double, number, error)
    end do

    do while (timing('Send,Recv', 2))
        call MPI_Send(out, 1, double, 0, 0, world, error)
        call MPI_Recv(in, 1, double, 0, 0, world, status, error)
    end do

    do while (timing('Get_count', 1))
        call MPI_Get_count(status, double, number, error)
    end do

    do while (timing('Irecv,Isend,Waitall', 3))
        call MPI_Irecv(in, 1, double, 0, 0, world, requests(1), error)
        call MPI_Isend(out, 1, double, 0, 0, world, requests(2), error)
        call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
    end do

    do while (timing('Irecv,Send,Wait', 3))
        call MPI_Irecv(in, 1, double, 0, 0, world, requests(1), error)
        call MPI_Send(out, 1, double, 0, 0, world, error)
        call MPI_Wait(requests(1), status, error)
    end do

    do while (timing('Iprobe', 1))
        call MPI_Iprobe(MPI_ANY_SOURCE, 0, world, flag, status, error)
    end do

    do while (timing('Bcast', 1))
        call MPI_Bcast(in, 1, double, 0, world, error)
    end do

    do while (timing('Allreduce', 1))
        call MPI_Allreduce(out, in, 1, double, MPI_SUM, world, error)
    end do

    do while (timing('Type_vector,Type_commit,Type_free', 3))
        call MPI_Type_vector(4, 1, 2, double, vector, error)
        call MPI_Type_commit(vector, error)
        call MPI_Type_free(vector, error)
    end do

    call MPI_Win_allocate(8_MPI_ADDRESS_KIND, 1, MPI_INFO_NULL, world, exposed, window, error)
    call MPI_Win_lock_all(0, window, error)
    do while (timing('Put,Win_flush', 2))
        call MPI_Put(out, 1, double, 0, 0_MPI_ADDRESS_KIND, 1, double, window, error)
        call MPI_Win_flush(0, window, error)
    end do
    call MPI_Win_unlock_all(window, error)
    call MPI_Win_free(window, error)
    call MPI_Finalize(error)

contains

    logical function timing(name, calls_in_a_step)
        character(*), intent(in) :: name
        integer, value :: calls_in_a_step
        steps_left = steps_left - 1
        timing = .true.
        if (steps_left <= 0) timing = start_round(name, calls_in_a_step)
    end function

    logical function start_round(name, calls_in_a_step)
        character(*), intent(in) :: name
        integer, value :: calls_in_a_step
        if (round > 0) best = min(best, MPI_Wtime() - began)
        start_round = round < rounds
        if (start_round) then
            round = round + 1
            steps_left = steps
            began = MPI_Wtime()
        else
            print '(a, 1x, f0.2)', name, 1d9 * best / steps / calls_in_a_step
            round = 0
            best = 1
        end if
    end function
end program
