/* ranks: 1 2 3 */
#include "family.h"

static int appnum(void)
{
    int *value, found;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, &value, &found);
    CHECK(found);
    return *value;
}

static void be_child(MPI_Comm parent, int argc, char **argv)
{
    char text[MPI_MAX_OBJECT_NAME];
    int length, rank = rank_in(MPI_COMM_WORLD), parent_count = atoi(getenv("PARENTS"));

    CHECK(parents() == parent);
    MPI_Comm_get_name(parent, text, &length);
    CHECK_STRING(text, "MPI_COMM_PARENT");
    CHECK_EQUAL(size_of(MPI_COMM_WORLD), 3);
    CHECK_EQUAL(appnum(), rank < 2 ? 0 : 2);
    CHECK_EQUAL(argc, rank < 2 ? 4 : 1);
    if (rank < 2) {
        CHECK_STRING(argv[1], "two words");
        CHECK_STRING(argv[2], "");
        CHECK_STRING(argv[3], ":");
    } else {
        CHECK_STRING(getcwd(text, sizeof text), "/");
    }

    check_traffic(parent, parent_count, 1);
    check_traffic(parent, parent_count, 200000);
    MPI_Comm merged = check_merged(parent, true, parent_count + 3);
    MPI_Comm_disconnect(&merged);
    MPI_Comm_disconnect(&parent);
    CHECK(parent == MPI_COMM_NULL);
    CHECK(parents() == MPI_COMM_NULL);
}

static void be_parent(void)
{
    char count[16], *self = program_invocation_name;
    int size = size_of(MPI_COMM_WORLD), codes[4] = {-1, -1, -1, -1};
    MPI_Info elsewhere;
    MPI_Comm children;

    snprintf(count, sizeof count, "%d", size);
    setenv("PARENTS", count, 1);
    MPI_Info_create(&elsewhere);
    MPI_Info_set(elsewhere, "wdir", "/");
    MPI_Info_set(elsewhere, "host", "localhost");
    if (rank_in(MPI_COMM_WORLD) == 0)
        MPI_Comm_spawn_multiple(3, (char *[]){self, self, self},
                                (char **[]){(char *[]){"two words", "", ":", NULL}, NULL, (char *[]){NULL}},
                                (int[]){2, 0, 1}, (MPI_Info[]){MPI_INFO_NULL, MPI_INFO_NULL, elsewhere}, 0,
                                MPI_COMM_WORLD, &children, codes);
    else
        MPI_Comm_spawn_multiple(-1, NULL, NULL, NULL, NULL, 0, MPI_COMM_WORLD, &children, codes);
    MPI_Info_free(&elsewhere);
    for (int i = 0; i < 4; i++)
        CHECK_EQUAL(codes[i], i < 3 ? MPI_SUCCESS : -1);

    check_traffic(children, 3, 1);
    check_traffic(children, 3, 200000);
    MPI_Comm merged = check_merged(children, false, size + 3);
    MPI_Comm_disconnect(&merged);
    MPI_Comm_disconnect(&children);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    if (parents() == MPI_COMM_NULL)
        be_parent();
    else
        be_child(parents(), argc, argv);
    MPI_Finalize();
    return 0;
}
