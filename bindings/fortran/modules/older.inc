! What mpif.h and the module mpi have in a form unlike mpi_f08's.
      logical, parameter :: MPI_SUBARRAYS_SUPPORTED = .false.
      logical, parameter :: MPI_ASYNC_PROTECTS_NONBLOCKING = .false.
      integer :: MPI_STATUS_IGNORE(MPI_STATUS_SIZE)
      integer :: MPI_STATUSES_IGNORE(MPI_STATUS_SIZE, 1)
      common /dunlin_statuses/ MPI_STATUS_IGNORE, MPI_STATUSES_IGNORE
      external :: MPI_COMM_DUP_FN, MPI_TYPE_DUP_FN, MPI_WIN_DUP_FN
      external :: MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN
      external :: MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN
      external :: MPI_WIN_NULL_COPY_FN, MPI_WIN_NULL_DELETE_FN
      external :: MPI_DUP_FN, MPI_NULL_COPY_FN, MPI_NULL_DELETE_FN
      external :: MPI_CONVERSION_FN_NULL
