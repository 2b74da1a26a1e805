/* ranks: 2 */
/* labels: threads */
/* fabric: none */
/* One thread changes names, hints and attributes, while another reads them and finds them whole. */
#include <pthread.h>

#include "check.h"

enum { ROUNDS = 200 };

static const char *const names[] = {"short", "a name that is a good deal longer"};
static MPI_Comm comm;
static MPI_Datatype type;
static MPI_Info info;
static MPI_File file;
static int keyval;

static void check_name(const char *name)
{
    CHECK_STRING(name, names[name[0] == 'a']);
}

static void name_comm(int round)
{
    MPI_Comm_set_name(comm, names[round % 2]);
}

static void read_comm_name(void)
{
    char name[MPI_MAX_OBJECT_NAME];
    MPI_Comm_get_name(comm, name, &(int){0});
    check_name(name);
}

static void name_type(int round)
{
    MPI_Type_set_name(type, names[round % 2]);
}

static void read_type_name(void)
{
    char name[MPI_MAX_OBJECT_NAME];
    MPI_Type_get_name(type, name, &(int){0});
    check_name(name);
}

static void replace_key(int round)
{
    MPI_Info_set(info, names[round % 2], "");
    if (round > 0)
        MPI_Info_delete(info, names[1 - round % 2]);
}

static void read_key(void)
{
    char key[MPI_MAX_INFO_KEY];
    MPI_Info_get_nthkey(info, 0, key);
    check_name(key);
}

static void set_hint(int round)
{
    MPI_Info_set(info, "mpi_assert_no_any_tag", round % 2 ? "true" : "false");
    MPI_Comm_set_info(comm, info);
}

static void read_hint(void)
{
    MPI_Info hints;
    int found;
    MPI_Comm_get_info(comm, &hints);
    MPI_Info_get_valuelen(hints, "mpi_assert_no_any_tag", &(int){0}, &found);
    CHECK(found);
    MPI_Info_free(&hints);
}

static void set_attribute(int round)
{
    MPI_Type_set_attr(type, keyval, (void *)names[round % 2]);
}

static void copy_attribute(void)
{
    MPI_Datatype copy;
    char *name;
    int found;
    MPI_Type_dup(type, &copy);
    MPI_Type_get_attr(copy, keyval, &name, &found);
    if (found)
        check_name(name);
    MPI_Type_free(&copy);
}

static void set_atomicity(int round)
{
    MPI_File_set_atomicity(file, round % 2);
}

static void read_atomicity(void)
{
    int atomic = -1;
    MPI_File_get_atomicity(file, &atomic);
    CHECK(atomic == 0 || atomic == 1);
}

/* Both threads are given the same handle. */
static void read_group(void)
{
    MPI_Group group;
    int size;
    MPI_Comm_group(comm, &group);
    MPI_Group_size(group, &size);
    CHECK_EQUAL(size, 2);
    MPI_Group_free(&group);
}

static void share_group(int round)
{
    (void)round;
    read_group();
}

typedef struct {
    void (*change)(int round);
    void (*read)(void);
} pair;

static void *keep_reading(void *both)
{
    for (int round = 0; round < ROUNDS; round++)
        ((pair *)both)->read();
    return NULL;
}

int main(void)
{
    pair pairs[] = {{name_comm, read_comm_name},     {name_type, read_type_name},
                    {replace_key, read_key},         {set_hint, read_hint},
                    {set_attribute, copy_attribute}, {set_atomicity, read_atomicity},
                    {share_group, read_group}};
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &(int){0});
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Type_contiguous(2, MPI_INT, &type);
    MPI_Type_create_keyval(MPI_TYPE_DUP_FN, MPI_TYPE_NULL_DELETE_FN, &keyval, NULL);
    MPI_Info_create(&info);
    CHECK_EQUAL(MPI_File_open(MPI_COMM_SELF, "/dev/null", MPI_MODE_RDONLY, info, &file), MPI_SUCCESS);

    for (pair *both = pairs; both < pairs + sizeof pairs / sizeof *pairs; both++) {
        pthread_t reader;
        both->change(0);
        pthread_create(&reader, NULL, keep_reading, both);
        for (int round = 1; round < ROUNDS; round++)
            both->change(round);
        pthread_join(reader, NULL);
    }

    MPI_File_close(&file);
    MPI_Info_free(&info);
    MPI_Type_free(&type);
    MPI_Type_free_keyval(&keyval);
    MPI_Comm_free(&comm);
    MPI_Finalize();
}
