!> Exactly the elements of an array section move, as if it had been packed. It runs on 2 ranks.
program sections
    use checks
    use mpi_f08
    implicit none
    integer, asynchronous :: cube(7, 6, 5), line(60), got(60)
    integer :: rank, i

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    cube = reshape([(i, i=1, size(cube))], shape(cube))
    call every_count_of_a_strided_block_moves()
    call derived_types_refer_to_the_packed_form()
    call components_may_come_by_pointer()
    call reductions_mix_layouts()
    call pending_collectives_share_a_section()
    call persistent_requests_see_new_values()
    call windows_and_files_take_sections()
    call misuse_is_an_error()
    call MPI_Finalize()

contains

    !> Sends `count` items from the section to this rank, and checks them against those of its packed form.
    subroutine compare(what, section, count, datatype)
        character(*), intent(in) :: what
        integer, asynchronous :: section(:, :, :)
        integer, intent(in) :: count
        type(MPI_Datatype), intent(in) :: datatype
        integer :: packed(size(section)), expected(size(cube)), actual(size(cube)), saved(7, 6, 5)
        type(MPI_Request) :: request

        packed = reshape(section, [size(section)])
        expected = 0
        actual = 0
        call MPI_Sendrecv(packed, count, datatype, 0, 0, expected, size(cube), MPI_INTEGER, 0, 0, &
                          MPI_COMM_SELF, MPI_STATUS_IGNORE)
        call MPI_Issend(section, count, datatype, 0, 0, MPI_COMM_SELF, request)
        call MPI_Recv(actual, size(cube), MPI_INTEGER, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE)
        call MPI_Wait(request, MPI_STATUS_IGNORE)
        call expect(what//', sent', expected, actual)

        saved = cube
        call MPI_Irecv(section, count, datatype, 0, 0, MPI_COMM_SELF, request)
        call MPI_Send(-expected, occupied(expected), MPI_INTEGER, 0, 0, MPI_COMM_SELF)
        call MPI_Wait(request, MPI_STATUS_IGNORE)
        call expect(what//', received', [(merge(-i, i, any(expected == i)), i=1, size(cube))], [cube])
        cube = saved
    end subroutine

    integer function occupied(numbers)
        integer, intent(in) :: numbers(:)

        occupied = count(numbers /= 0)
    end function

    subroutine every_count_of_a_strided_block_moves()
        integer :: count

        do count = 0, 36
            call compare('strided inside', cube(1:7:2, 2:6:2, 1:5:2), count, MPI_INTEGER)
            call compare('backwards', cube(6:1:-2, 6:3:-1, 2:4), count, MPI_INTEGER)
            call compare('whole columns', cube(:, 2:4, 1:3:2), count, MPI_INTEGER)
        end do
        call compare('one row', cube(3:3, :, 2:2), 6, MPI_INTEGER)
        call compare('empty', cube(3:2, ::2, :), 0, MPI_INTEGER)
    end subroutine

    subroutine derived_types_refer_to_the_packed_form()
        type(MPI_Datatype) :: vector, shuffle, block

        call MPI_Type_vector(3, 2, 4, MPI_INTEGER, vector)
        call MPI_Type_indexed(2, [1, 2], [4, 1], MPI_INTEGER, shuffle)
        call MPI_Type_create_subarray(2, [4, 5], [2, 3], [1, 2], MPI_ORDER_FORTRAN, MPI_INTEGER, block)
        call MPI_Type_commit(vector)
        call MPI_Type_commit(shuffle)
        call MPI_Type_commit(block)
        call compare('pairs', cube(2:4, ::2, :), 11, MPI_2INTEGER)
        call compare('pairs that tile', cube(2:5, ::2, :), 11, MPI_2INTEGER)
        call compare('vector', cube(::2, :, :), 3, vector)
        call compare('shuffle', cube(2:6, ::3, :), 7, shuffle)
        call compare('subarray', cube(2:4, :, ::2), 2, block)
        call compare('split numbers', cube(::2, :, :), 5, MPI_INTEGER8)
    end subroutine

    subroutine components_may_come_by_pointer()
        type :: particle
            integer :: number
            double precision :: mass
        end type
        type(particle), target :: particles(3)
        integer, pointer :: numbers(:)

        particles = [(particle(i, 0), i=1, 3)]
        numbers => particles%number
        call send_all(numbers)
        call expect('components', [1, 2, 3], got(:3))
    end subroutine

    subroutine send_all(numbers)
        integer, pointer :: numbers(:)

        call MPI_Sendrecv(numbers, 3, MPI_INTEGER, 0, 0, got, 3, MPI_INTEGER, 0, 0, MPI_COMM_SELF, &
                          MPI_STATUS_IGNORE)
    end subroutine

    subroutine reductions_mix_layouts()
        type(MPI_Request) :: request
        logical :: is_done

        line = [(i + rank, i=1, 60)]
        got = 0
        call MPI_Iallreduce(line(1:9:2), got(15:1:-3), 4, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, request)
        is_done = .false.
        do while (.not. is_done)
            call MPI_Test(request, is_done, MPI_STATUS_IGNORE)
        end do
        call expect('sums', [0, 0, 0, 0, 0, 15, 0, 0, 11, 0, 0, 7, 0, 0, 3], got(:15))

        got = 0
        call MPI_Allgatherv(line(::10), 2, MPI_INTEGER, got(::2), [2, 2], [3, 0], MPI_INTEGER, MPI_COMM_WORLD)
        call expect('gathered', [2, 0, 12, 0, 0, 0, 1, 0, 11, 0], got(:10))
    end subroutine

    subroutine pending_collectives_share_a_section()
        type(MPI_Request) :: requests(2)

        got = rank + 1
        call MPI_Ibcast(got(1::2), 2, MPI_INTEGER, 0, MPI_COMM_WORLD, requests(1))
        call MPI_Ibcast(got(5::2), 2, MPI_INTEGER, 1, MPI_COMM_WORLD, requests(2))
        got(9) = 9
        call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
        call expect('both, and what was stored meanwhile', [1, 1, 2, 2, 9], got(1:9:2))
    end subroutine

    subroutine persistent_requests_see_new_values()
        type(MPI_Request) :: requests(3)
        integer :: round

        call MPI_Allreduce_init(MPI_IN_PLACE, got(1:5:2), 3, MPI_INTEGER, MPI_MAX, MPI_COMM_WORLD, &
                                MPI_INFO_NULL, requests(1))
        call MPI_Send_init(line(1:5:2), 3, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, requests(2))
        call MPI_Recv_init(got(2:6:2), 3, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, requests(3))
        do round = 3, 1, -1
            got = round + rank
            line = -round
            call MPI_Startall(3, requests)
            call MPI_Waitall(3, requests, MPI_STATUSES_IGNORE)
            call expect('round', [(round + 1, -round, i=1, 3)], got(:6))
        end do
        do i = 1, 3
            call MPI_Request_free(requests(i))
        end do
    end subroutine

    subroutine windows_and_files_take_sections()
        integer, asynchronous :: memory(4)
        type(MPI_Win) :: window
        type(MPI_File) :: file

        memory = 100
        line = [(i, i=1, 60)]
        got = 0
        call MPI_Win_create(memory, 16_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, MPI_COMM_WORLD, window)
        call MPI_Win_fence(0, window)
        call MPI_Get_accumulate(line(::5), 4, MPI_INTEGER, got(::2), 4, MPI_INTEGER, 1 - rank, &
                                0_MPI_ADDRESS_KIND, 4, MPI_INTEGER, MPI_SUM, window)
        call MPI_Win_fence(0, window)
        call MPI_Win_free(window)
        call expect('accumulated', [101, 106, 111, 116], memory)
        call expect('fetched', [(100, 0, i=1, 4)], got(:8))

        call MPI_File_open(MPI_COMM_WORLD, 'rows', MPI_MODE_CREATE + MPI_MODE_RDWR, MPI_INFO_NULL, file)
        call MPI_File_write_at(file, 12_MPI_OFFSET_KIND*rank, line(::7), 3, MPI_INTEGER, MPI_STATUS_IGNORE)
        call MPI_File_read_at_all_begin(file, 12_MPI_OFFSET_KIND*rank, got(2::2), 3, MPI_INTEGER)
        call MPI_File_read_at_all_end(file, got(2::2), MPI_STATUS_IGNORE)
        call MPI_File_close(file)
        call expect('read', [100, 1, 100, 8, 100, 15], got(:6))
    end subroutine

    subroutine misuse_is_an_error()
        character(MPI_MAX_ERROR_STRING) :: text
        type(MPI_Request) :: request
        type(MPI_Win) :: window
        integer :: code, length, ierror

        call MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN)
        call MPI_Irecv(line(1:9:2), 6, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, request, code)
        call expect('too many', code == MPI_ERR_BUFFER .and. request == MPI_REQUEST_NULL)
        call MPI_Error_string(code, text, length, ierror)
        call expect(text, index(text, 'bytes 0 to 24, but the array section has 20') > 0)
        call MPI_Win_create(line(::2), 8_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, MPI_COMM_WORLD, window, code)
        call expect('window with gaps', MPI_ERR_BUFFER, code)
    end subroutine

end program
