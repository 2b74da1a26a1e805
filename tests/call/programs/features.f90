!> What dunlin_calls does beyond the service of languages.py, with the integer handles of `use mpi`. Three ranks
!> call, and two serve. An argument names a mistake that must end the program.
module features_service
    use, intrinsic :: iso_c_binding, only: c_double, c_int16_t, c_f_pointer
    use, intrinsic :: iso_fortran_env, only: int8, int64, real32, real64
    use mpi
    use dunlin_calls
    use expectations
    implicit none

    integer, parameter :: clients = 3, servers = 2, whole(3) = [120, 7, 30]

    type, bind(C) :: particle
        integer(c_int16_t) :: id
        real(c_double) :: at(3)
    end type

    character(*), parameter :: particle_schema = '{id: int16, at: float64[3]}'
    character(*), parameter :: &
        negate_signature = 'test.negate(array float64) -> (array float64)', &
        turn_signature = 'test.turn(int32) -> (bool)', &
        move_signature = 'test.move(array '//particle_schema//') -> (array '//particle_schema//')', &
        fold_signature = 'test.fold(reduce int64[], scan complex64) -> (int64[], gather complex64)', &
        names_signature = 'test.names(gather string[], gather string) -> (gather string[])', &
        nest_signature = 'test.nest({p: '//particle_schema//', rows: {n: byte[], on: bool[2][]}[]}) -> (int32)', &
        refuse_signature = 'test.refuse() -> (int32)', &
        linger_signature = 'test.linger() -> (int32)'

    integer :: rank

contains

    !> The elements of a part of the whole array, where each is its own place in element order.
    function elements_of(part) result(x)
        type(dunlin_part), intent(in) :: part
        real(real64), allocatable :: x(:, :, :)
        integer :: b, c

        associate (i => part%indices(1), j => part%indices(2), k => part%indices(3))
            x = reshape([((real(i + whole(1)*(j(b) - 1 + whole(2)*(k(c) - 1)), real64), b=1, size(j)), c=1, size(k))], &
                        [size(i), size(j), size(k)])
        end associate
    end function

    type(dunlin_part) function slab(state)
        class(*), intent(in) :: state
        integer :: d

        select type (axis => state)
          type is (integer)
            slab = dunlin_part([(dunlin_even(whole(d), merge(rank, 0, d == axis), merge(servers, 1, d == axis)), d=1, 3)])
        end select
    end function

    subroutine choose_slab(choice)
        type(dunlin_choice), intent(inout) :: choice

        choice%part = slab(choice%state)
        if (size(choice%shape) /= 3) choice%failure = 'the array is no cube'
    end subroutine

    subroutine negate(request)
        type(dunlin_request), intent(in) :: request
        type(dunlin_failure), allocatable :: failures(:)
        real(real64), pointer :: x(:, :, :), flat(:)
        real(real32), pointer :: narrow(:, :, :)

        call request%view(1, flat, failures)
        call expect_failure(failures, dunlin_wrong_length, 'view(1): the part has rank 3, but the pointer has 1')
        call request%view(1, narrow, failures)
        call expect_failure(failures, dunlin_misuse, 'has float64, but the variable is real of 4 bytes')
        call request%view(1, x)
        call expect(all(same(x, elements_of(slab(request%state)))), 'a slab')
        x = -x
        call request%lend(1, x, request%part(1))
    end subroutine

    subroutine turn(request)
        type(dunlin_request), intent(in) :: request
        type(dunlin_failure), allocatable :: failures(:)
        integer :: asked

        call request%get(1, asked, failures=failures)
        if (allocated(failures)) then
            call request%fail(failures(1)%message)
            return
        end if
        select type (axis => request%state)
          type is (integer)
            axis = asked
        end select
        call request%choose_again()
        call request%put(1, request%servers == servers .and. request%clients == clients .and. request%rank == rank)
    end subroutine

    subroutine move(request)
        type(dunlin_request), intent(in) :: request
        type(particle), pointer :: particles(:)

        call c_f_pointer(request%address(1, particle(0, 0)), particles, request%shape(1))
        particles%at(2) = particles%id
        call request%put(1, particles, request%part(1))
    end subroutine

    subroutine fold(request)
        type(dunlin_request), intent(in) :: request
        type(dunlin_failure), allocatable :: failures(:)
        integer(int64) :: sums(4)
        complex :: product
        integer :: error

        sums = 0
        call MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN, error)
        call request%fold(1, sums(:2), MPI_MAXLOC, failures)
        call expect_failure(failures, dunlin_misuse, 'the operation cannot fold int64')
        sums = 100
        product = (0, 1)
        call request%fold(1, sums(::2), MPI_SUM)
        call request%fold(2, product, MPI_PROD)
        call request%put(1, sums)
        call request%put(2, product)
    end subroutine

    subroutine names(request)
        type(dunlin_request), intent(in) :: request
        type(dunlin_failure), allocatable :: failures(:)
        character(8) :: lists(2, clients), singles(clients)
        character(2) :: short(clients)

        call request%gather(2, short, failures)
        call expect_failure(failures, dunlin_wrong_length, 'bytes, but the variable has room for 2')
        call request%gather(1, lists)
        call request%gather(2, singles)
        lists(2, :) = singles
        call request%scatter(1, lists)
    end subroutine

    subroutine nest(request)
        type(dunlin_request), intent(in) :: request
        type(dunlin_failure), allocatable :: failures(:)
        type(particle) :: p
        integer(int8) :: n(2)
        logical(int64) :: on(1, 2)
        integer :: length

        call request%get(1, p)
        call expect(p%id == 7 .and. all(same(p%at, [1d0, 2d0, 3d0])), 'a record that was put field by field')
        call request%get(2, length, failures=failures)
        call expect_failure(failures, dunlin_misuse, 'get(2): the signature has 1 to get')
        call request%get_length(1, length)
        call expect(length == 2, 'the length of a list')
        call expect(all(request%shape(1) == [2]), 'the shape of a field')
        call request%get(1, n)
        call expect(all(request%shape(1) == [1, 2]), 'the shape of a list of pairs')
        call request%get(1, on)
        call expect(all(n == [-1, 5]) .and. logical(on(1, 1) .and. .not. on(1, 2)), 'a row')
        call request%get_length(1, length)
        call request%put(1, length)
    end subroutine

    subroutine refuse(request)
        type(dunlin_request), intent(in) :: request

        if (rank == 1) call request%fail('no luck')
        call request%put(1, 0)
    end subroutine

    subroutine linger(request)
        type(dunlin_request), intent(in) :: request

        do while (.not. request%cancelled())
        end do
        call request%put(1, 0)
    end subroutine

