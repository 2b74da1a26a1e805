/* ranks: 1 2 */
#include "pattern.h"

/* The receiver's items are three bytes, so that some of the sender's partitions end inside one. */
static void transfer(int bytes, int sent_parts, int received_parts)
{
    unsigned char *out = new_pattern(bytes, 1), *in = malloc(bytes);
    MPI_Datatype triple;
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Type_contiguous(3, MPI_BYTE, &triple);
    MPI_Type_commit(&triple);
    MPI_Psend_init(out, sent_parts, bytes / sent_parts, MPI_BYTE, next, 6, WORLD, MPI_INFO_NULL,
                   &requests[0]);
    MPI_Precv_init(in, received_parts, bytes / received_parts / 3, triple, previous, 6, WORLD, MPI_INFO_NULL,
                   &requests[1]);
    MPI_Type_free(&triple);
    for (int round = 0; round < 3; round++) {
        int arrived = 0, last = sent_parts - 1;
        memset(in, 0, bytes);
        MPI_Startall(2, requests);
        MPI_Pready_range(0, last - 1, requests[0]);
        while (!arrived)
            MPI_Parrived(requests[1], 0, &arrived);
        check_pattern(in, 0, bytes / received_parts, 1);
        MPI_Parrived(requests[1], received_parts - 1, &arrived);
        CHECK(!arrived);
        CHECK_ERROR(MPI_Pready(0, requests[0]), MPI_ERR_ARG);
        CHECK_ERROR(MPI_Pready(sent_parts, requests[0]), MPI_ERR_ARG);
        MPI_Barrier(WORLD);
        MPI_Pready_list(1, &last, requests[0]);
        MPI_Waitall(2, requests, statuses);
        check_status(&statuses[1], previous, 6, bytes);
        check_pattern(in, 0, bytes, 1);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
    free(out);
    free(in);
}

/* Requests with one tag pair up in the order that they were made, not started. */
static void pair_in_order_of_making(void)
{
    int out[2] = {10, 11}, in[2] = {0, 0};
    MPI_Request requests[4];
    for (int i = 0; i < 2; i++) {
        MPI_Psend_init(&out[i], 1, 1, MPI_INT, next, 0, WORLD, MPI_INFO_NULL, &requests[1 - i]);
        MPI_Precv_init(&in[i], 1, 1, MPI_INT, previous, 0, WORLD, MPI_INFO_NULL, &requests[2 + i]);
    }
    MPI_Startall(4, requests);
    MPI_Pready(0, requests[0]);
    MPI_Pready(0, requests[1]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    CHECK(in[0] == 10 && in[1] == 11);
    for (int i = 0; i < 4; i++)
        MPI_Request_free(&requests[i]);
}

static void empty_partitions_wait_for_the_sender(void)
{
    MPI_Request requests[2];
    int arrived = 0;
    MPI_Psend_init(NULL, 2, 0, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_INFO_NULL, &requests[0]);
    MPI_Precv_init(NULL, 2, 0, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_INFO_NULL, &requests[1]);
    MPI_Startall(2, requests);
    MPI_Pready(0, requests[0]);
    while (!arrived)
        MPI_Parrived(requests[1], 0, &arrived);
    MPI_Parrived(requests[1], 1, &arrived);
    CHECK(!arrived);
    MPI_Pready(1, requests[0]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

int main(void)
{
    start();
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    transfer(24, 4, 4);
    transfer(24, 6, 2);
    transfer(24, 2, 8);
    transfer(3 << 18, 8, 4);
    transfer(3 << 18, 3, 4);
    pair_in_order_of_making();
    empty_partitions_wait_for_the_sender();
    return MPI_Finalize();
}
