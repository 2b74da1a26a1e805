/* ranks: 1 */
/* Bad arguments to constructors and to packing give an error class, and change nothing. */
#include "check.h"

static MPI_Datatype type;

static void overflows(void)
{
    MPI_Count huge = INT64_MAX / 2, sizes[] = {huge, huge}, ones[] = {1, 1}, zeros[] = {0, 0}, size;
    CHECK_ERROR(MPI_Type_contiguous_c(huge, MPI_INT, &type), MPI_ERR_VALUE_TOO_LARGE);
    CHECK_ERROR(MPI_Type_vector_c(2, 1, huge, MPI_INT, &type), MPI_ERR_VALUE_TOO_LARGE);
    CHECK_ERROR(MPI_Type_vector_c(huge, 4, 0, MPI_CHAR, &type), MPI_ERR_VALUE_TOO_LARGE);
    CHECK_ERROR(MPI_Type_create_hvector_c(4, 1, -huge, MPI_INT, &type), MPI_ERR_VALUE_TOO_LARGE);
    CHECK_ERROR(MPI_Type_indexed_c(2, ones, sizes, MPI_INT, &type), MPI_ERR_VALUE_TOO_LARGE);
    CHECK_ERROR(MPI_Type_create_resized_c(MPI_INT, INT64_MAX, 4, &type), MPI_ERR_VALUE_TOO_LARGE);
    CHECK_ERROR(MPI_Type_create_subarray_c(2, sizes, ones, zeros, MPI_ORDER_C, MPI_CHAR, &type),
                MPI_ERR_VALUE_TOO_LARGE);
    CHECK_ERROR(MPI_Pack_size_c(huge, MPI_INT, MPI_COMM_SELF, &size), MPI_ERR_VALUE_TOO_LARGE);
    MPI_Status status;
    CHECK_ERROR(MPI_Status_set_elements_c(&status, MPI_INT, huge), MPI_ERR_COUNT);
}

static int subarray(int size, int subsize, int start, int order)
{
    return MPI_Type_create_subarray(1, &size, &subsize, &start, order, MPI_INT, &type);
}

static int darray(int size, int rank, int distribution, int argument, int processes)
{
    return MPI_Type_create_darray(size, rank, 1, (int[]){10}, &distribution, &argument, &processes,
                                  MPI_ORDER_C, MPI_INT, &type);
}

static void constructors(void)
{
    CHECK_ERROR(MPI_Type_contiguous(-1, MPI_INT, &type), MPI_ERR_COUNT);
    CHECK_ERROR(MPI_Type_contiguous(1, MPI_DATATYPE_NULL, &type), MPI_ERR_TYPE);
    CHECK_ERROR(MPI_Type_indexed(1, (int[]){-1}, (int[]){0}, MPI_INT, &type), MPI_ERR_COUNT);
    CHECK_ERROR(subarray(0, 0, 0, MPI_ORDER_C), MPI_ERR_ARG);
    CHECK_ERROR(subarray(4, 5, 0, MPI_ORDER_C), MPI_ERR_ARG);
    CHECK_ERROR(subarray(4, 2, 3, MPI_ORDER_C), MPI_ERR_ARG);
    CHECK_ERROR(subarray(4, 2, 2, -1), MPI_ERR_ARG);
    CHECK_ERROR(darray(2, 2, MPI_DISTRIBUTE_BLOCK, 5, 2), MPI_ERR_ARG);
    CHECK_ERROR(darray(2, 0, MPI_DISTRIBUTE_BLOCK, 4, 2), MPI_ERR_ARG);
    CHECK_ERROR(darray(2, 0, MPI_DISTRIBUTE_CYCLIC, 0, 2), MPI_ERR_ARG);
    CHECK_ERROR(darray(2, 0, MPI_DISTRIBUTE_CYCLIC, 1, 3), MPI_ERR_ARG);
    CHECK_ERROR(darray(2, 0, -1, 1, 2), MPI_ERR_ARG);
}

static void packing(void)
{
    int data[2] = {1, 2}, position = 1;
    char packed[8];
    CHECK_ERROR(MPI_Pack(data, 2, MPI_INT, packed, 8, &position, MPI_COMM_SELF), MPI_ERR_TRUNCATE);
    CHECK_ERROR(MPI_Unpack(packed, 8, &position, data, 2, MPI_INT, MPI_COMM_SELF), MPI_ERR_TRUNCATE);
    CHECK_ERROR(MPI_Pack(data, 1, MPI_INT, NULL, 8, &position, MPI_COMM_SELF), MPI_ERR_ARG);
    CHECK_EQUAL(position, 1);
    position = -1;
    CHECK_ERROR(MPI_Pack(data, 1, MPI_INT, packed, 8, &position, MPI_COMM_SELF), MPI_ERR_ARG);
    MPI_Aint size;
    CHECK_ERROR(MPI_Pack_external_size("native", 1, MPI_INT, &size), MPI_ERR_UNSUPPORTED_DATAREP);

    position = 0;
    MPI_Type_contiguous(2, MPI_INT, &type);
    CHECK_ERROR(MPI_Pack(data, 1, type, packed, 8, &position, MPI_COMM_SELF), MPI_ERR_TYPE);
    MPI_Datatype stale = type;
    MPI_Type_free(&type);
    CHECK_ERROR(MPI_Type_commit(&stale), MPI_ERR_TYPE);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    overflows();
    constructors();
    packing();
    MPI_Finalize();
}
