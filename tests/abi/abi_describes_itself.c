/* ranks: 1 */
#include "check.h"

static void check_key(MPI_Info info, const char *key, const char *expected)
{
    char value[32];
    int length = sizeof value, found;

    MPI_Info_get_string(info, key, &length, value, &found);
    CHECK(found);
    CHECK_STRING(value, expected);
}

static void version_and_sizes(void)
{
    int major, minor;
    MPI_Info info;

    MPI_Abi_get_version(&major, &minor);
    CHECK_EQUAL(major, 1);
    CHECK_EQUAL(minor, 0);
    MPI_Abi_get_info(&info);
    check_key(info, "mpi_aint_size", sizeof(void *) == 8 ? "8" : "4");
    check_key(info, "mpi_count_size", "8");
    check_key(info, "mpi_offset_size", "8");
    MPI_Info_free(&info);
}

static void fortran_info_is_set_once(void)
{
    MPI_Info info;

    MPI_Abi_get_fortran_info(&info);
    CHECK_EQUAL(info, MPI_INFO_NULL);

    MPI_Info_create(&info);
    MPI_Info_set(info, "mpi_integer_size", "8");
    CHECK_ERROR(MPI_Abi_set_fortran_info(info), MPI_ERR_ABI);
    MPI_Info_set(info, "mpi_integer_size", "4");
    CHECK_EQUAL(MPI_Abi_set_fortran_info(info), MPI_SUCCESS);
    CHECK_ERROR(MPI_Abi_set_fortran_info(info), MPI_ERR_ABI);
    MPI_Info_free(&info);

    MPI_Abi_get_fortran_info(&info);
    check_key(info, "mpi_integer_size", "4");
    MPI_Info_free(&info);
}

static void fortran_booleans_are_set_once(void)
{
    int32_t yes = -1, no = 0, read_yes = 5, read_no = 5;
    int is_set;

    MPI_Abi_get_fortran_booleans(4, &read_yes, &read_no, &is_set);
    CHECK(!is_set);
    CHECK_ERROR(MPI_Abi_set_fortran_booleans(99, &yes, &no), MPI_ERR_ARG);
    CHECK_EQUAL(MPI_Abi_set_fortran_booleans(4, &yes, &no), MPI_SUCCESS);
    CHECK_ERROR(MPI_Abi_set_fortran_booleans(4, &no, &yes), MPI_ERR_ABI);

    MPI_Abi_get_fortran_booleans(4, &read_yes, &read_no, &is_set);
    CHECK(is_set);
    CHECK_EQUAL(read_yes, -1);
    CHECK_EQUAL(read_no, 0);
    CHECK_ERROR(MPI_Abi_get_fortran_booleans(2, &read_yes, &read_no, &is_set), MPI_ERR_ARG);
}

int main(void)
{
    version_and_sizes();
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    fortran_info_is_set_once();
    fortran_booleans_are_set_once();
    MPI_Finalize();
    version_and_sizes();
}
