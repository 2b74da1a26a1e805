/* ranks: 1 2 */
#include "machines.h"

/* Values are letters; each deletion appends its letter here. */
static char deleted[32];
static int failure = MPI_SUCCESS;

static int note_deletion(void *value)
{
    if (failure == MPI_SUCCESS)
        deleted[strlen(deleted)] = *(char *)value;
    return failure;
}

static void check_deleted(const char *expected)
{
    CHECK_STRING(deleted, expected);
    memset(deleted, 0, sizeof deleted);
}

static int delete_comm(MPI_Comm comm, int keyval, void *value, void *state)
{
    (void)state;
    void *stored;
    int found, finalized;
    MPI_Comm_get_attr(comm, keyval, &stored, &found);
    MPI_Finalized(&finalized);
    CHECK(found && stored == value && !finalized);
    return note_deletion(value);
}

static int delete_type(MPI_Datatype type, int keyval, void *value, void *state)
{
    (void)keyval, (void)state;
    int size;
    MPI_Type_size(type, &size);
    CHECK_EQUAL(size, sizeof(int));
    return note_deletion(value);
}

static int copy_next_letter(MPI_Comm comm, int keyval, void *state, void *value, void *copy, int *wanted)
{
    (void)comm, (void)keyval;
    *(char **)copy = (char *)value + 1;
    *wanted = 1;
    return *(int *)state;
}

static void communicators(void)
{
    int dropped, shared, advanced, copy_result = MPI_SUCCESS, found;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, delete_comm, &dropped, NULL);
    MPI_Keyval_create(MPI_DUP_FN, delete_comm, &shared, NULL);
    MPI_Comm_create_keyval(copy_next_letter, delete_comm, &advanced, &copy_result);

    MPI_Comm comm, copy;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_attr(comm, dropped, "x");
    MPI_Comm_set_attr(comm, dropped, "a");
    check_deleted("x");
    MPI_Attr_put(comm, shared, "b");
    MPI_Comm_set_attr(comm, advanced, "cd");
    MPI_Comm_dup(comm, &copy);
    char *value;
    MPI_Attr_get(copy, dropped, &value, &found);
    CHECK(!found);
    MPI_Comm_free(&copy);
    check_deleted("db");

    copy_result = MPI_ERR_IO;
    CHECK_ERROR(MPI_Comm_dup(comm, &copy), MPI_ERR_IO);
    CHECK(copy == MPI_COMM_NULL);
    check_deleted("b");

    failure = MPI_ERR_OTHER;
    CHECK_ERROR(MPI_Comm_delete_attr(comm, shared), MPI_ERR_OTHER);
    CHECK_ERROR(MPI_Comm_free(&comm), MPI_ERR_OTHER);
    failure = MPI_SUCCESS;
    MPI_Attr_delete(comm, shared);
    check_deleted("b");

    int stale = shared;
    MPI_Keyval_free(&shared);
    CHECK_EQUAL(shared, MPI_KEYVAL_INVALID);
    CHECK_ERROR(MPI_Comm_set_attr(comm, stale, NULL), MPI_ERR_KEYVAL);
    MPI_Comm_free_keyval(&dropped);
    MPI_Comm_free_keyval(&advanced);
    MPI_Comm_free(&comm);
    check_deleted("ca");
}

static void datatypes(void)
{
    int keyval, found;
    char *value;
    MPI_Datatype type;
    MPI_Type_create_keyval(MPI_TYPE_DUP_FN, delete_type, &keyval, NULL);
    MPI_Type_set_attr(MPI_INT, keyval, "t");
    MPI_Type_dup(MPI_INT, &type);
    MPI_Type_delete_attr(MPI_INT, keyval);
    MPI_Type_get_attr(type, keyval, &value, &found);
    CHECK(found && *value == 't');
    CHECK_ERROR(MPI_Comm_set_attr(MPI_COMM_WORLD, keyval, NULL), MPI_ERR_KEYVAL);
    MPI_Type_free_keyval(&keyval);
    MPI_Type_free(&type);
    check_deleted("tt");
}

static int predefined(int keyval)
{
    int *value, found;
    MPI_Comm_get_attr(MPI_COMM_WORLD, keyval, &value, &found);
    CHECK(found);
    CHECK_ERROR(MPI_Comm_set_attr(MPI_COMM_WORLD, keyval, NULL), MPI_ERR_KEYVAL);
    CHECK_ERROR(MPI_Comm_delete_attr(MPI_COMM_WORLD, keyval), MPI_ERR_KEYVAL);
    return *value;
}

int main(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    communicators();
    datatypes();
    CHECK_EQUAL(predefined(MPI_TAG_UB), INT32_MAX);
    CHECK_EQUAL(predefined(MPI_IO), MPI_ANY_SOURCE);
    CHECK_EQUAL(predefined(MPI_HOST), MPI_PROC_NULL);
    CHECK_EQUAL(predefined(MPI_WTIME_IS_GLOBAL), !world_spans_machines());
    CHECK_EQUAL(predefined(MPI_APPNUM), 0);
    CHECK(predefined(MPI_UNIVERSE_SIZE) >= 1);

    for (const char *letter = "123"; *letter; letter++) {
        int keyval;
        MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, delete_comm, &keyval, NULL);
        MPI_Comm_set_attr(MPI_COMM_SELF, keyval, (void *)letter);
        MPI_Comm_free_keyval(&keyval);
    }
    MPI_Finalize();
    check_deleted("321");
}
