!> The serving side.
module dunlin_calls_servers
    use, intrinsic :: iso_fortran_env, only: int64
    use dunlin_mpi_types, only: MPI_Comm
    use dunlin_calls_native
    use dunlin_calls_failures
    use dunlin_calls_parts
    use dunlin_calls_messages
    implicit none
    private

    !> What a method is given. It gets its arguments from it, and puts its results.
    type, extends(dunlin_message), public :: dunlin_request
        integer :: rank, servers, clients
        class(*), pointer :: state => null()
        type(c_ptr), private :: invocation = c_null_ptr
    contains
        procedure :: cancelled, choose_again
    end type

    !> What a chooser is given. It sets the server's part of that argument, or else a failure.
    type, public :: dunlin_choice
        integer :: argument, rank, servers
        integer(int64), allocatable :: shape(:)
        class(*), pointer :: state => null()
        type(dunlin_part) :: part
        character(:), allocatable :: failure
    end type

    abstract interface
        subroutine method_procedure(request)
            import
            type(dunlin_request), intent(in) :: request
        end subroutine

        subroutine chooser_procedure(choice)
            import
            type(dunlin_choice), intent(inout) :: choice
        end subroutine
    end interface

    type :: method_entry
        character(:), allocatable :: signature
        procedure(method_procedure), pointer, nopass :: run => null()
        procedure(chooser_procedure), pointer, nopass :: choose => null()
        class(*), pointer :: state => null()
    end type

    type, public :: dunlin_server
        private
        type(method_entry), allocatable :: methods(:)
        integer :: count = 0
    contains
        procedure :: add
        generic :: serve => serve_typed, serve_integer
        procedure, private :: serve_typed, serve_integer
    end type

contains

    !> Offers a method. `choose` makes the parts of its distributed arrays, and both are given `state`.
    subroutine add(self, signature, run, choose, state)
        class(dunlin_server), intent(inout) :: self
        character(*), intent(in) :: signature
        procedure(method_procedure) :: run
        procedure(chooser_procedure), optional :: choose
        class(*), intent(inout), target, optional :: state
        type(method_entry), allocatable :: longer(:)

        if (.not. allocated(self%methods)) allocate (self%methods(1))
        if (self%count == size(self%methods)) then
            allocate (longer(2*self%count))
            longer(:self%count) = self%methods
            call move_alloc(longer, self%methods)
        end if
        self%count = self%count + 1
        associate (method => self%methods(self%count))
            method%signature = trim(signature)//c_null_char
            method%run => run
            if (present(choose)) method%choose => choose
            if (present(state)) method%state => state
        end associate
    end subroutine

    !> Answers calls until the clients stop. All servers call it with the same methods.
    subroutine serve_typed(self, intercomm, failures)
        class(dunlin_server), intent(in), target :: self
        type(MPI_Comm), intent(in) :: intercomm
        type(dunlin_failure), allocatable, intent(inout), optional :: failures(:)
        call serve_integer(self, intercomm%MPI_VAL, failures)
    end subroutine

    subroutine serve_integer(self, intercomm, failures)
        class(dunlin_server), intent(in), target :: self
        integer, intent(in) :: intercomm
        type(dunlin_failure), allocatable, intent(inout), optional :: failures(:)
        type(c_offer) :: offers(self%count)
        integer :: i

        do i = 1, self%count
            offers(i)%signature = c_loc(self%methods(i)%signature)
            offers(i)%entry = c_loc(self%methods(i))
            offers(i)%chooses = associated(self%methods(i)%choose)
        end do
        call report(remote_serve(intercomm, self%count, offers), failures)
    end subroutine

    !> Whether a client has given up this call. The servers may learn that at different times.
    logical function cancelled(self)
        class(dunlin_request), intent(in) :: self
        cancelled = dunlin_cancelled(self%invocation)
    end function

    !> Has the servers choose their parts anew, once the clients have waited for this call.
    subroutine choose_again(self)
        class(dunlin_request), intent(in) :: self
        call dunlin_choose_again(self%invocation)
    end subroutine

    subroutine remote_run(entry, message, invocation) bind(C)
        type(c_ptr), value :: entry, message
        type(c_invocation), intent(in), target :: invocation
        type(method_entry), pointer :: method
        type(dunlin_request) :: request

        call c_f_pointer(entry, method)
        call set_handle(request, message)
        request%invocation = c_loc(invocation)
        request%rank = invocation%rank
        request%servers = invocation%servers
        request%clients = invocation%clients
        request%state => method%state
        call method%run(request)
    end subroutine

    type(c_ptr) function remote_choose(entry, argument, dimensions, shape, rank, servers, part) bind(C)
        type(c_ptr), value :: entry
        integer(c_int), value :: argument, dimensions, rank, servers
        integer(c_int64_t), intent(in) :: shape(dimensions)
        type(c_ptr), intent(inout) :: part
        type(method_entry), pointer :: method
        type(dunlin_choice), target :: choice

        call c_f_pointer(entry, method)
        choice%argument = argument
        choice%rank = rank
        choice%servers = servers
        choice%shape = shape
        choice%state => method%state
        call method%choose(choice)
        if (allocated(choice%failure)) then
            remote_choose = dunlin_fail_with(choice%failure//c_null_char)
        else
            remote_choose = remote_part_new(form_of(choice%part), part)
        end if
    end function

end module
