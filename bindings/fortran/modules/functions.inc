! The procedures that give a value.
      double precision, external :: MPI_WTIME, PMPI_WTIME
      double precision, external :: MPI_WTICK, PMPI_WTICK
      integer(MPI_ADDRESS_KIND), external :: MPI_AINT_ADD
      integer(MPI_ADDRESS_KIND), external :: PMPI_AINT_ADD
      integer(MPI_ADDRESS_KIND), external :: MPI_AINT_DIFF
      integer(MPI_ADDRESS_KIND), external :: PMPI_AINT_DIFF
