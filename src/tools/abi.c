#include "tools/abi.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "datatype/type.h"

enum { LARGEST_LOGICAL = 16 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static dn_info *fortran_info;
static struct {
    int size; /* 0 until they are set */
    char true_value[LARGEST_LOGICAL], false_value[LARGEST_LOGICAL];
} booleans;

dn_info *dn_abi_info(void)
{
    dn_info *info = dn_info_new();

    dn_info_put_number(info, "mpi_aint_size", sizeof(MPI_Aint));
    dn_info_put_number(info, "mpi_count_size", sizeof(MPI_Count));
    dn_info_put_number(info, "mpi_offset_size", sizeof(MPI_Offset));
    return info;
}

static int check_size(const dn_info *info, const char *key, MPI_Datatype type)
{
    const char *value = dn_info_find(info, key);
    long long size = dn_type_predefined(type)->size;

    if (value && strtoll(value, NULL, 10) != size)
        return dn_error(MPI_ERR_ABI, "%s is %s, but only %lld is supported", key, value, size);
    return MPI_SUCCESS;
}

int dn_abi_set_fortran_info(const dn_info *info)
{
    dn_try(check_size(info, "mpi_logical_size", MPI_LOGICAL));
    dn_try(check_size(info, "mpi_integer_size", MPI_INTEGER));
    dn_try(check_size(info, "mpi_real_size", MPI_REAL));
    dn_try(check_size(info, "mpi_double_precision_size", MPI_DOUBLE_PRECISION));

    pthread_mutex_lock(&lock);
    bool is_first = !fortran_info;
    if (is_first)
        fortran_info = dn_info_copy(info);
    pthread_mutex_unlock(&lock);
    return is_first ? MPI_SUCCESS : dn_error(MPI_ERR_ABI, "the Fortran compiler has been described before");
}

dn_info *dn_abi_fortran_info(void)
{
    pthread_mutex_lock(&lock);
    dn_info *info = fortran_info ? dn_info_copy(fortran_info) : NULL;
    pthread_mutex_unlock(&lock);
    return info;
}

int dn_abi_set_fortran_booleans(int size, const void *true_value, const void *false_value)
{
    if (size < 1 || size > LARGEST_LOGICAL)
        return dn_error(MPI_ERR_ARG, "logical_size is %d, but must be 1 to %d", size, LARGEST_LOGICAL);

    pthread_mutex_lock(&lock);
    bool is_first = booleans.size == 0;
    if (is_first) {
        booleans.size = size;
        memcpy(booleans.true_value, true_value, (size_t)size);
        memcpy(booleans.false_value, false_value, (size_t)size);
    }
    pthread_mutex_unlock(&lock);
    return is_first ? MPI_SUCCESS : dn_error(MPI_ERR_ABI, "the Fortran booleans have been set before");
}

int dn_abi_fortran_booleans(int size, void *true_value, void *false_value, int *is_set)
{
    pthread_mutex_lock(&lock);
    int known_size = booleans.size;
    pthread_mutex_unlock(&lock);

    *is_set = known_size != 0;
    if (!*is_set)
        return MPI_SUCCESS;
    if (size != known_size)
        return dn_error(MPI_ERR_ARG, "logical_size is %d, but the booleans were set with %d", size,
                        known_size);
    memcpy(true_value, booleans.true_value, (size_t)size);
    memcpy(false_value, booleans.false_value, (size_t)size);
    return MPI_SUCCESS;
}