end module

program features
    use features_service
    implicit none

    type(dunlin_client) :: client
    type(dunlin_proxy) :: proxy
    type(dunlin_failure), allocatable :: failures(:)
    character(16) :: mistake
    integer :: world_rank, own, bridge, error

    call get_command_argument(1, mistake)
    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, world_rank, error)
    call MPI_Comm_split(MPI_COMM_WORLD, world_rank/clients, 0, own, error)
    call MPI_Comm_rank(own, rank, error)
    call MPI_Intercomm_create(own, 0, MPI_COMM_WORLD, merge(clients, 0, world_rank < clients), 0, bridge, error)

    if (world_rank < clients) then
        call client%connect(bridge, failures)
        call expect(allocated(failures), 'the clients fail with servers whose signature is wrong')
        call client%connect(bridge)
        call sections_go_and_come_in_place()
        call components_go_and_come_in_place()
        call wrong_arrays_fail()
        call records_are_distributed()
        call lists_are_folded()
        call strings_are_scattered()
        call records_go_field_by_field()
        call wrong_puts_fail_the_call_for_all()
        call wrong_signatures_name_their_cause()
        call a_started_call_is_cancelled()
        call client%stop()
        if (mistake == 'stopped') call proxy%invoke()
    else
        call serve()
    end if
    call MPI_Finalize(error)
    print '(a)', 'passed'

