!> What clients and servers do alike: put the values that they send, and get those that have come. Arguments
!> and results each count from 1. A put that is wrong fails the call, for all ranks.
module dunlin_calls_messages
    use, intrinsic :: iso_fortran_env, only: int8, int16, int32, int64, real32, real64
    use dunlin_mpi_types, only: MPI_Op
    use dunlin_calls_native
    use dunlin_calls_failures
    use dunlin_calls_parts
    implicit none
    private
    public :: handle_of, set_handle, rebind

    type, abstract, public :: dunlin_message
        private
        type(c_ptr) :: handle = c_null_ptr
    contains
        generic :: put => put_value, put_array
        procedure :: put_string, put_length, scatter, fail
        procedure :: get, get_string, get_length, gather, senders, address
        procedure :: shape => shape_of, part => part_of
        generic :: fold => fold_typed, fold_integer

        procedure, private :: put_value, put_array, fold_typed, fold_integer
        include 'lend_bindings.inc'
        include 'view_bindings.inc'
    end type

contains

    type(c_ptr) function handle_of(self)
        class(dunlin_message), intent(in) :: self

        if (.not. remote_is_open(self%handle)) error stop 'the proxy is not bound, or its client has stopped'
        handle_of = self%handle
    end function

    subroutine set_handle(self, handle)
        class(dunlin_message), intent(inout) :: self
        type(c_ptr), intent(in) :: handle
        self%handle = handle
    end subroutine

    type(c_ptr) function rebind(self, client, signature) result(failure)
        class(dunlin_message), intent(inout) :: self
        type(c_ptr), intent(in) :: client
        character(*), intent(in) :: signature
        failure = remote_bind(client, trim(signature)//c_null_char, self%handle)
    end function

    !> A rank that is negative stays wrong.
    pure integer(c_int) function peer(rank)
        integer, intent(in), optional :: rank

        peer = all_ranks
        if (present(rank)) peer = merge(rank, -huge(rank), rank >= 0)
    end function

    !> Copies a value for all receivers, or for rank `to`, or the next field or item of one.
    subroutine put_value(self, index, x, to)
        class(dunlin_message), intent(in) :: self
        integer, intent(in) :: index
        type(*), intent(in), target :: x(..)
        integer, intent(in), optional :: to
        type(variable) :: described

        call remote_describe(x, described)
        call remote_put(handle_of(self), index, described, peer(to))
    end subroutine

    !> The same for a string, which keeps its trailing blanks.
    subroutine put_string(self, index, string, to)
        class(dunlin_message), intent(in) :: self
        integer, intent(in) :: index
        character(*), intent(in) :: string
        integer, intent(in), optional :: to
        call remote_put_string(handle_of(self), index, string, len(string, c_size_t), peer(to))
    end subroutine

    !> Begins a list whose items are put one by one. The length -1 makes it null.
    subroutine put_length(self, index, length, to)
        class(dunlin_message), intent(in) :: self
        integer, intent(in) :: index, length
        integer, intent(in), optional :: to
        call remote_put_length(handle_of(self), index, int(length, int64), peer(to))
    end subroutine

    !> Copies one value for each receiver, along the last dimension.
    subroutine scatter(self, index, x)
        class(dunlin_message), intent(in) :: self
        integer, intent(in) :: index
        type(*), intent(in), target :: x(..)
        type(variable) :: described

        call remote_describe(x, described)
        call remote_scatter(handle_of(self), index, described)
    end subroutine

    !> Copies this rank's part of a distributed array.
    subroutine put_array(self, index, x, part)
        class(dunlin_message), intent(in) :: self
        integer, intent(in) :: index
        type(*), intent(in), target :: x(..)
        type(dunlin_part), intent(in), target :: part
        call send_array(self, index, x, part, lends=.false._c_bool)
    end subroutine

    ! `lend` does the same without a copy. `x` stays unchanged until the client's call is over, or until the
    ! server's next method starts. It is a pointer, so the compiler demands a target and makes no temporary.
    include 'lend.inc'

    subroutine send_array(self, index, x, part, lends)
        class(dunlin_message), intent(in) :: self
        integer, intent(in) :: index
        type(*), target :: x(..)
        type(dunlin_part), intent(in), target :: part
        logical(c_bool), intent(in) :: lends
        type(variable) :: described

        call remote_describe(x, described)
        call remote_put_array(handle_of(self), index, described, form_of(part), lends)
    end subroutine

    !> In place of the values: the call fails for all, with this message.
    subroutine fail(self, message)
        class(dunlin_message), intent(in) :: self
        character(*), intent(in) :: message
        call remote_fail(handle_of(self), trim(message)//c_null_char)
    end subroutine

    !> Copies a distributed array, or the value of rank `from`, or its next field or item. Without `from` all
    !> senders must have passed the same.
    subroutine get(self, index, x, from, failures)
        class(dunlin_message), intent(in) :: self
        integer, intent(in) :: index
        type(*), intent(inout), target :: x(..)
        integer, intent(in), optional :: from
        type(dunlin_failure), allocatable, intent(inout), optional :: failures(:)
        type(variable) :: described

        call remote_describe(x, described)
        call report(remote_get(handle_of(self), index, described, peer(from)), failures)
    end subroutine

    !> The same for a string. One that is null comes empty.
    subroutine get_string(self, index, string, from, failures)
        class(dunlin_message), intent(in) :: self
        integer, intent(in) :: index
        character(:), allocatable, intent(out) :: string
        integer, intent(in), optional :: from
        type(dunlin_failure), allocatable, intent(inout), optional :: failures(:)
        type(c_ptr) :: characters
        integer(c_size_t) :: length

        call report(remote_get_string(handle_of(self), index, characters, length, peer(from)), failures)
        call copy_string(characters, string, length)
    end subroutine

    !> Begins a list whose items are then got one by one. One that is null has the length -1.
    subroutine get_length(self, index, length, from, failures)
        class(dunlin_message), intent(in) :: self
        integer, intent(in) :: index
        integer, intent(out) :: length
        integer, intent(in), optional :: from
        type(dunlin_failure), allocatable, intent(inout), optional :: failures(:)
        integer(int64) :: found

        found = 0
        call report(remote_get_length(handle_of(self), index, found, peer(from)), failures)
        if (found > huge(length)) error stop 'get_length: the list is too long for a default integer'
        length = int(found)
    end subroutine

    !> Copies all senders' values, along the last dimension.
    subroutine gather(self, index, x, failures)
        class(dunlin_message), intent(in) :: self
        integer, intent(in) :: index
        type(*), intent(inout), target :: x(..)
        type(dunlin_failure), allocatable, intent(inout), optional :: failures(:)
        type(variable) :: described

        call remote_describe(x, described)
        call report(remote_gather(handle_of(self), index, described), failures)
    end subroutine

    !> Makes `x` ((x op value 0) op value 1) op ...
    subroutine fold_typed(self, index, x, op, failures)
        class(dunlin_message), intent(in) :: self
        integer, intent(in) :: index
        type(*), intent(inout), target :: x(..)
        type(MPI_Op), intent(in) :: op
        type(dunlin_failure), allocatable, intent(inout), optional :: failures(:)
        call fold_integer(self, index, x, op%MPI_VAL, failures)
    end subroutine

    subroutine fold_integer(self, index, x, op, failures)
        class(dunlin_message), intent(in) :: self
        integer, intent(in) :: index, op
        type(*), intent(inout), target :: x(..)
        type(dunlin_failure), allocatable, intent(inout), optional :: failures(:)
        type(variable) :: described

        call remote_describe(x, described)
        call report(remote_fold(handle_of(self), index, described, op), failures)
    end subroutine

    !> How many values have come: one from each sender, or for a scan from those below this rank.
    integer function senders(self, index)
        class(dunlin_message), intent(in) :: self
        integer, intent(in) :: index
        call report(remote_senders(handle_of(self), index, senders))
    end function

    !> The shape of the variable that the next `get` needs.
    function shape_of(self, index, from, failures) result(shape)
        class(dunlin_message), intent(in) :: self
        integer, intent(in) :: index
        integer, intent(in), optional :: from
        type(dunlin_failure), allocatable, intent(inout), optional :: failures(:)
        integer(int64), allocatable :: shape(:)
        integer(int64) :: extents(most_dimensions)
        integer(c_int) :: rank

        call report(remote_shape(handle_of(self), index, peer(from), rank, extents), failures)
        shape = extents(:rank)
    end function

    !> The part in which a distributed array has come.
    type(dunlin_part) function part_of(self, index) result(part)
        class(dunlin_message), intent(in) :: self
        integer, intent(in) :: index
        type(c_ptr) :: found

        call report(remote_part(handle_of(self), index, found))
        call copy_part(found, part)
    end function

    !> Where a distributed array lies, for c_f_pointer. It stands in for `view` with a derived type.
    type(c_ptr) function address(self, index, mold)
        class(dunlin_message), intent(in) :: self
        integer, intent(in) :: index
        type(*), intent(in), target :: mold(..)
        type(variable) :: found

        address = c_null_ptr
        if (find_view(self, index, mold, size(self%shape(index)), found)) address = found%base
    end function

    logical function find_view(self, index, element, rank, found, failures)
        class(dunlin_message), intent(in) :: self
        integer, intent(in) :: index, rank
        type(*), target :: element(..)
        type(variable), intent(out) :: found
        type(dunlin_failure), allocatable, intent(inout), optional :: failures(:)
        type(c_ptr) :: failure

        call remote_describe(element, found)
        found%rank = rank
        failure = remote_view(handle_of(self), index, found)
        find_view = .not. c_associated(failure)
        call report(failure, failures)
    end function

    ! `view` points at a distributed array where it has arrived. CMake writes it for each type and rank.
    include 'view.inc'

end module
