!> Failures. A procedure with the optional argument `failures` allocates it if it fails. Without that argument a
!> failure ends the program, as one does in a statement without `stat=`.
module dunlin_calls_failures
    use dunlin_calls_native
    implicit none
    private
    public :: report

    integer, parameter, public :: &
        dunlin_method_failed = 1, dunlin_disagreement = 2, dunlin_unknown_method = 3, dunlin_wrong_signature = 4, &
        dunlin_wrong_length = 5, dunlin_misuse = 6, dunlin_bad_protocol = 7, dunlin_timed_out = 8, &
        dunlin_was_cancelled = 9, dunlin_stranded = 10

    type, public :: dunlin_failure
        integer :: cause
        logical :: at_server
        integer :: rank !< in its group, or -1
        logical :: earlier !< It arose in a call that nobody waited for. The call that reports it did not run.
        character(:), allocatable :: method, message
        character(:), allocatable :: text !< all of the above, for people
    end type

contains

    !> Takes over the library's list, which may be null.
    subroutine report(list, failures)
        type(c_ptr), value :: list
        type(dunlin_failure), allocatable, intent(inout), optional :: failures(:)

        ! With intent(out) the callers would do this, in code that gfortran warns about.
        if (present(failures)) then
            if (allocated(failures)) deallocate (failures)
        end if
        if (.not. c_associated(list)) return
        if (present(failures)) then
            call convert(list, failures)
        else
            call end_program(list)
        end if
    end subroutine

    subroutine end_program(list)
        type(c_ptr), intent(in) :: list
        type(dunlin_failure), allocatable :: failures(:)
        character(:), allocatable :: text
        integer :: i

        call convert(list, failures)
        text = failures(1)%text
        do i = 2, size(failures)
            text = text//new_line(text)//failures(i)%text
        end do
        error stop text
    end subroutine

    subroutine convert(list, failures)
        type(c_ptr), intent(in) :: list
        type(dunlin_failure), allocatable, intent(out) :: failures(:)
        type(c_failure), pointer :: each
        integer :: count, i

        call c_f_pointer(list, each)
        count = 1
        do while (c_associated(each%next))
            call c_f_pointer(each%next, each)
            count = count + 1
        end do

        allocate (failures(count))
        call c_f_pointer(list, each)
        do i = 1, count
            if (i > 1) call c_f_pointer(each%next, each)
            failures(i)%cause = each%cause
            failures(i)%at_server = each%side == 1
            failures(i)%rank = each%rank
            failures(i)%earlier = each%earlier
            call copy_string(each%method, failures(i)%method)
            call copy_string(each%message, failures(i)%message)
            call copy_string(each%text, failures(i)%text)
        end do
        call dunlin_failure_free(list)
    end subroutine

end module
