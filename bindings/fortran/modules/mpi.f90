!> MPI with integer handles. The compiler checks all arguments but the buffers.
module mpi
    use dunlin_mpi_types
    implicit none

    include 'integer_handles.inc'
    include 'older.inc'
    include 'mpi_interfaces.inc'

    interface MPI_Sizeof
        subroutine MPI_Sizeof_fts(x, size, ierror)
            type(*), intent(in) :: x(..)
            integer :: size, ierror
        end subroutine
    end interface

    interface
        subroutine MPI_F_sync_reg(buf)
            !GCC$ ATTRIBUTES NO_ARG_CHECK :: buf
            type(*) :: buf(*)
        end subroutine
    end interface

    procedure(MPI_Sizeof_fts) :: PMPI_Sizeof_fts
    procedure(MPI_F_sync_reg) :: PMPI_F_sync_reg

    interface PMPI_Sizeof
        procedure PMPI_Sizeof_fts
    end interface
end module
