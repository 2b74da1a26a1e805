!> Each kind of argument that the module mpi translates. It runs on 2 ranks, and spawns itself.
program integer_handles
    use checks
    use mpi
    implicit none
    integer :: ierror, rank, parent

    call MPI_Init(ierror)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
    call MPI_Comm_get_parent(parent, ierror)
    if (parent == MPI_COMM_NULL) then
        call indices_count_from_one()
        call many_requests_complete()
        call strings_are_padded_and_trimmed()
        call arrays_of_types_are_translated()
        call graphs_may_be_unweighted()
        call memory_comes_as_pointer_or_integer()
        call sizes_follow_the_kind()
        call detaching_leaves_the_buffer_alone()
        call spawned_programs_get_their_arguments()
    else
        call report_arguments()
    end if
    call MPI_Finalize(ierror)

contains

    subroutine indices_count_from_one()
        integer :: requests(3), indices(3), status(MPI_STATUS_SIZE), index, count

        requests = MPI_REQUEST_NULL
        call MPI_Ibarrier(MPI_COMM_SELF, requests(2), ierror)
        call MPI_Waitany(3, requests, index, status, ierror)
        call expect('index', 2, index)
        call MPI_Waitany(3, requests, index, status, ierror)
        call expect('no index', MPI_UNDEFINED, index)
        call MPI_Ibarrier(MPI_COMM_SELF, requests(3), ierror)
        call MPI_Waitsome(3, requests, count, indices, MPI_STATUSES_IGNORE, ierror)
        call expect('indices', [3], indices(:count))
    end subroutine

    subroutine many_requests_complete()
        integer, parameter :: n = 500
        integer :: requests(n), statuses(MPI_STATUS_SIZE, n), i
        integer, asynchronous :: numbers(n)

        do i = 1, n
            call MPI_Irecv(numbers(i), 1, MPI_INTEGER, MPI_ANY_SOURCE, i, MPI_COMM_WORLD, requests(i), ierror)
            call MPI_Send(-i, 1, MPI_INTEGER, 1 - rank, i, MPI_COMM_WORLD, ierror)
        end do
        call MPI_Waitall(n, requests, statuses, ierror)
        call MPI_F_sync_reg(numbers)
        call expect('numbers', [(-i, i=1, n)], numbers)
        call expect('tags', [(i, i=1, n)], statuses(MPI_TAG, :))
        call expect('sources', all(statuses(MPI_SOURCE, :) == 1 - rank))
        call expect('requests', all(requests == MPI_REQUEST_NULL))
    end subroutine

    subroutine strings_are_padded_and_trimmed()
        character(MPI_MAX_OBJECT_NAME) :: text
        integer :: info, length
        logical :: found

        call MPI_Comm_set_name(MPI_COMM_WORLD, '  all of us  ', ierror)
        text = repeat('x', len(text))
        call MPI_Comm_get_name(MPI_COMM_WORLD, text, length, ierror)
        call expect('name', '  all of us', text)
        call expect('length of the name', 11, length)

        call MPI_Info_create(info, ierror)
        call MPI_Info_set(info, '  key ', '  some value  ', ierror)
        call MPI_Info_get(info, 'key', 6, text, found, ierror)
        call expect('cut value', 'some v', text)
        call MPI_Info_get(info, 'other', len(text), text, found, ierror)
        call expect('absent key', .not. found .and. text == 'some v')
        call MPI_Info_free(info, ierror)
    end subroutine

    subroutine arrays_of_types_are_translated()
        integer :: numbers(2), integers(3), types(4), pair
        integer(MPI_ADDRESS_KIND) :: addresses(2)

        numbers = [10, 20] + rank
        call MPI_Alltoallw(MPI_IN_PLACE, [0], [0], [-77], numbers, [1, 1], [0, 4], [MPI_INTEGER, MPI_INTEGER], &
                           MPI_COMM_WORLD, ierror)
        call expect('exchanged', [10, 11] + 10*rank, numbers)

        addresses = [0, 8]
        types = -77
        call MPI_Type_create_struct(2, [1, 1], addresses, [MPI_INTEGER, MPI_REAL], pair, ierror)
        call MPI_Type_get_contents(pair, 3, 2, 4, integers, addresses, types, ierror)
        call expect('contents', [MPI_INTEGER, MPI_REAL, -77, -77], types)
    end subroutine

    subroutine graphs_may_be_unweighted()
        integer :: graph, in, out, got
        logical :: is_weighted

        call MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, [1 - rank], MPI_UNWEIGHTED, 1, [1 - rank], &
                                            MPI_UNWEIGHTED, MPI_INFO_NULL, .false., graph, ierror)
        call MPI_Dist_graph_neighbors_count(graph, in, out, is_weighted, ierror)
        call expect('unweighted', .not. is_weighted)
        call MPI_Neighbor_alltoallw(rank, [1], [0_MPI_ADDRESS_KIND], [MPI_INTEGER], &
                                    got, [1], [0_MPI_ADDRESS_KIND], [MPI_INTEGER], graph, ierror)
        call expect('neighbour', 1 - rank, got)
    end subroutine

    subroutine memory_comes_as_pointer_or_integer()
        use, intrinsic :: iso_c_binding, only: c_f_pointer, c_ptr
        integer(MPI_ADDRESS_KIND) :: address, value
        integer, pointer :: numbers(:)
        type(c_ptr) :: pointer
        integer :: window
        logical :: found

        call MPI_Win_allocate(12_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, MPI_COMM_WORLD, address, window, ierror)
        call MPI_Win_get_attr(window, MPI_WIN_BASE, value, found, ierror)
        call expect('base', address, value)
        call MPI_Win_get_attr(window, MPI_WIN_SIZE, value, found, ierror)
        call expect('size', 12, int(value))
        call MPI_Win_get_attr(window, MPI_WIN_CREATE_FLAVOR, value, found, ierror)
        call expect('flavour', MPI_WIN_FLAVOR_ALLOCATE, int(value))
        call MPI_Win_free(window, ierror)

        call c_f_pointer(transfer(address, pointer), numbers, [3])
        call MPI_Get_address(numbers, value, ierror)
        call expect('address', address, value)
    end subroutine

    subroutine sizes_follow_the_kind()
        integer :: sizes(3)

        call MPI_Sizeof(1_2, sizes(1), ierror)
        call MPI_Sizeof([1d0, 2d0], sizes(2), ierror)
        call MPI_Sizeof((1.0, 2.0), sizes(3), ierror)
        call expect('sizes', [2, 8, 8], sizes)
    end subroutine

    subroutine detaching_leaves_the_buffer_alone()
        integer :: buffer(1000), unused(2), size

        unused = 5
        call MPI_Buffer_attach(buffer, 4000, ierror)
        call MPI_Buffer_detach(unused, size, ierror)
        call expect('detached', [5, 5, 4000], [unused, size])
    end subroutine

    subroutine spawned_programs_get_their_arguments()
        character(4096) :: commands(2)
        character(12) :: arguments(2, 3), lines(2)
        integer :: children

        call get_command_argument(0, commands(1))
        commands(2) = commands(1)
        arguments(1, :) = [character(12) :: ' a b ', 'c', '']
        arguments(2, :) = [character(12) :: 'd', '', 'never']
        call MPI_Comm_spawn_multiple(2, commands, arguments, [1, 1], [MPI_INFO_NULL, MPI_INFO_NULL], 0, &
                                     MPI_COMM_WORLD, children, MPI_ERRCODES_IGNORE, ierror)
        call MPI_Allgather(rank, 0, MPI_CHARACTER, lines, 12, MPI_CHARACTER, children, ierror)
        call expect('arguments', '/a b/c /d', trim(lines(1))//' '//lines(2))
        call MPI_Comm_disconnect(children, ierror)

        call MPI_Comm_spawn(commands(1), MPI_ARGV_NULL, 1, MPI_INFO_NULL, 1, MPI_COMM_WORLD, children, &
                            MPI_ERRCODES_IGNORE, ierror)
        call MPI_Allgather(rank, 0, MPI_CHARACTER, lines, 12, MPI_CHARACTER, children, ierror)
        call expect('no arguments', '', lines(1))
        call MPI_Comm_disconnect(children, ierror)
    end subroutine

    subroutine report_arguments()
        character(12) :: line, word
        integer :: i

        line = ''
        do i = 1, command_argument_count()
            call get_command_argument(i, word)
            line = trim(line)//'/'//word
        end do
        call MPI_Allgather(line, 12, MPI_CHARACTER, word, 0, MPI_CHARACTER, parent, ierror)
        call MPI_Comm_disconnect(parent, ierror)
    end subroutine

end program
