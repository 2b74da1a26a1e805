!> MPI with typed handles, array sections, large counts and an optional ierror.
module mpi_f08
    use dunlin_mpi_types
    use dunlin_mpi_callbacks
    implicit none

    logical, parameter :: MPI_SUBARRAYS_SUPPORTED = .true.
    logical, parameter :: MPI_ASYNC_PROTECTS_NONBLOCKING = .true.

    type(MPI_Status) :: MPI_STATUS_IGNORE, MPI_STATUSES_IGNORE(1)
    common /dunlin_statuses/ MPI_STATUS_IGNORE, MPI_STATUSES_IGNORE

    include 'typed_handles.inc'
    include 'mpi_f08_interfaces.inc'

    interface MPI_Sizeof
        subroutine MPI_Sizeof_f08ts(x, size, ierror)
            type(*), intent(in) :: x(..)
            integer, intent(out) :: size
            integer, optional, intent(out) :: ierror
        end subroutine
    end interface

    interface MPI_F_sync_reg
        subroutine MPI_F_sync_reg_f08ts(buf)
            type(*), asynchronous :: buf(..)
        end subroutine
    end interface

    procedure(MPI_Sizeof_f08ts) :: PMPI_Sizeof_f08ts
    procedure(MPI_F_sync_reg_f08ts) :: PMPI_F_sync_reg_f08ts

    interface PMPI_Sizeof
        procedure PMPI_Sizeof_f08ts
    end interface

    interface PMPI_F_sync_reg
        procedure PMPI_F_sync_reg_f08ts
    end interface
end module
