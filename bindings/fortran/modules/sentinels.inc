! The special arguments, which MPI knows by their addresses.
      integer :: MPI_BOTTOM, MPI_IN_PLACE, MPI_BUFFER_AUTOMATIC
      integer :: MPI_ERRCODES_IGNORE(1)
      integer :: MPI_UNWEIGHTED(1), MPI_WEIGHTS_EMPTY(1)
      character :: MPI_ARGV_NULL(4), MPI_ARGVS_NULL(1, 4)
      common /dunlin_sentinels/ MPI_BOTTOM, MPI_IN_PLACE
      common /dunlin_sentinels/ MPI_BUFFER_AUTOMATIC
      common /dunlin_sentinels/ MPI_ERRCODES_IGNORE
      common /dunlin_sentinels/ MPI_UNWEIGHTED, MPI_WEIGHTS_EMPTY
      common /dunlin_sentinels/ MPI_ARGV_NULL, MPI_ARGVS_NULL
