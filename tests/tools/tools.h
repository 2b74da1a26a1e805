/* What the tests of MPI_T share. */
#pragma once

#include "check.h"

#define OK(call) CHECK_EQUAL(call, MPI_SUCCESS)

enum { UNEXPECTED_TAG = 7 };

/* A message to this rank arrives, and is received only afterwards. */
static inline void receive_unexpected_message(void)
{
    int sent = 1, received;
    MPI_Request request;

    MPI_Isend(&sent, 1, MPI_INT, 0, UNEXPECTED_TAG, MPI_COMM_SELF, &request);
    MPI_Probe(0, UNEXPECTED_TAG, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    MPI_Recv(&received, 1, MPI_INT, 0, UNEXPECTED_TAG, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}
