!> The Fortran ranks of languages.py, which describes the service.
module peer_service
    use, intrinsic :: iso_c_binding, only: c_double, c_int, c_ptr, c_f_pointer
    use mpi_f08
    use dunlin_calls
    use expectations
    implicit none

    type, bind(C) :: point
        integer(c_int) :: id
        real(c_double) :: x
    end type

    character(*), parameter :: point_schema = '{id: int32, x: float64}', sample_schema = &
        '{name: string, valid: bool, origin: '//point_schema//', tags: string[], stress: float64[,]}'
    character(*), parameter :: six_kinds = 'gather int32, reduce int32, scan int32'

    integer :: rank, ranks, others
    type(MPI_Op) :: mix

contains

    !> Of a method that returns what it takes.
    function echo(method, parameters)
        character(*), intent(in) :: method, parameters
        character(:), allocatable :: echo
        echo = 'peer.'//method//'('//parameters//') -> ('//parameters//')'
    end function

    subroutine mix_elements(left, right, count, datatype)
        type(c_ptr), value :: left, right
        integer :: count
        type(MPI_Datatype) :: datatype
        integer, pointer :: lefts(:), rights(:)

        call expect(datatype == MPI_INT32_T, 'the datatype of a fold')
        call c_f_pointer(left, lefts, [count])
        call c_f_pointer(right, rights, [count])
        rights = 3*lefts - rights
    end subroutine

    integer function number(i, sender, receiver)
        integer, intent(in) :: i, sender, receiver
        number = 100*(i - 1) + 10*sender + merge(0, receiver, i <= 3)
    end function

    function name(r)
        integer, intent(in) :: r
        character(:), allocatable :: name
        name = 'größe '//repeat('*', r)
    end function

    function matrix(r)
        integer, intent(in) :: r
        real(c_double) :: matrix(r + 1, 3)
        integer :: i, j
        matrix = reshape([((100*r + 10*i + j, i=0, r), j=0, 2)], shape(matrix))
    end function

    !> The first name ends in a blank, which an array of strings would lose.
    subroutine put_words(message)
        class(dunlin_message), intent(in) :: message
        integer :: k

        call message%put_length(1, rank + 1)
        do k = 0, rank
            call message%put_string(1, name(k))
        end do
    end subroutine

    subroutine check_words(message, r)
        class(dunlin_message), intent(in) :: message
        integer, intent(in) :: r
        character(16) :: words(0:r)
        integer :: k

        call message%get(1, words, from=r)
        call expect(all([(words(k) == name(k), k=0, r)]), 'words')
    end subroutine

    subroutine check_name(message, r)
        class(dunlin_message), intent(in) :: message
        integer, intent(in) :: r
        character(:), allocatable :: got

        call message%get_string(1, got, from=r)
        call expect(got//'|' == name(r)//'|', 'the name '//got)
    end subroutine

    subroutine check_matrix(message, r)
        class(dunlin_message), intent(in) :: message
        integer, intent(in) :: r
        real(c_double) :: got(r + 1, 3)

        call expect(all(message%shape(1, from=r) == shape(got)), 'the shape of a matrix')
        call message%get(1, got, from=r)
        call expect(all(same(got, matrix(r))), 'a matrix')
    end subroutine

    subroutine put_values(message, method)
        class(dunlin_message), intent(in) :: message
        character(*), intent(in) :: method
        integer :: i, k

        select case (method)
          case ('six')
            do i = 1, 3
                call message%put(i, number(i, rank, 0))
                call message%scatter(i + 3, [(number(i + 3, rank, k), k=0, others - 1)])
            end do
          case ('greet')
            call message%put_string(1, name(rank))
          case ('words')
            call put_words(message)
          case ('matrix')
            call message%put(1, matrix(rank))
          case ('points')
            call message%put(1, [(point(10*rank + k, k + 0.5), k=0, rank - 1)])
          case ('sample')
            call message%put_string(1, name(rank))
            call message%put(1, mod(rank, 2) == 1)
            call message%put(1, point(rank, 0.25))
            call put_words(message)
            call message%put(1, matrix(rank))
        end select
    end subroutine

    subroutine check_six(message)
        class(dunlin_message), intent(in) :: message
        integer :: gathered(0:others - 1), folded, expected, i, r

        do i = 1, 6
            if (mod(i, 3) == 1) then
                call message%gather(i, gathered)
                call expect(all(gathered == [(number(i, r, rank), r=0, others - 1)]), 'a gather')
                cycle
            end if
            expected = 7
            do r = 0, merge(others, min(rank, others), mod(i, 3) == 2) - 1
                expected = 3*expected - number(i, r, rank)
            end do
            folded = 7
            call message%fold(i, folded, mix)
            call expect(folded == expected, 'a fold')
        end do
    end subroutine

    subroutine check_values(message, method)
        class(dunlin_message), intent(in) :: message
        character(*), intent(in) :: method
        type(point) :: points(others), origin
        logical :: valid
        integer :: r, k

        if (method == 'six') call check_six(message)
        call expect(message%senders(1) == others, 'the number of senders')
        do r = 0, others - 1
            select case (method)
              case ('greet')
                call check_name(message, r)
              case ('words')
                call check_words(message, r)
              case ('matrix')
                call check_matrix(message, r)
              case ('points')
                call message%get(1, points(:r), from=r)
                call expect(all([(points(k + 1)%id == 10*r + k .and. same(points(k + 1)%x, k + 0.5d0), k=0, r - 1)]), &
                            'points')
              case ('sample')
                call check_name(message, r)
                call message%get(1, valid, from=r)
                call message%get(1, origin, from=r)
                call expect((valid .eqv. mod(r, 2) == 1) .and. origin%id == r .and. same(origin%x, 0.25d0), 'a sample')
                call check_words(message, r)
                call check_matrix(message, r)
            end select
        end do
    end subroutine

    subroutine exchange(request)
        type(dunlin_request), intent(in) :: request

        select type (method => request%state)
          type is (character(*))
            call check_values(request, method)
            call put_values(request, method)
        end select
    end subroutine

    type(dunlin_part) function listed(elements)
        integer, intent(in) :: elements(:)
        listed = dunlin_part([7, 5], transpose(reshape([elements/5 + 1, mod(elements, 5) + 1], [size(elements), 2])))
    end function

    function grid_of(part) result(grid)
        type(dunlin_part), intent(in) :: part
        real(c_double), allocatable :: grid(:, :)

        associate (i => part%indices(1) - 1, j => part%indices(2) - 1)
            grid = real(100*spread(i, 2, size(j)) + spread(j, 1, size(i)), c_double)
        end associate
    end function

    function list_of(part) result(list)
        type(dunlin_part), intent(in) :: part
        real(c_double), allocatable :: list(:)
        list = real(100*(part%indices(1) - 1) + part%indices(2) - 1, c_double)
    end function

    type(dunlin_part) function servers_part(method) result(part)
        character(*), intent(in) :: method
        integer :: n

        select case (method)
          case ('box')
            part = dunlin_part([dunlin_even(7, rank, ranks), dunlin_whole(5)])
          case ('cyclic')
            part = dunlin_part([dunlin_whole(7), dunlin_cyclic(5, 1, rank, ranks)])
          case default
            part = listed(pack([(n, n=0, 34)], [(mod(shiftr(n, 1), ranks) == rank, n=0, 34)]))
        end select
    end function

    subroutine choose(choice)
        type(dunlin_choice), intent(inout) :: choice

        select type (method => choice%state)
          type is (character(*))
            choice%part = servers_part(trim(method))
        end select
    end subroutine

    subroutine double_grid(request)
        type(dunlin_request), intent(in) :: request
        real(c_double), pointer :: grid(:, :)

        call request%view(1, grid)
        select type (method => request%state)
          type is (character(*))
            call expect(all(same(grid, grid_of(servers_part(method)))), 'the part of '//method)
        end select
        grid = 2*grid
        call request%lend(1, grid, request%part(1))
    end subroutine

    subroutine double_list(request)
        type(dunlin_request), intent(in) :: request
        real(c_double), pointer :: list(:)

        call request%view(1, list)
        if (associated(request%state)) call expect(all(same(list, list_of(servers_part('listed')))), 'a list')
        call request%put(1, 2*list, request%part(1))
    end subroutine

    subroutine refuse(request)
        type(dunlin_request), intent(in) :: request
        call complain(request)
        call request%put(1, rank)
    end subroutine

    subroutine complain(request)
        type(dunlin_request), intent(in) :: request
        if (rank == 1) call request%fail('no luck ☘')
    end subroutine

    subroutine linger(request)
        type(dunlin_request), intent(in) :: request
        interface
            subroutine usleep(microseconds) bind(C)
                import
                integer(c_int), value :: microseconds
            end subroutine
        end interface

        do while (.not. request%cancelled())
            call usleep(1000)
        end do
        call request%put(1, rank)
    end subroutine

end module

program peer
    use peer_service
    implicit none

    integer, parameter :: language = 3
    character(6), target :: methods(9) = &
        [character(6) :: 'six', 'greet', 'words', 'matrix', 'points', 'sample', 'box', 'cyclic', 'listed']
    character(*), parameter :: parameters(6) = &
        [character(128) :: six_kinds//', '//six_kinds, 'gather string', 'gather string[]', 'gather float64[,]', &
         'gather '//point_schema//'[]', 'gather '//sample_schema]
    type(MPI_Comm) :: own, bridge
    type(dunlin_client) :: client
    type(dunlin_proxy) :: proxy
    character(16) :: meeting
    integer :: m, leader

    call MPI_Init()
    call MPI_Op_create(mix_elements, .false., mix)
    call MPI_Comm_split(MPI_COMM_WORLD, language, 0, own)
    call MPI_Comm_rank(own, rank)
    call MPI_Comm_size(own, ranks)
    do m = 1, command_argument_count()
        call get_command_argument(m, meeting)
        read (meeting(2:), *) leader
        call MPI_Intercomm_create(own, 0, MPI_COMM_WORLD, leader, 0, bridge)
        call MPI_Comm_remote_size(bridge, others)
        if (meeting(1:1) == 'c') then
            call call_all()
        else
            call serve()
        end if
        call MPI_Comm_free(bridge)
        if (rank == 0) print '(2a)', 'Fortran ', trim(meeting)
    end do
    call MPI_Finalize()

contains

    subroutine serve()
        type(dunlin_server) :: server
        integer :: i

        do i = 1, size(parameters)
            call server%add(echo(trim(methods(i)), trim(parameters(i))), exchange, state=methods(i))
        end do
        call server%add(echo('twice', 'array float64'), double_list)
        call server%add(echo('box', 'array float64'), double_grid, state=methods(7))
        call server%add(echo('cyclic', 'array float64'), double_grid, choose, methods(8))
        call server%add(echo('listed', 'array float64'), double_list, choose, methods(9))
        call server%add('peer.refuse() -> (gather int32)', refuse)
        call server%add('peer.linger() -> (gather int32)', linger)
        call server%add('peer.complain()', complain)
        call server%serve(bridge)
    end subroutine

    subroutine call_with_grid(method, part)
        character(*), intent(in) :: method
        type(dunlin_part), intent(in) :: part
        real(c_double), allocatable :: grid(:, :)

        allocate (grid, source=grid_of(part))
        call client%bind(proxy, echo(method, 'array float64'))
        call proxy%put(1, grid, part)
        call proxy%invoke()
        call proxy%get(1, grid)
        call expect(all(same(grid, 2*grid_of(part))), 'the result of '//method)
    end subroutine

    subroutine call_with_list(method, part, list)
        character(*), intent(in) :: method
        type(dunlin_part), intent(in) :: part
        real(c_double), intent(in) :: list(:)
        real(c_double) :: doubled(size(list))

        call client%bind(proxy, echo(method, 'array float64'))
        call proxy%put(1, list, part)
        call proxy%start()
        call proxy%wait()
        call proxy%get(1, doubled)
        call expect(all(same(doubled, 2*list)), 'the result of '//method)
    end subroutine

    subroutine call_all()
        type(dunlin_failure), allocatable :: failures(:)
        type(dunlin_part) :: part
        integer :: i

        call client%connect(bridge)
        call client%bind(proxy, 'peer.refuse() -> (gather int32)')
        call proxy%invoke(failures)
        call expect_failure(failures, dunlin_method_failed, 'no luck ☘')
        call expect(failures(1)%rank == 1 .and. .not. failures(1)%earlier, 'the origin of a failure')

        do i = 1, size(parameters)
            call client%bind(proxy, echo(trim(methods(i)), trim(parameters(i))))
            call put_values(proxy, methods(i))
            call proxy%invoke()
            call check_values(proxy, methods(i))
        end do

        part = dunlin_part([dunlin_even(1001, rank, ranks)])
        call call_with_list('twice', part, real(part%indices(1) - 1, c_double))
        call call_with_grid('box', dunlin_part([dunlin_whole(7), dunlin_even(5, rank, ranks)]))
        call call_with_grid('cyclic', dunlin_part([dunlin_cyclic(7, 2, rank, ranks), dunlin_whole(5)]))
        part = listed(pack([(i, i=34, 0, -1)], [(mod(i, ranks) == rank, i=34, 0, -1)]))
        call call_with_list('listed', part, list_of(part))

        call client%bind(proxy, 'peer.linger() -> (gather int32)')
        if (rank == 0) call client%set_time_limit(0.02d0)
        call proxy%invoke(failures)
        if (rank == 0 .or. allocated(failures)) call expect_failure(failures, dunlin_timed_out, 'client 0')
        call client%set_time_limit(0d0)

        call client%bind(proxy, 'peer.complain()')
        call proxy%invoke()
        call client%stop(failures)
        call expect_failure(failures, dunlin_method_failed, 'no luck ☘')
        call expect(failures(1)%rank == 1 .and. failures(1)%earlier, 'the origin of an earlier failure')
    end subroutine

end program
