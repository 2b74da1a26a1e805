! Array sections with gaps in device memory, as OpenACC's host_data passes them.
program sections
    use, intrinsic :: iso_c_binding
    use mpi_f08
    implicit none

    interface
        integer(c_int) function cu_init(flags) bind(c, name="cuInit")
            import
            integer(c_int), value :: flags
        end function
        integer(c_int) function cu_retain(context, device) bind(c, name="cuDevicePrimaryCtxRetain")
            import
            type(c_ptr) :: context
            integer(c_int), value :: device
        end function
        integer(c_int) function cu_push(context) bind(c, name="cuCtxPushCurrent_v2")
            import
            type(c_ptr), value :: context
        end function
        integer(c_int) function cu_allocate(memory, bytes) bind(c, name="cuMemAlloc_v2")
            import
            type(c_ptr) :: memory
            integer(c_size_t), value :: bytes
        end function
        integer(c_int) function cu_write(to, from, bytes) bind(c, name="cuMemcpyHtoD_v2")
            import
            type(c_ptr), value :: to
            integer(c_int) :: from(*)
            integer(c_size_t), value :: bytes
        end function
        integer(c_int) function cu_read(to, from, bytes) bind(c, name="cuMemcpyDtoH_v2")
            import
            integer(c_int) :: to(*)
            type(c_ptr), value :: from
            integer(c_size_t), value :: bytes
        end function
    end interface

    integer, parameter :: n = 300
    integer(c_int) :: given(3, n), expected(3, n), found(3, n)
    integer(c_int), pointer :: device(:, :)
    type(c_ptr) :: context, memory
    integer :: rank, i

    if (cu_init(0) /= 0) error stop "cuInit"
    if (cu_retain(context, 0) /= 0) error stop "cuDevicePrimaryCtxRetain"
    if (cu_push(context) /= 0) error stop "cuCtxPushCurrent"
    if (cu_allocate(memory, c_sizeof(given)) /= 0) error stop "cuMemAlloc"
    call c_f_pointer(memory, device, [3, n])
    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)

    given = reshape([(i, i = 1, 3 * n)], [3, n]) * (rank + 1)
    if (cu_write(memory, given, c_sizeof(given)) /= 0) error stop "cuMemcpyHtoD"
    call MPI_Allreduce(device(1, :), device(2, :), n, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
    call MPI_Sendrecv(device(1, :), n, MPI_INTEGER, 1 - rank, 0, device(3, n:1:-1), n, MPI_INTEGER, &
        1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)

    expected(1, :) = given(1, :)
    expected(2, :) = given(1, :) / (rank + 1) * 3
    expected(3, :) = given(1, n:1:-1) / (rank + 1) * (2 - rank)
    if (cu_read(found, memory, c_sizeof(found)) /= 0) error stop "cuMemcpyDtoH"
    if (any(found /= expected)) then
        print *, "expected", pack(expected, found /= expected), "but found", pack(found, found /= expected)
        error stop
    end if
    call MPI_Finalize()
end program
