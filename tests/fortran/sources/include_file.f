! An old program: fixed form, mpif.h, buffers of many types, and MPI-1.
      program old
      use checks
      implicit none
      include 'mpif.h'
      character(MPI_MAX_LIBRARY_VERSION_STRING) version
      integer ierr, rank, length, number, type, extent, tags
      integer(MPI_ADDRESS_KIND) address(1)
      double precision real8
      logical flag
      volatile number

      call MPI_INIT(ierr)
      call MPI_GET_LIBRARY_VERSION(version, length, ierr)
      call expect('library', index(version(:length), 'Dunlin') > 0)
      call MPI_COMM_RANK(MPI_COMM_WORLD, rank, ierr)

      number = rank + 1
      call MPI_ALLREDUCE(MPI_IN_PLACE, number, 1, MPI_INTEGER, MPI_SUM,
     &                   MPI_COMM_WORLD, ierr)
      call expect('in place', 3, number)

      real8 = rank + 5
      call MPI_BCAST(real8, 1, MPI_DOUBLE_PRECISION, 1, MPI_COMM_WORLD,
     &               ierr)
      call expect('another type', 6, int(real8))

      number = rank + 7
      call MPI_GET_ADDRESS(number, address(1), ierr)
      call MPI_TYPE_CREATE_HINDEXED(1, [1], address, MPI_INTEGER, type,
     &                              ierr)
      call MPI_TYPE_COMMIT(type, ierr)
      call MPI_BCAST(MPI_BOTTOM, 1, type, 0, MPI_COMM_WORLD, ierr)
      call expect('bottom', 7, number)
      call MPI_TYPE_FREE(type, ierr)
      call expect('freed handle', MPI_DATATYPE_NULL, type)

      MPI_STATUS_IGNORE = 99
      call MPI_SENDRECV_REPLACE(number, 1, MPI_INTEGER, rank, 4, rank,
     &                      4, MPI_COMM_WORLD, MPI_STATUS_IGNORE, ierr)
      call expect('ignored status', all(MPI_STATUS_IGNORE == 99))

      call MPI_TYPE_STRUCT(2, [1, 1], [0, 12], [MPI_INTEGER, MPI_UB],
     &                     type, ierr)
      call MPI_TYPE_EXTENT(type, extent, ierr)
      call expect('extent', 12, extent)
      call MPI_ATTR_GET(MPI_COMM_WORLD, MPI_TAG_UB, tags, flag, ierr)
      call expect('largest tag', flag .and. tags >= 32767)
      call expect('clock', MPI_WTICK() > 0 .and. MPI_WTICK() < 1)

      call MPI_ERRHANDLER_SET(MPI_COMM_WORLD, MPI_ERRORS_RETURN, ierr)
      call MPI_SEND(number, 1, MPI_INTEGER, 2, 0, MPI_COMM_WORLD, ierr)
      call expect('error', MPI_ERR_RANK, ierr)
      call MPI_FINALIZE(ierr)
      end
