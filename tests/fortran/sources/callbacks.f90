!> MPI calls Fortran procedures with Fortran's handles. It runs on 2 ranks.
module procedures
    use, intrinsic :: iso_c_binding, only: c_f_pointer, c_ptr
    use checks
    use mpi_f08
    implicit none
    type(MPI_Comm) :: last_comm
    integer :: last_code
    integer(MPI_ADDRESS_KIND) :: last_deleted

contains

    subroutine append_digit(invec, inoutvec, len, datatype)
        type(c_ptr), value :: invec, inoutvec
        integer :: len
        type(MPI_Datatype) :: datatype
        integer, pointer :: left(:), right(:)

        call expect('type of the reduction', datatype == MPI_INTEGER)
        call c_f_pointer(invec, left, [len])
        call c_f_pointer(inoutvec, right, [len])
        right = 10*left + right
    end subroutine

    subroutine note_error(comm, error_code)
        type(MPI_Comm) :: comm
        integer :: error_code

        last_comm = comm
        last_code = error_code
    end subroutine

    subroutine add_state(oldcomm, comm_keyval, extra_state, attribute_val_in, attribute_val_out, flag, ierror)
        type(MPI_Comm) :: oldcomm
        integer :: comm_keyval, ierror
        integer(MPI_ADDRESS_KIND) :: extra_state, attribute_val_in, attribute_val_out
        logical :: flag

        last_comm = oldcomm
        attribute_val_out = attribute_val_in + extra_state
        flag = .true.
        ierror = MPI_SUCCESS
    end subroutine

    subroutine note_deletion(comm, comm_keyval, attribute_val, extra_state, ierror)
        type(MPI_Comm) :: comm
        integer :: comm_keyval, ierror
        integer(MPI_ADDRESS_KIND) :: attribute_val, extra_state

        last_deleted = attribute_val
        ierror = MPI_SUCCESS
    end subroutine

    subroutine describe_request(extra_state, status, ierror)
        integer(MPI_ADDRESS_KIND) :: extra_state
        type(MPI_Status) :: status
        integer :: ierror

        status%MPI_TAG = int(extra_state)
        call MPI_Status_set_elements(status, MPI_INTEGER, 3, ierror)
    end subroutine

    subroutine release_request(extra_state, ierror)
        integer(MPI_ADDRESS_KIND) :: extra_state
        integer :: ierror

        extra_state = 0
        ierror = MPI_SUCCESS
    end subroutine

    subroutine cancel_request(extra_state, complete, ierror)
        integer(MPI_ADDRESS_KIND) :: extra_state
        logical :: complete
        integer :: ierror

        if (.not. complete) extra_state = extra_state + 1
        ierror = MPI_SUCCESS
    end subroutine

    subroutine write_with_state(userbuf, datatype, count, filebuf, position, extra_state, ierror)
        type(c_ptr), value :: userbuf, filebuf
        type(MPI_Datatype) :: datatype
        integer :: count, ierror
        integer(MPI_OFFSET_KIND) :: position
        integer(MPI_ADDRESS_KIND) :: extra_state
        integer, pointer :: in_memory(:), in_file(:)

        call c_f_pointer(userbuf, in_memory, [position + count])
        call c_f_pointer(filebuf, in_file, [count])
        in_file = in_memory(position + 1:) + int(extra_state)
        ierror = MPI_SUCCESS
    end subroutine

    subroutine extent_in_file(datatype, extent, extra_state, ierror)
        type(MPI_Datatype) :: datatype
        integer(MPI_ADDRESS_KIND) :: extent, extra_state, lower_bound
        integer :: ierror

        call MPI_Type_get_extent(datatype, lower_bound, extent, ierror)
    end subroutine

end module

program callbacks
    use procedures
    implicit none
    integer(MPI_ADDRESS_KIND), parameter :: wide = 2_MPI_ADDRESS_KIND**40
    integer :: rank

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call one_procedure_serves_many_operations()
    call errors_reach_the_handler()
    call attributes_are_copied_and_deleted()
    call requests_share_their_state()
    call files_are_converted()
    call MPI_Finalize()

