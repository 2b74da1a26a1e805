/* ranks: 3 */
/* labels: threads */
#include <pthread.h>

#include "members.h"

enum { THREADS = 4, ROUNDS = 25 };

static MPI_Comm parents[THREADS];
static MPI_Group world;
static int keyval;

static void *create(void *argument)
{
    MPI_Comm *parent = argument, comm;
    int thread = (int)(parent - parents), size = size_of(*parent), found;
    char tag[] = {(char)('a' + thread), '\0'};
    MPI_Comm_set_attr(*parent, keyval, parent);
    for (int round = 0; round < ROUNDS; round++) {
        void *value;
        MPI_Comm_dup(*parent, &comm);
        MPI_Comm_get_attr(comm, keyval, &value, &found);
        CHECK(found && value == parent);
        check_and_free(comm, size, 0, 1);
        MPI_Comm_split(*parent, 0, -rank_in(*parent), &comm);
        check_and_free(comm, size, size - 1, -1);
        MPI_Comm_create_group(MPI_COMM_WORLD, world, thread, &comm);
        check_and_free(comm, size, 0, 1);
        MPI_Comm_create_from_group(world, tag, MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
        check_and_free(comm, size, 0, 1);
    }
    MPI_Is_thread_main(&found);
    CHECK(!found);
    return NULL;
}

int main(void)
{
    int level;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
    CHECK_EQUAL(level, MPI_THREAD_MULTIPLE);
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, &keyval, NULL);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        MPI_Comm_dup(MPI_COMM_WORLD, &parents[i]);
        pthread_create(&threads[i], NULL, create, &parents[i]);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        MPI_Comm_free(&parents[i]);
    }
    MPI_Comm_free_keyval(&keyval);
    MPI_Group_free(&world);
    MPI_Finalize();
}
