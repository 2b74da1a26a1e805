/* ranks: 1 */
/* Named types, Fortran kinds and pairs have the sizes that C and gfortran give them, and cannot be freed. */
#include "check.h"

#include <stddef.h>

static void check_shape(MPI_Datatype type, int expected_size, int expected_extent)
{
    int size;
    MPI_Aint lower, extent;
    MPI_Type_size(type, &size);
    MPI_Type_get_extent(type, &lower, &extent);
    CHECK_EQUAL(size, expected_size);
    CHECK_EQUAL(lower, 0);
    CHECK_EQUAL(extent, expected_extent);
    CHECK_ERROR(MPI_Type_free(&type), MPI_ERR_TYPE);
}

static void check_name(MPI_Datatype type, const char *expected)
{
    char name[MPI_MAX_OBJECT_NAME];
    int length;
    MPI_Type_get_name(type, name, &length);
    CHECK_STRING(name, expected);
    CHECK_EQUAL(length, strlen(expected));
}

#define SCALAR(type, size) (check_shape(type, size, size), check_name(type, #type))
#define PAIR(type, V, I)                                     \
    check_shape(type, sizeof(V) + sizeof(I), sizeof(struct { \
                    V value;                                 \
                    I index;                                 \
                }))

static void named_types(void)
{
    SCALAR(MPI_CHAR, 1), SCALAR(MPI_BYTE, 1), SCALAR(MPI_PACKED, 1), SCALAR(MPI_WCHAR, sizeof(wchar_t));
    SCALAR(MPI_SHORT, sizeof(short)), SCALAR(MPI_INT, sizeof(int)), SCALAR(MPI_LONG, sizeof(long));
    SCALAR(MPI_AINT, sizeof(MPI_Aint)), SCALAR(MPI_COUNT, sizeof(MPI_Count)),
        SCALAR(MPI_OFFSET, sizeof(MPI_Offset));
    SCALAR(MPI_LONG_DOUBLE, sizeof(long double)), SCALAR(MPI_C_BOOL, sizeof(bool)), SCALAR(MPI_CXX_BOOL, 1);
    SCALAR(MPI_C_LONG_DOUBLE_COMPLEX, sizeof(long double _Complex)), SCALAR(MPI_CXX_FLOAT_COMPLEX, 8);
    SCALAR(MPI_C_COMPLEX, 8), SCALAR(MPI_LONG_LONG_INT, 8);
    SCALAR(MPI_INTEGER, 4), SCALAR(MPI_LOGICAL, 4), SCALAR(MPI_REAL, 4), SCALAR(MPI_DOUBLE_PRECISION, 8);
    SCALAR(MPI_COMPLEX, 8), SCALAR(MPI_DOUBLE_COMPLEX, 16), SCALAR(MPI_CHARACTER, 1), SCALAR(MPI_REAL2, 2);
    SCALAR(MPI_LOGICAL16, 16), SCALAR(MPI_REAL16, 16), SCALAR(MPI_COMPLEX4, 4), SCALAR(MPI_COMPLEX32, 32);
    PAIR(MPI_SHORT_INT, short, int), PAIR(MPI_LONG_INT, long, int), PAIR(MPI_FLOAT_INT, float, int);
    PAIR(MPI_DOUBLE_INT, double, int), PAIR(MPI_LONG_DOUBLE_INT, long double, int), PAIR(MPI_2INT, int, int);
    PAIR(MPI_2REAL, float, float), PAIR(MPI_2DOUBLE_PRECISION, double, double), PAIR(MPI_2INTEGER, int, int);
}

static void fortran_kinds(void)
{
    MPI_Datatype type, again;
    static const int integers[][2] = {{2, 1}, {3, 2}, {9, 4}, {10, 8}, {38, 16}};
    for (int i = 0; i < 5; i++) {
        MPI_Type_create_f90_integer(integers[i][0], &type);
        check_shape(type, integers[i][1], integers[i][1]);
        MPI_Type_match_size(MPI_TYPECLASS_INTEGER, integers[i][1], &type);
        check_shape(type, integers[i][1], integers[i][1]);
    }
    static const int reals[][3] = {{6, MPI_UNDEFINED, 4}, {MPI_UNDEFINED, 38, 8}, {15, 307, 8}, {33, 1, 16}};
    for (int i = 0; i < 4; i++) {
        MPI_Type_create_f90_complex(reals[i][0], reals[i][1], &type);
        check_shape(type, 2 * reals[i][2], 2 * reals[i][2]);
        MPI_Type_create_f90_real(reals[i][0], reals[i][1], &type);
        check_shape(type, reals[i][2], reals[i][2]);
        MPI_Type_create_f90_real(reals[i][0], reals[i][1], &again);
        CHECK_EQUAL(again, type);

        int arguments[2];
        MPI_Type_get_contents(type, 2, 0, 0, arguments, NULL, NULL);
        CHECK_EQUAL(arguments[0], reals[i][0]);
        CHECK_EQUAL(arguments[1], reals[i][1]);
    }
    MPI_Type_match_size(MPI_TYPECLASS_COMPLEX, 16, &type);
    CHECK_EQUAL(type, MPI_COMPLEX16);
    MPI_Type_match_size(MPI_TYPECLASS_REAL, 2, &type);
    CHECK_EQUAL(type, MPI_REAL2);
    CHECK_ERROR(MPI_Type_create_f90_integer(39, &type), MPI_ERR_ARG);
    CHECK_ERROR(MPI_Type_create_f90_real(34, 1, &type), MPI_ERR_ARG);
    CHECK_ERROR(MPI_Type_create_f90_real(MPI_UNDEFINED, MPI_UNDEFINED, &type), MPI_ERR_ARG);
    CHECK_ERROR(MPI_Type_match_size(MPI_TYPECLASS_REAL, 3, &type), MPI_ERR_ARG);
}

static void pairs(void)
{
    MPI_Datatype type, parts[2];
    MPI_Type_get_value_index(MPI_DOUBLE, MPI_INT, &type);
    CHECK_EQUAL(type, MPI_DOUBLE_INT);
    MPI_Type_get_value_index(MPI_DOUBLE, MPI_FLOAT, &type);
    CHECK_EQUAL(type, MPI_DATATYPE_NULL);

    MPI_Type_get_value_index(MPI_FLOAT, MPI_UINT64_T, &type);
    PAIR(type, float, uint64_t);
    MPI_Type_get_contents(type, 0, 0, 2, NULL, NULL, parts);
    CHECK_EQUAL(parts[0], MPI_FLOAT);
    CHECK_EQUAL(parts[1], MPI_UINT64_T);
}

static void names(void)
{
    MPI_Datatype type;
    char long_name[2 * MPI_MAX_OBJECT_NAME] = "";
    MPI_Type_dup(MPI_INT, &type);
    check_name(type, "");
    MPI_Type_set_name(type, " halo  ");
    check_name(type, " halo");
    memset(long_name, 'x', sizeof long_name - 1);
    MPI_Type_set_name(type, long_name);
    long_name[MPI_MAX_OBJECT_NAME - 1] = '\0';
    check_name(type, long_name);
    MPI_Type_free(&type);
    check_name(type, "MPI_DATATYPE_NULL");
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    named_types();
    fortran_kinds();
    pairs();
    names();
    MPI_Finalize();
}