contains

    subroutine serve()
        type(dunlin_server) :: server, broken
        integer, target :: axis

        call broken%add('test.refuse(float)', refuse)
        call broken%serve(bridge, failures)
        call expect_failure(failures, dunlin_misuse, 'names no type')

        axis = 1
        call server%add(negate_signature, negate, choose_slab, axis)
        call server%add(turn_signature, turn, state=axis)
        call server%add(move_signature, move)
        call server%add(fold_signature, fold)
        call server%add(names_signature, names)
        call server%add(nest_signature, nest)
        call server%add(refuse_signature, refuse)
        call server%add(linger_signature, linger)
        call server%serve(bridge)
    end subroutine

    type(dunlin_part) function tile()
        tile = dunlin_part([dunlin_cyclic(whole(1), 8, rank, clients), dunlin_whole(whole(2)), dunlin_range(30, 1, 30)])
    end function

    subroutine sections_go_and_come_in_place()
        type(dunlin_proxy) :: turner
        real(real64), allocatable, target :: halo(:, :, :)
        real(real64) :: corners(rank)
        integer(int64), parameter :: places(2) = [product(whole), 2]
        logical :: has_turned
        integer :: axis

        allocate (halo(0:41, 14, 0:31), source=0.5_real64)
        call client%bind(proxy, negate_signature)
        call client%bind(turner, turn_signature)
        do axis = 1, 3
            call turner%put(1, axis)
            call turner%invoke()
            call turner%get(1, has_turned)
            call expect(has_turned, 'the ranks in a request')

            halo(40:1:-1, ::2, 1:30) = elements_of(tile())
            call proxy%lend(1, halo(40:1:-1, ::2, 1:30), tile())
            call proxy%into(1, halo(1:40, 2::2, 1:30))
            if (axis == 1) then
                call proxy%invoke()
            else
                call proxy%start()
                call proxy%wait()
            end if
            call expect(all(same(halo(1:40, 2::2, 1:30), -elements_of(tile()))), 'a section')
            call expect(count(same(halo, 0.5_real64)) == size(halo) - 40*14*30, 'what lies around it')
        end do

        call proxy%want(1, dunlin_part(int(whole, int64), places(:rank)))
        call proxy%put(1, halo(40:1:-1, ::2, 1:30), tile())
        call proxy%invoke()
        call proxy%get(1, corners(rank:1:-1))
        call expect(all(same(corners(rank:1:-1), -real(places(:rank), real64))), 'a list that the client wants')
        call proxy%want(1)
    end subroutine

    !> gfortran passes these as temporaries to any dummy argument that is no pointer.
    subroutine components_go_and_come_in_place()
        type :: fields
            real(real64), pointer :: x(:, :, :)
            real(real64), allocatable :: whole(:, :, :)
        end type
        type(fields), target :: state
        type(particle), save, target :: cells(40, 7, 30)

        allocate (state%whole(40, 7, 30))
        state%x => cells%at(2)
        state%x = elements_of(tile())
        call proxy%lend(1, state%x, tile())
        call proxy%into(1, state%whole)
        call proxy%invoke()
        call expect(all(same(state%whole, -elements_of(tile()))), 'an allocatable component')
        state%whole = -state%whole
        call proxy%lend(1, state%whole, tile())
        call proxy%into(1, state%x)
        call proxy%invoke()
        call expect(all(same(cells%at(2), -elements_of(tile()))), 'a pointer to the components of an array')
        call proxy%lend(1, cells%at(2), tile())
        call expect_refusal('lend(1): a component of an array')
    end subroutine

    subroutine wrong_arrays_fail()
        real(real64), target :: small(2, 2, 2)
        real(real64), allocatable :: freed(:, :, :)

        small = 0
        call proxy%put(1, elements_of(tile()), tile())
        call proxy%into(1, small)
        call proxy%invoke(failures)
        call expect_failure(failures, dunlin_wrong_length, 'into(1): the part has shape [40, 7, 30], but')
        call proxy%get(1, small, failures=failures)
        call expect_failure(failures, dunlin_misuse, 'no call has brought values')
        allocate (freed(40, 7, 30))
        deallocate (freed)
        call proxy%put(1, freed, tile())
        call expect_refusal('put(1): the variable is not allocated')
        call proxy%put(1, small, tile())
        call expect_refusal('put(1): the part has shape [40, 7, 30], but the variable has [2, 2, 2]')
        call proxy%put(1, small(:, 1, 1), dunlin_part([dunlin_even(6, rank, clients)]))
        call expect_refusal('the array is no cube')
    end subroutine

    subroutine records_are_distributed()
        type(particle) :: particles(2)

        particles = particle(int(rank, c_int16_t), [1, 1, 1])
        call client%bind(proxy, move_signature)
        call proxy%put(1, particles, dunlin_part([dunlin_even(6, rank, clients)]))
        call proxy%invoke()
        call proxy%get(1, particles)
        call expect(all(particles%id == rank .and. same(particles%at(2), real(rank, real64))), 'particles')
    end subroutine

    subroutine lists_are_folded()
        integer(int64) :: sums(4)
        complex :: products(servers)

        call client%bind(proxy, fold_signature)
        call proxy%put(1, [1_int64, int(rank, int64)])
        call proxy%put(2, (0, 2))
        call proxy%invoke()
        call proxy%get(1, sums)
        call proxy%gather(2, products)
        call expect(all(sums == [103, 100, 103, 100]), 'the sums')
        call expect(all(abs(products - [(0, 1), (-2, 0)]) <= 0), 'the scanned products')
    end subroutine

    subroutine strings_are_scattered()
        character(5) :: got(2, servers)
        character(20) :: list(2)
        character :: digit

        digit = achar(iachar('0') + rank)
        call client%bind(proxy, names_signature)
        list = ''
        list(1) = 'c'//digit
        call proxy%put(1, list)
        call proxy%put_string(2, 'to0', to=0)
        call proxy%put_string(2, 'to1'//digit, to=1)
        call proxy%invoke()
        call proxy%gather(1, got)
        call expect(all(got(1, :) == 'c'//digit) .and. got(2, 1) == 'to0' .and. got(2, 2) == 'to1'//digit, 'names')
    end subroutine

    !> Client 0 passes a derived type, whose padding is not what the others' fields get.
    subroutine records_go_field_by_field()
        type(particle) :: p
        integer :: length

        call client%bind(proxy, nest_signature)
        if (rank == 0) then
            p = transfer(spread(-1_int8, 1, storage_size(p)/8), p)
            p%id = 7
            p%at = [1, 2, 3]
            call proxy%put(1, p)
        else
            call proxy%put(1, 7_c_int16_t)
            call proxy%put(1, [1d0, 2d0, 3d0])
        end if
        call proxy%put_length(1, 2)
        call proxy%put(1, [-1_int8, 5_int8])
        call proxy%put(1, reshape([.true., .false.], [1, 2]))
        call proxy%put_length(1, -1)
        call proxy%put_length(1, 0)
        call proxy%invoke()
        call proxy%get(1, length)
        call expect(length == -1, 'a null list')
    end subroutine

    subroutine expect_refusal(words)
        character(*), intent(in) :: words
        call proxy%invoke(failures)
        call expect_failure(failures, dunlin_method_failed, words)
    end subroutine

    subroutine wrong_puts_fail_the_call_for_all()
        call proxy%put(1, 7_c_int16_t)
        call expect_refusal('put(1): the value is not complete')
        call client%bind(proxy, turn_signature)
        if (rank /= 2) call proxy%put(1, 1)
        call expect_refusal('client 2 in test.turn: put(1): the value is missing')
        call proxy%put(1, 1.0)
        call expect_refusal('the signature has int32, but the variable is real of 4 bytes and rank 0')
        call proxy%put(2, 1)
        call expect_refusal('put(2): the signature has 1 to put')
        call proxy%put(1, 1)
        call proxy%put(1, 1)
        call expect_refusal('has been put already')
        call proxy%put(1, 1, to=1)
        call expect_refusal('it is the turn of rank 0, not 1')
        call proxy%put(1, rank)
        call expect_refusal('senders 0 and 1 passed different values')
        call client%bind(proxy, names_signature)
        call proxy%put(2, 'text')
        call expect_refusal('put_string')
        call client%bind(proxy, refuse_signature)
        if (mistake == 'unchecked') call proxy%invoke()
        call expect_refusal('server 1 in test.refuse: no luck')
    end subroutine

    subroutine wrong_signatures_name_their_cause()
        call client%bind(proxy, 'refuse()', failures)
        call expect_failure(failures, dunlin_misuse, 'does not start as "service.method("')
        call client%bind(proxy, 'test.refuse(int32', failures)
        call expect_failure(failures, dunlin_misuse, 'lacks a closing parenthesis')
        call client%bind(proxy, 'test.refuse() (int32)', failures)
        call expect_failure(failures, dunlin_misuse, 'needs "-> ("')
        call client%bind(proxy, 'test.refuse(array string)', failures)
        call expect_failure(failures, dunlin_misuse, 'varies in size')
        call client%bind(proxy, 'test.refuse() -> (gather float32 as Weight)')
        call proxy%invoke(failures)
        call expect_failure(failures, dunlin_wrong_signature, 'float32')
    end subroutine

    !> Only client 0 gives up, so the others may get either outcome.
    subroutine a_started_call_is_cancelled()
        call client%bind(proxy, linger_signature)
        call proxy%start()
        call proxy%start(failures)
        call expect_failure(failures, dunlin_misuse, 'has not been waited for')
        if (rank == 0) then
            call expect(.not. proxy%test(0.01d0), 'a call that lingers')
            call proxy%cancel()
            call expect(proxy%test(), 'a call that is cancelled')
        end if
        call proxy%wait(failures)
        if (rank == 0) call expect_failure(failures, dunlin_was_cancelled, 'client 0')
    end subroutine

end program
