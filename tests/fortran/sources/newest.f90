!> What MPI 4 and 5 added to Fortran, and both modules in one program. It runs on 2 ranks.
program newest
    use, intrinsic :: iso_c_binding, only: c_associated, c_f_pointer, c_loc, c_ptr
    use checks
    use mpi_f08
    implicit none
    integer :: rank

    call MPI_Init()
    call MPI_Comm_rank(rank=rank, comm=MPI_COMM_WORLD)
    call counts_may_be_large()
    call partitions_may_be_sections()
    call partitions_are_taken_one_by_one()
    call lengths_count_no_terminator()
    call buffers_are_given_back()
    call statuses_convert()
    call sixteen_bit_reals_are_summed()
    call pointers_serve_the_older_module()
    call the_optimiser_knows_that_buffers_are_kept()
    call MPI_Finalize()

contains

    !> gfortran has no such reals, so integers hold their bits. Each rank gives 1.5.
    subroutine sixteen_bit_reals_are_summed()
        use, intrinsic :: iso_fortran_env, only: int16
        integer(int16) :: sums(2)

        call MPI_Allreduce(int(z'3e00', int16), sums(1), 1, MPIX_C_FLOAT16, MPI_SUM, MPI_COMM_WORLD)
        call MPI_Allreduce(int(z'3fc0', int16), sums(2), 1, MPIX_BFLOAT16, MPI_SUM, MPI_COMM_WORLD)
        call expect('the bits of 3', [int(z'4200'), int(z'4040')], int(sums))
    end subroutine

    subroutine counts_may_be_large()
        integer(MPI_COUNT_KIND), parameter :: many = 5000000000_MPI_COUNT_KIND, one = 1
        integer(MPI_COUNT_KIND) :: size
        type(MPI_Datatype) :: huge_type
        integer :: ranks(4)

        call MPI_Sizeof(reshape([(1d0, 2d0)], [1, 1, 1]), ranks(1))
        call expect('size of one element', 16, ranks(1))
        call MPI_Type_contiguous(many, MPI_INTEGER, huge_type)
        call MPI_Type_size(huge_type, size)
        call expect('size', 4*many, size)
        ranks = -1
        call PMPI_Allgatherv(sendbuf=rank, sendcount=one, sendtype=MPI_INTEGER, recvbuf=ranks(::2), &
                             recvcounts=[one, one], displs=[integer(MPI_ADDRESS_KIND) :: 1, 0], &
                             recvtype=MPI_INTEGER, comm=MPI_COMM_WORLD)
        call expect('gathered', [1, -1, 0, -1], ranks)
    end subroutine

    subroutine partitions_may_be_sections()
        integer(MPI_COUNT_KIND), parameter :: two = 2
        integer, asynchronous :: numbers(8)
        type(MPI_Request) :: request
        logical :: has_arrived

        numbers = 0
        if (rank == 0) then
            call MPI_Psend_init(numbers(::2), 2, two, MPI_INTEGER, 1, 0, MPI_COMM_WORLD, MPI_INFO_NULL, request)
            call MPI_Start(request)
            numbers(1:3:2) = [1, 2]
            call MPI_Pready(0, request)
            numbers(5:7:2) = [3, 4]
            call MPI_Pready(1, request)
        else
            call MPI_Precv_init(numbers(::2), 2, two, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, MPI_INFO_NULL, request)
            call MPI_Start(request)
            has_arrived = .false.
            do while (.not. has_arrived)
                call MPI_Parrived(request, 0, has_arrived)
            end do
            call expect('first partition', [1, 0, 2], numbers(:3))
        end if
        call MPI_Wait(request, MPI_STATUS_IGNORE)
        call MPI_Request_free(request)
        call expect('partitions', [1, 0, 2, 0, 3, 0, 4, 0], numbers)
    end subroutine

    ! The partitions end inside the section's runs.
    subroutine partitions_are_taken_one_by_one()
        integer(MPI_COUNT_KIND), parameter :: two = 2
        integer, asynchronous :: grid(4, 2)
        type(MPI_Request) :: request
        logical :: has_arrived

        grid = 0
        if (rank == 0) then
            call MPI_Psend_init(grid(:3, :), 3, two, MPI_INTEGER, 1, 0, MPI_COMM_WORLD, MPI_INFO_NULL, request)
            call MPI_Start(request)
            grid(3, 1) = 3
            grid(1, 2) = 4
            call MPI_Pready_list(1, [1], request)
            grid(:2, 1) = [1, 2]
            call MPI_Pready_range(0, 0, request)
            grid(2:3, 2) = [5, 6]
            call MPI_Pready(2, request)
            call MPI_Barrier(MPI_COMM_WORLD)
        else
            call MPI_Precv_init(grid(:3, :), 3, two, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, MPI_INFO_NULL, request)
            call MPI_Start(request)
            call MPI_Barrier(MPI_COMM_WORLD)
            has_arrived = .false.
            do while (.not. has_arrived)
                call MPI_Parrived(request, 1, has_arrived)
            end do
            call expect('middle partition', [0, 0, 3, 0, 4, 0, 0, 0], reshape(grid, [8]))
        end if
        call MPI_Wait(request, MPI_STATUS_IGNORE)
        call MPI_Request_free(request)
        call expect('all partitions', [1, 2, 3, 0, 4, 5, 6, 0], reshape(grid, [8]))
    end subroutine

    subroutine lengths_count_no_terminator()
        type(MPI_Session) :: session
        character(20) :: text
        integer :: length
        type(MPI_Info) :: info
        logical :: found

        call MPI_Info_create(info)
        call MPI_Info_set(info, 'key', 'value')
        length = 3
        call MPI_Info_get_string(info, 'key', length, text, found)
        call expect('cut value', 'val', text)
        call expect('length of the value', 5, length)

        call MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, session)
        length = 0
        call MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 0, length, text)
        call expect('untouched', 'val', text)
        call MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 0, length, text)
        call expect('process set', 'mpi://WORLD', text)
        call expect('length of its name', 11, length)
        call MPI_Session_finalize(session)
    end subroutine

    subroutine buffers_are_given_back()
        integer, asynchronous, target :: buffer(1000)
        integer(MPI_ADDRESS_KIND) :: address
        type(c_ptr) :: detached
        integer :: size

        call MPI_Buffer_attach(buffer, 4000)
        call MPI_Buffer_detach(detached, size)
        call expect('buffer', c_associated(detached, c_loc(buffer)))
        call MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0)
        call MPI_Bsend(buffer, 1000, MPI_INTEGER, 0, 0, MPI_COMM_SELF)
        call MPI_Recv(buffer, 1000, MPI_INTEGER, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE)
        call MPI_Buffer_detach(detached, size)
        call expect('automatic buffer', loc(MPI_BUFFER_AUTOMATIC), transfer(detached, address))
    end subroutine

    subroutine statuses_convert()
        use mpi, only: older_count => MPI_Get_count
        integer :: words(MPI_STATUS_SIZE), count, ierror
        type(MPI_Status) :: status, again

        call MPI_Sendrecv_replace(words, 3, MPI_INTEGER, 0, 8, 0, 8, MPI_COMM_SELF, status)
        call MPI_Status_f082f(status, words)
        call older_count(words, MPI_INTEGER%MPI_VAL, count, ierror)
        call MPI_Status_f2f08(words, again)
        call expect('tags and count', [8, 8, 3], [words(MPI_TAG), again%MPI_TAG, count])
    end subroutine

    subroutine pointers_serve_the_older_module()
        use mpi, only: older_allocate => MPI_Alloc_mem, older_free => MPI_Free_mem
        integer, pointer, contiguous :: numbers(:)
        type(c_ptr) :: memory
        integer :: ierror

        call older_allocate(8_MPI_ADDRESS_KIND, MPI_INFO_NULL%MPI_VAL, memory, ierror)
        call c_f_pointer(memory, numbers, [2])
        call MPI_Allgather(rank, 1, MPI_INTEGER, numbers, 1, MPI_INTEGER, MPI_COMM_WORLD)
        call expect('allocated', [0, 1], numbers)
        call older_free(numbers, ierror)
    end subroutine

    subroutine the_optimiser_knows_that_buffers_are_kept()
        use mpi, only: older_receive_init => MPI_Recv_init
        type(MPI_Request) :: requests(2)
        integer :: older, newer, ierror

        call older_receive_init(older, 1, MPI_INTEGER%MPI_VAL, 0, 0, MPI_COMM_SELF%MPI_VAL, &
                                requests(1)%MPI_VAL, ierror)
        call MPI_Recv_init(newer, 1, MPI_INTEGER, 0, 0, MPI_COMM_SELF, requests(2))
        older = 0
        newer = 0
        call MPI_Startall(2, requests)
        call MPI_Send(5, 1, MPI_INTEGER, 0, 0, MPI_COMM_SELF)
        call MPI_Send(6, 1, MPI_INTEGER, 0, 0, MPI_COMM_SELF)
        call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
        call expect('received', [5, 6], [older, newer])
    end subroutine

end program
