!> Attributes, handles and statuses pass between Fortran and languages.c.
program languages
    use checks
    use mpi
    implicit none
    integer(MPI_ADDRESS_KIND), parameter :: wide = 2_MPI_ADDRESS_KIND**40
    integer(MPI_ADDRESS_KIND) :: value
    integer(MPI_ADDRESS_KIND), external :: read_wide_in_c
    integer, external :: read_narrow_in_c, make_key_in_c, tag_in_c
    integer :: key, copy, narrow, status(MPI_STATUS_SIZE), ierror
    logical :: found

    call MPI_Init(ierror)
    key = make_key_in_c(MPI_COMM_WORLD)
    call MPI_Comm_get_attr(MPI_COMM_WORLD, key, value, found, ierror)
    call expect('a pointer, as an integer', 17, int(value))

    call MPI_Comm_set_attr(MPI_COMM_WORLD, key, wide + 5, ierror)
    call MPI_Comm_dup(MPI_COMM_WORLD, copy, ierror)
    call MPI_Attr_put(MPI_COMM_WORLD, key, -7, ierror)
    call expect('an integer, by its address', -7, read_narrow_in_c(MPI_COMM_WORLD, key))
    call MPI_Comm_get_attr(MPI_COMM_WORLD, key, value, found, ierror)
    call expect('its sign extended', -7_MPI_ADDRESS_KIND, value)

    call expect('a copy that outlives the original', wide + 5, read_wide_in_c(copy, key))
    call MPI_Attr_get(copy, key, narrow, found, ierror)
    call expect('its low half', 5, narrow)

    call MPI_Sendrecv_replace(narrow, 1, MPI_INTEGER, 0, 8, 0, 8, MPI_COMM_SELF, status, ierror)
    call expect('statuses', [8, -1], [tag_in_c(status), tag_in_c(MPI_STATUS_IGNORE)])
    call MPI_Finalize(ierror)
end program
