/* The frame of a program whose first argument names the case to run. */
#pragma once

#include <pthread.h>

#include "check.h"

#define WORLD MPI_COMM_WORLD
#define CASE(function, level)                   \
    {                                           \
#function, function, MPI_THREAD_##level \
    }

typedef struct {
    const char *name; /* NULL after the last */
    void (*run)(void);
    int thread_level;
} test_case;

static int rank, size, data[1 << 18];
static char **words;

static inline void receive(int source, int tag, MPI_Comm comm)
{
    CHECK(MPI_Recv(data, 1, MPI_INT, source, tag, comm, MPI_STATUS_IGNORE) == MPI_SUCCESS); /* at: receive */
}

static inline pthread_t start_thread(void *(*body)(void *))
{
    pthread_t thread;
    CHECK_EQUAL(pthread_create(&thread, NULL, body, NULL), 0);
    return thread;
}

/* Without a second argument it prints a port and accepts there; with one, it connects to that. */
static inline MPI_Comm meet_other_job(void)
{
    char port[MPI_MAX_PORT_NAME];
    MPI_Comm others;
    if (words[2]) {
        MPI_Comm_connect(words[2], MPI_INFO_NULL, 0, WORLD, &others);
        return others;
    }
    if (rank == 0) {
        MPI_Open_port(MPI_INFO_NULL, port);
        puts(port);
        fflush(stdout);
    }
    MPI_Comm_accept(port, MPI_INFO_NULL, 0, WORLD, &others);
    return others;
}

static inline int run_case(const test_case *each, char **arguments)
{
    words = arguments;
    while (each->name && strcmp(each->name, words[1]) != 0)
        each++;
    CHECK(each->name);
    MPI_Init_thread(NULL, NULL, each->thread_level, &(int){0});
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    each->run();
    MPI_Finalize();
    return 0;
}
