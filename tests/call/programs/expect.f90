!> Checks for the Fortran programs of this folder.
module expectations
    use dunlin_calls
    implicit none

contains

    subroutine expect(condition, what)
        logical, intent(in) :: condition
        character(*), intent(in) :: what
        if (.not. condition) error stop 'wrong: '//what
    end subroutine

    !> All reals in these tests are exact.
    elemental logical function same(actual, expected)
        double precision, intent(in) :: actual, expected
        same = abs(actual - expected) <= 0
    end function

    subroutine expect_failure(failures, cause, words)
        type(dunlin_failure), allocatable, intent(in) :: failures(:)
        integer, intent(in) :: cause
        character(*), intent(in) :: words

        call expect(allocated(failures), 'no failure, expected "'//words//'"')
        call expect(failures(1)%cause == cause, 'the cause of "'//failures(1)%text//'"')
        call expect(index(failures(1)%text, words) > 0, '"'//failures(1)%text//'", expected "'//words//'"')
    end subroutine

end module
