/* ranks: 1 2 */
/* fabric: none */
#include "check.h"

static const char *value_of(MPI_Info info, const char *key)
{
    static char value[MPI_MAX_INFO_VAL + 1];
    int capacity = sizeof value, found;
    MPI_Info_get_string(info, key, &capacity, value, &found);
    return found ? value : "(missing)";
}

static void set_replace_delete_and_copy(void)
{
    MPI_Info info, copy;
    MPI_Info_create(&info);
    MPI_Info_set(info, "first", "1");
    MPI_Info_set(info, "second", "2");
    MPI_Info_set(info, "third", "");
    MPI_Info_set(info, "first", "replaced");
    MPI_Info_dup(info, &copy);
    MPI_Info_delete(info, "second");

    int count;
    char key[MPI_MAX_INFO_KEY];
    MPI_Info_get_nkeys(info, &count);
    CHECK_EQUAL(count, 2);
    MPI_Info_get_nthkey(info, 0, key);
    CHECK_STRING(key, "first");
    MPI_Info_get_nthkey(info, 1, key);
    CHECK_STRING(key, "third");
    CHECK_STRING(value_of(info, "second"), "(missing)");
    MPI_Info_free(&info);
    CHECK(info == MPI_INFO_NULL);
    CHECK_STRING(value_of(copy, "first"), "replaced");
    CHECK_STRING(value_of(copy, "second"), "2");
    CHECK_STRING(value_of(copy, "third"), "");
    MPI_Info_free(&copy);
}

static void short_buffers_and_bad_keys(void)
{
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "key", "abcdef");
    char text[2 * MPI_MAX_INFO_VAL] = "";
    int length = 0, found;
    MPI_Info_get_string(info, "key", &length, NULL, &found);
    CHECK(found && length == 7);
    length = 3;
    MPI_Info_get_string(info, "key", &length, text, &found);
    CHECK_STRING(text, "ab");
    MPI_Info_get(info, "key", 3, text, &found);
    CHECK_STRING(text, "abc");
    MPI_Info_get_valuelen(info, "key", &length, &found);
    CHECK_EQUAL(length, 6);

    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    memset(text, 'x', sizeof text - 1);
    CHECK_ERROR(MPI_Info_set(info, text, "value"), MPI_ERR_INFO_KEY);
    CHECK_ERROR(MPI_Info_set(info, "", "value"), MPI_ERR_INFO_KEY);
    CHECK_ERROR(MPI_Info_set(info, "key", text), MPI_ERR_INFO_VALUE);
    CHECK_ERROR(MPI_Info_delete(info, "other"), MPI_ERR_INFO_NOKEY);
    CHECK_ERROR(MPI_Info_get_nthkey(info, 1, text), MPI_ERR_ARG);
    CHECK_ERROR(MPI_Info_free(&(MPI_Info){MPI_INFO_ENV}), MPI_ERR_INFO);
    MPI_Info_free(&info);
}

int main(int argc, char **argv)
{
    set_replace_delete_and_copy();
    MPI_Info made;
    MPI_Info_create_env(3, (char *[]){"solver", "-x", "1"}, &made);
    CHECK_STRING(value_of(made, "command"), "solver");
    CHECK_STRING(value_of(made, "argv"), "-x 1");
    MPI_Info_free(&made);

    MPI_Init(&argc, &argv);
    int size;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    CHECK_STRING(value_of(MPI_INFO_ENV, "command"), argv[0]);
    CHECK_STRING(value_of(MPI_INFO_ENV, "thread_level"), "MPI_THREAD_SINGLE");
    CHECK_EQUAL(strtol(value_of(MPI_INFO_ENV, "maxprocs"), NULL, 10), size);
    short_buffers_and_bad_keys();
    MPI_Finalize();
    set_replace_delete_and_copy();
}
