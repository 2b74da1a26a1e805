!> The structs and functions of dunlin/call.h and of the C files above this folder.
module dunlin_calls_native
    use, intrinsic :: iso_c_binding
    implicit none

    integer, parameter :: most_ranks = 15, most_dimensions = 32
    integer(c_int), parameter :: all_ranks = -1

    type, bind(C) :: variable
        type(c_ptr) :: base
        integer(c_size_t) :: size
        integer(c_int) :: type, rank
        integer(c_int64_t) :: extents(most_ranks), strides(most_ranks)
        logical(c_bool) :: is_sliced
    end type

    type, bind(C) :: c_failure
        integer(c_int) :: cause, side, rank
        logical(c_bool) :: earlier
        type(c_ptr) :: method, message, text, next
    end type

    type, bind(C) :: c_part
        integer(c_int) :: dimensions, order
        type(c_ptr) :: axes
        integer(c_int64_t) :: count
        type(c_ptr) :: indices
    end type

    type, bind(C) :: c_invocation
        type(c_ptr) :: arguments, state
        integer(c_int) :: method, rank, servers, clients
    end type

    type, bind(C) :: c_offer
        type(c_ptr) :: signature, entry
        logical(c_bool) :: chooses
    end type

    interface
        subroutine remote_describe(x, described)
            import
            type(*), target :: x(..)
            type(variable), intent(out) :: described
        end subroutine

        type(c_ptr) function dunlin_fail_with(message) bind(C)
            import
            character(kind=c_char), intent(in) :: message(*)
        end function

        subroutine dunlin_failure_free(failure) bind(C)
            import
            type(c_ptr), value :: failure
        end subroutine

        logical(c_bool) function dunlin_cancelled(call) bind(C)
            import
            type(c_ptr), value :: call
        end function

        subroutine dunlin_choose_again(call) bind(C)
            import
            type(c_ptr), value :: call
        end subroutine

        integer(c_size_t) function strlen(string) bind(C)
            import
            type(c_ptr), value :: string
        end function

        logical(c_bool) function remote_is_open(message) bind(C)
            import
            type(c_ptr), value :: message
        end function

        type(c_ptr) function remote_part_new(part, made) bind(C)
            import
            type(c_part), intent(in) :: part
            type(c_ptr), intent(out) :: made
        end function

        subroutine remote_put(message, index, x, to) bind(C)
            import
            type(c_ptr), value :: message
            integer(c_int), value :: index, to
            type(variable) :: x
        end subroutine

        subroutine remote_put_string(message, index, string, length, to) bind(C)
            import
            type(c_ptr), value :: message
            integer(c_int), value :: index, to
            character(kind=c_char), intent(in) :: string(*)
            integer(c_size_t), value :: length
        end subroutine

        subroutine remote_put_length(message, index, length, to) bind(C)
            import
            type(c_ptr), value :: message
            integer(c_int), value :: index, to
            integer(c_int64_t), value :: length
        end subroutine

        subroutine remote_scatter(message, index, x) bind(C)
            import
            type(c_ptr), value :: message
            integer(c_int), value :: index
            type(variable) :: x
        end subroutine

        subroutine remote_put_array(message, index, x, part, lends) bind(C)
            import
            type(c_ptr), value :: message
            integer(c_int), value :: index
            type(variable) :: x
            type(c_part), intent(in) :: part
            logical(c_bool), value :: lends
        end subroutine

        subroutine remote_fail(message, text) bind(C)
            import
            type(c_ptr), value :: message
            character(kind=c_char), intent(in) :: text(*)
        end subroutine

        type(c_ptr) function remote_get(message, index, x, from) bind(C)
            import
            type(c_ptr), value :: message
            integer(c_int), value :: index, from
            type(variable) :: x
        end function

        type(c_ptr) function remote_get_string(message, index, string, length, from) bind(C)
            import
            type(c_ptr), value :: message
            integer(c_int), value :: index, from
            type(c_ptr), intent(out) :: string
            integer(c_size_t), intent(out) :: length
        end function

        type(c_ptr) function remote_get_length(message, index, length, from) bind(C)
            import
            type(c_ptr), value :: message
            integer(c_int), value :: index, from
            integer(c_int64_t), intent(inout) :: length
        end function

        type(c_ptr) function remote_gather(message, index, x) bind(C)
            import
            type(c_ptr), value :: message
            integer(c_int), value :: index
            type(variable) :: x
        end function

        type(c_ptr) function remote_fold(message, index, x, op) bind(C)
            import
            type(c_ptr), value :: message
            integer(c_int), value :: index, op
            type(variable) :: x
        end function

        type(c_ptr) function remote_shape(message, index, from, rank, extents) bind(C)
            import
            type(c_ptr), value :: message
            integer(c_int), value :: index, from
            integer(c_int), intent(out) :: rank
            integer(c_int64_t), intent(out) :: extents(*)
        end function

        type(c_ptr) function remote_view(message, index, x) bind(C)
            import
            type(c_ptr), value :: message
            integer(c_int), value :: index
            type(variable) :: x
        end function

        type(c_ptr) function remote_senders(message, index, senders) bind(C)
            import
            type(c_ptr), value :: message
            integer(c_int), value :: index
            integer(c_int), intent(out) :: senders
        end function

        type(c_ptr) function remote_part(message, index, part) bind(C)
            import
            type(c_ptr), value :: message
            integer(c_int), value :: index
            type(c_ptr), intent(out) :: part
        end function

        type(c_ptr) function remote_connect(intercomm, client) bind(C)
            import
            integer(c_int), value :: intercomm
            type(c_ptr), intent(out) :: client
        end function

        type(c_ptr) function remote_set_time_limit(client, seconds) bind(C)
            import
            type(c_ptr), value :: client
            real(c_double), value :: seconds
        end function

        type(c_ptr) function remote_bind(client, signature, proxy) bind(C)
            import
            type(c_ptr), value :: client
            character(kind=c_char), intent(in) :: signature(*)
            type(c_ptr), intent(inout) :: proxy
        end function

        type(c_ptr) function remote_stop(client) bind(C)
            import
            type(c_ptr), value :: client
        end function

        type(c_ptr) function remote_want(proxy, index, part) bind(C)
            import
            type(c_ptr), value :: proxy
            integer(c_int), value :: index
            type(c_part), intent(in), optional :: part
        end function

        type(c_ptr) function remote_into(proxy, index, x) bind(C)
            import
            type(c_ptr), value :: proxy
            integer(c_int), value :: index
            type(variable) :: x
        end function

        type(c_ptr) function remote_invoke(proxy) bind(C)
            import
            type(c_ptr), value :: proxy
        end function

        type(c_ptr) function remote_start(proxy) bind(C)
            import
            type(c_ptr), value :: proxy
        end function

        logical(c_bool) function remote_test(proxy, seconds) bind(C)
            import
            type(c_ptr), value :: proxy
            real(c_double), value :: seconds
        end function

        subroutine remote_cancel(proxy) bind(C)
            import
            type(c_ptr), value :: proxy
        end subroutine

        type(c_ptr) function remote_wait(proxy) bind(C)
            import
            type(c_ptr), value :: proxy
        end function

        type(c_ptr) function remote_serve(intercomm, count, offers) bind(C)
            import
            integer(c_int), value :: intercomm, count
            type(c_offer), intent(in) :: offers(*)
        end function
    end interface

contains

    !> Copies so many of C's characters, or else those before the zero.
    subroutine copy_string(address, string, length)
        type(c_ptr), intent(in) :: address
        character(:), allocatable, intent(out) :: string
        integer(c_size_t), intent(in), optional :: length
        character(kind=c_char), pointer :: characters(:)
        integer(c_size_t) :: count, i

        if (present(length)) then
            count = length
        else
            count = strlen(address)
        end if
        allocate (character(count) :: string)
        if (count > 0) call c_f_pointer(address, characters, [count])
        do i = 1, count
            string(i:i) = characters(i)
        end do
    end subroutine

end module
