!> The constants and types that the modules mpi and mpi_f08 share. Programs use one of those.
module dunlin_mpi_types
    use, intrinsic :: iso_c_binding, only: c_int
    implicit none
    private :: c_int

    include 'integers.inc'
    include 'sentinels.inc'
    include 'handle_types.inc'

    type, bind(C) :: MPI_Status
        integer(c_int) :: MPI_SOURCE, MPI_TAG, MPI_ERROR
        integer(c_int) :: MPI_internal(MPI_STATUS_SIZE - 3)
    end type

contains

    include 'comparisons.inc'

end module
