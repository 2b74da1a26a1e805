/* ranks: 1 */
/* Short arrays are copied to the stack and long ones to the heap: every length must behave the same. */
#include "check.h"

enum { LONGEST = 300 };

int main(void)
{
    MPI_Init(NULL, NULL);
    for (int length = 1; length <= LONGEST; length++) {
        MPI_Request requests[LONGEST];
        int received[LONGEST];

        for (int i = 0; i < length; i++)
            MPI_Irecv(&received[i], 1, MPI_INT, 0, i, MPI_COMM_SELF, &requests[i]);
        for (int i = 0; i < length; i++)
            MPI_Send(&i, 1, MPI_INT, 0, i, MPI_COMM_SELF);
        MPI_Waitall(length, requests, MPI_STATUSES_IGNORE);
        for (int i = 0; i < length; i++) {
            CHECK_EQUAL(received[i], i);
            CHECK_EQUAL(requests[i], MPI_REQUEST_NULL);
        }
    }
    MPI_Finalize();
}