contains

    subroutine one_procedure_serves_many_operations()
        type(MPI_Op) :: operations(1000)
        integer :: digits(2), i

        do i = 1, size(operations)
            call MPI_Op_create(append_digit, .false., operations(i))
        end do
        digits = [1, 3] + rank
        call MPI_Allreduce(MPI_IN_PLACE, digits, 2, MPI_INTEGER, operations(1000), MPI_COMM_WORLD)
        call expect('digits', [12, 34], digits)
    end subroutine

    subroutine errors_reach_the_handler()
        type(MPI_Errhandler) :: handler
        integer :: ierror

        call MPI_Comm_create_errhandler(note_error, handler)
        call MPI_Comm_set_errhandler(MPI_COMM_SELF, handler)
        call MPI_Send(rank, 1, MPI_INTEGER, 0, -9, MPI_COMM_SELF, ierror)
        call expect('codes', [MPI_ERR_TAG, MPI_ERR_TAG], [last_code, ierror])
        call expect('communicator', last_comm == MPI_COMM_SELF .and. last_comm /= MPI_COMM_WORLD)
    end subroutine

    subroutine attributes_are_copied_and_deleted()
        integer(MPI_ADDRESS_KIND) :: value
        type(MPI_Comm) :: copy
        integer :: own, duplicated, dropped
        logical :: found

        call MPI_Comm_create_keyval(add_state, note_deletion, own, wide)
        call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, duplicated, wide)
        call MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, dropped, wide)
        call MPI_Comm_set_attr(MPI_COMM_WORLD, own, wide + 1)
        call MPI_Comm_set_attr(MPI_COMM_WORLD, duplicated, -wide)
        call MPI_Comm_set_attr(MPI_COMM_WORLD, dropped, wide)
        call MPI_Comm_free_keyval(own)
        call MPI_Comm_dup(MPI_COMM_WORLD, copy)
        call expect('source of the copy', last_comm == MPI_COMM_WORLD)
        call MPI_Comm_get_attr(copy, duplicated, value, found)
        call expect('duplicate', -wide, value)
        call MPI_Comm_get_attr(copy, dropped, value, found)
        call expect('dropped', .not. found)
        call MPI_Comm_free(copy)
        call expect('deleted', 2*wide + 1, last_deleted)
    end subroutine

    subroutine requests_share_their_state()
        integer(MPI_ADDRESS_KIND), volatile :: state
        type(MPI_Request) :: request
        type(MPI_Status) :: status
        integer :: count

        state = 41
        call MPI_Grequest_start(describe_request, release_request, cancel_request, state, request)
        call MPI_Cancel(request)
        call MPI_Grequest_complete(request)
        call MPI_Wait(request, status)
        call MPI_Get_count(status, MPI_INTEGER, count)
        call expect('tag, count and state', [42, 3, 0], [status%MPI_TAG, count, int(state)])
    end subroutine

    subroutine files_are_converted()
        type(MPI_File) :: file
        integer :: numbers(2)

        call MPI_Register_datarep('plus', MPI_CONVERSION_FN_NULL, write_with_state, extent_in_file, &
                                  100_MPI_ADDRESS_KIND)
        call MPI_File_open(MPI_COMM_WORLD, 'numbers  ', MPI_MODE_CREATE + MPI_MODE_RDWR, MPI_INFO_NULL, file)
        call MPI_File_set_view(file, 8_MPI_OFFSET_KIND*rank, MPI_INTEGER, MPI_INTEGER, 'plus ', MPI_INFO_NULL)
        call MPI_File_write(file, [1, 2], 2, MPI_INTEGER, MPI_STATUS_IGNORE)
        call MPI_File_read_at(file, 0_MPI_OFFSET_KIND, numbers, 2, MPI_INTEGER, MPI_STATUS_IGNORE)
        call expect('converted only when written', [101, 102], numbers)
        call MPI_File_close(file)
    end subroutine

end program
