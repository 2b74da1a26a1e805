!> The calling side.
module dunlin_calls_clients
    use, intrinsic :: iso_fortran_env, only: int8, int16, int32, int64, real32, real64
    use dunlin_mpi_types, only: MPI_Comm
    use dunlin_calls_native
    use dunlin_calls_failures
    use dunlin_calls_parts
    use dunlin_calls_messages
    implicit none
    private

    !> One method. It holds the arguments of its next call and the results of its last, until the client stops.
    type, extends(dunlin_message), public :: dunlin_proxy
    contains
        procedure :: want, invoke, start, test, cancel, wait
        include 'into_bindings.inc'
    end type

    !> One thread at a time uses a client and its proxies.
    type, public :: dunlin_client
        private
        type(c_ptr) :: handle = c_null_ptr
    contains
        generic :: connect => connect_typed, connect_integer
        procedure :: bind => bind_proxy, set_time_limit, stop => stop_client
        procedure, private :: connect_typed, connect_integer
    end type

contains

    !> All clients call it, while the servers enter `serve`.
    subroutine connect_typed(self, intercomm, failures)
        class(dunlin_client), intent(inout) :: self
        type(MPI_Comm), intent(in) :: intercomm
        type(dunlin_failure), allocatable, intent(inout), optional :: failures(:)
        call connect_integer(self, intercomm%MPI_VAL, failures)
    end subroutine

    subroutine connect_integer(self, intercomm, failures)
        class(dunlin_client), intent(inout) :: self
        integer, intent(in) :: intercomm
        type(dunlin_failure), allocatable, intent(inout), optional :: failures(:)

        if (c_associated(self%handle)) error stop 'the client is connected already'
        call report(remote_connect(intercomm, self%handle), failures)
    end subroutine

    type(c_ptr) function connected(self)
        class(dunlin_client), intent(in) :: self

        if (.not. c_associated(self%handle)) error stop 'the client is not connected'
        connected = self%handle
    end function

    !> Local. A method that the servers lack, or declare otherwise, fails when it is called.
    subroutine bind_proxy(self, proxy, signature, failures)
        class(dunlin_client), intent(in) :: self
        type(dunlin_proxy), intent(inout) :: proxy
        character(*), intent(in) :: signature
        type(dunlin_failure), allocatable, intent(inout), optional :: failures(:)
        call report(rebind(proxy, connected(self), signature), failures)
    end subroutine

    !> This client gives up each later call after so many seconds. 0 takes the limit off.
    subroutine set_time_limit(self, seconds, failures)
        class(dunlin_client), intent(in) :: self
        real(real64), intent(in) :: seconds
        type(dunlin_failure), allocatable, intent(inout), optional :: failures(:)
        call report(remote_set_time_limit(connected(self), seconds), failures)
    end subroutine

    !> Waits until the servers have run every call, and makes `serve` return. All clients call it.
    subroutine stop_client(self, failures)
        class(dunlin_client), intent(inout) :: self
        type(dunlin_failure), allocatable, intent(inout), optional :: failures(:)

        call report(remote_stop(connected(self)), failures)
        self%handle = c_null_ptr
    end subroutine

    !> Says in which part this client gets that result from now on. Without a part it is the default again.
    subroutine want(self, index, part, failures)
        class(dunlin_proxy), intent(in) :: self
        integer, intent(in) :: index
        type(dunlin_part), intent(in), target, optional :: part
        type(dunlin_failure), allocatable, intent(inout), optional :: failures(:)

        if (present(part)) then
            call report(remote_want(handle_of(self), index, form_of(part)), failures)
        else
            call report(remote_want(handle_of(self), index), failures)
        end if
    end subroutine

    ! `into` has the next `invoke` or `wait` receive a distributed array straight into `x`, a pointer as for `lend`.
    include 'into.inc'

    subroutine aim(self, index, x, failures)
        class(dunlin_proxy), intent(in) :: self
        integer, intent(in) :: index
        type(*), target :: x(..)
        type(dunlin_failure), allocatable, intent(inout), optional :: failures(:)
        type(variable) :: described

        call remote_describe(x, described)
        call report(remote_into(handle_of(self), index, described), failures)
    end subroutine

    !> Makes the call with what has been put, and waits for the results if the method has any.
    subroutine invoke(self, failures)
        class(dunlin_proxy), intent(in) :: self
        type(dunlin_failure), allocatable, intent(inout), optional :: failures(:)
        call report(remote_invoke(handle_of(self)), failures)
    end subroutine

    !> The same without waiting. A proxy has one call under way; bind several for more.
    subroutine start(self, failures)
        class(dunlin_proxy), intent(in) :: self
        type(dunlin_failure), allocatable, intent(inout), optional :: failures(:)
        call report(remote_start(handle_of(self)), failures)
    end subroutine

    !> Whether the answer has come or the call is given up, after waiting for up to so many seconds.
    logical function test(self, seconds)
        class(dunlin_proxy), intent(in) :: self
        real(real64), intent(in), optional :: seconds

        if (present(seconds)) then
            test = remote_test(handle_of(self), seconds)
        else
            test = remote_test(handle_of(self), 0.0_real64)
        end if
    end function

    !> Gives up the started call, unless its answer has come. It must still be waited for.
    subroutine cancel(self)
        class(dunlin_proxy), intent(in) :: self
        call remote_cancel(handle_of(self))
    end subroutine

    subroutine wait(self, failures)
        class(dunlin_proxy), intent(in) :: self
        type(dunlin_failure), allocatable, intent(inout), optional :: failures(:)
        call report(remote_wait(handle_of(self)), failures)
    end subroutine

end module
