/* ranks: 1 */
/* external32 has the bytes that the standard lays down, also for types whose size in memory differs. */
#include "check.h"

#include <wchar.h>

static void check_bytes(const void *value, MPI_Datatype type, int size, const char *expected)
{
    char external[32], back[32] = {0};
    MPI_Aint small_size;
    MPI_Count large_size, position = 0;
    MPI_Pack_external_size("external32", 1, type, &small_size);
    MPI_Pack_external_size_c("external32", 3, type, &large_size);
    CHECK_EQUAL(small_size, size);
    CHECK_EQUAL(large_size, 3 * size);

    MPI_Pack_external_c("external32", value, 1, type, external, size, &position);
    CHECK_EQUAL(position, size);
    for (int i = 0; i < size; i++)
        CHECK_EQUAL(external[i], expected[i]);

    int native_size;
    position = 0;
    MPI_Type_size(type, &native_size);
    MPI_Unpack_external_c("external32", external, size, &position, back, 1, type);
    if (type == MPI_LONG_DOUBLE) {
        long double number;
        memcpy(&number, back, sizeof number);
        CHECK(number == *(const long double *)value);
    } else {
        CHECK(memcmp(back, value, (size_t)native_size) == 0);
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    check_bytes(&(int){0x01020304}, MPI_INT, 4, "\1\2\3\4");
    check_bytes(&(long){-2}, MPI_LONG, 4, "\xff\xff\xff\xfe");
    check_bytes(&(unsigned long){0xfffffffeU}, MPI_UNSIGNED_LONG, 4, "\xff\xff\xff\xfe");
    check_bytes(&(wchar_t){0xfb01}, MPI_WCHAR, 2, "\xfb\x01");
    check_bytes(&(double){-1.5}, MPI_DOUBLE, 8, "\xbf\xf8\0\0\0\0\0\0");
    check_bytes((float[]){1, -2}, MPI_C_FLOAT_COMPLEX, 8, "\x3f\x80\0\0\xc0\0\0\0");
    check_bytes(&(long double){-1.5L - 0x1p-60L}, MPI_LONG_DOUBLE, 16,
                "\xbf\xff\x80\0\0\0\0\0\0\x10\0\0\0\0\0\0");
    struct {
        long value;
        int index;
    } pair = {-1, 7};
    check_bytes(&pair, MPI_LONG_INT, 8, "\xff\xff\xff\xff\0\0\0\7");

    int truth;
    MPI_Aint position = 0;
    MPI_Unpack_external("external32", "\0\4\0\0", 4, &position, &truth, 1, MPI_LOGICAL);
    CHECK_EQUAL(truth, 1);
    MPI_Finalize();
}
