!> Times calls from Fortran to Fortran, by turns with twin.c.
module echoes
    use, intrinsic :: iso_fortran_env, only: real64
    use dunlin_calls
    implicit none

    character(*), parameter :: number_signature = 'bench.number(float64) -> (float64)', &
        array_signature = 'bench.array(array float64) -> (array float64)'

contains

    subroutine echo_number(request)
        type(dunlin_request), intent(in) :: request
        real(real64) :: x

        call request%get(1, x)
        call request%put(1, x)
    end subroutine

    subroutine echo_array(request)
        type(dunlin_request), intent(in) :: request
        real(real64), pointer :: x(:)

        call request%view(1, x)
        call request%lend(1, x, request%part(1))
    end subroutine

end module

program timing
    use, intrinsic :: iso_c_binding
    use mpi_f08
    use echoes
    implicit none

    interface
        real(c_double) function time_in_c(intercomm, is_client, length, calls) bind(C)
            import
            integer(c_int), value :: intercomm, length, calls
            logical(c_bool), value :: is_client
        end function
    end interface

    integer, parameter :: trials = 9
    type(MPI_Comm) :: bridge
    type(dunlin_server) :: server
    integer :: rank

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Intercomm_create(MPI_COMM_SELF, 0, MPI_COMM_WORLD, 1 - rank, 0, bridge)
    call server%add(number_signature, echo_number)
    call server%add(array_signature, echo_array)
    call measure('one number', 0, 20000, .false.)
    call measure('8 numbers as an array', 8, 10000, .false.)
    call measure('1 MiB, `lend` and `into`', 2**17, 100, .false.)
    call measure('1 MiB, `put` and `get`', 2**17, 100, .true.)
    call MPI_Finalize()

contains

    real(real64) function time_client(length, calls, copies) result(seconds)
        integer, intent(in) :: length, calls
        logical, intent(in) :: copies
        type(dunlin_client) :: client
        type(dunlin_proxy) :: echo
        type(dunlin_part) :: part
        real(real64), allocatable, target :: x(:), y(:)
        integer :: i

        allocate (x(0:length), y(0:length), source=1.0_real64)
        part = dunlin_part([dunlin_whole(length)])
        call client%connect(bridge)
        if (length == 0) call client%bind(echo, number_signature)
        if (length > 0) call client%bind(echo, array_signature)
        seconds = 0
        do i = -calls/2, calls - 1
            if (i == 0) seconds = MPI_Wtime()
            if (length == 0) then
                call echo%put(1, x(0))
                call echo%invoke()
                call echo%get(1, y(0))
            else if (copies) then
                call echo%put(1, x(1:), part)
                call echo%invoke()
                call echo%get(1, y(1:))
            else
                call echo%lend(1, x(1:), part)
                call echo%into(1, y(1:))
                call echo%invoke()
            end if
        end do
        seconds = (MPI_Wtime() - seconds)/calls
        call client%stop()
    end function

    !> Prints the trial whose ratio is the median.
    subroutine measure(title, length, calls, copies)
        character(*), intent(in) :: title
        integer, intent(in) :: length, calls
        logical, intent(in) :: copies
        real(real64) :: c(trials), fortran(trials)
        integer :: i

        do i = 1, trials
            c(i) = time_in_c(bridge%MPI_VAL, logical(rank == 0, c_bool), length, calls)
            if (rank == 0) fortran(i) = time_client(length, calls, copies)
            if (rank == 1) call server%serve(bridge)
        end do
        if (rank == 1) return
        i = minloc([(abs(count(fortran/c < fortran(i)/c(i)) - (trials - 1)/2), i=1, trials)], 1)
        print '(2a, 3(" | ", f7.2), " |")', '| Fortran: ', title, 1d6*fortran(i), 1d6*c(i), fortran(i)/c(i)
    end subroutine

end program
