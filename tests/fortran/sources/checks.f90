!> Stops the program, with the expected and the actual value, when they differ.
module checks
    use, intrinsic :: iso_fortran_env, only: error_unit, int64
    implicit none
    private
    public :: expect

    interface expect
        module procedure expect_integer, expect_integers, expect_wide, expect_true, expect_text
    end interface

contains

    subroutine expect_integers(what, expected, actual)
        character(*), intent(in) :: what
        integer, intent(in) :: expected(:), actual(:)

        if (size(expected) == size(actual)) then
            if (all(expected == actual)) return
        end if
        write (error_unit, *) what, ': expected', expected, 'but got', actual
        error stop
    end subroutine

    subroutine expect_integer(what, expected, actual)
        character(*), intent(in) :: what
        integer, intent(in) :: expected, actual

        call expect_integers(what, [expected], [actual])
    end subroutine

    subroutine expect_wide(what, expected, actual)
        character(*), intent(in) :: what
        integer(int64), intent(in) :: expected, actual

        if (expected == actual) return
        write (error_unit, *) what, ': expected', expected, 'but got', actual
        error stop
    end subroutine

    subroutine expect_true(what, holds)
        character(*), intent(in) :: what
        logical, intent(in) :: holds

        call expect_text(what, 'true', merge('true ', 'false', holds))
    end subroutine

    subroutine expect_text(what, expected, actual)
        character(*), intent(in) :: what, expected, actual

        if (expected == actual) return
        write (error_unit, *) what, ': expected "', expected, '" but got "', actual, '"'
        error stop
    end subroutine

end module
