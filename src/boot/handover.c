/* boot/handover.c: passing a descriptor to other processes of this user. */
#include "boot/handover.h"

#include "base/error.h"
#include "boot/socket.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

int dn_handover_open(dn_handover *handover)
{
    handover->listener = dn_socket_listen(&handover->address);
    if (handover->listener >= 0)
        return MPI_SUCCESS;
    handover->address = 0;
    return dn_error(MPI_ERR_OTHER, "cannot open a socket to share memory: %s", strerror(errno));
}

int dn_handover_give(dn_handover *handover, int descriptor, int takers)
{
    int code = MPI_SUCCESS;

    while (takers > 0 && code == MPI_SUCCESS) {
        poll(&(struct pollfd){.fd = handover->listener, .events = POLLIN}, 1, -1);
        int taker = dn_socket_accept(handover->listener);
        if (taker < 0 && (errno == EAGAIN || errno == EACCES))
            continue;
        if (taker < 0 || !dn_socket_send(taker, "", 1, &(dn_parcel){1, {descriptor}}))
            code =
                dn_error(MPI_ERR_OTHER, "cannot pass shared memory to another process: %s", strerror(errno));
        if (taker >= 0)
            close(taker);
        takers--;
    }
    close(handover->listener);
    return code;
}

int dn_handover_take(uint64_t address, int *descriptor)
{
    int giver = dn_socket_connect(address);
    if (giver < 0)
        return dn_error(
            MPI_ERR_OTHER, "cannot reach the process that shares its memory: %s%s", strerror(errno),
            errno == EMFILE ? "" : " (it has failed, or is of another machine, network namespace or user)");
    dn_parcel parcel = {0};
    int reason = dn_socket_receive(giver, &(char){0}, 1, &parcel) ? EMFILE : errno;
    close(giver);
    if (parcel.count == 0)
        return dn_error(MPI_ERR_OTHER, "cannot receive shared memory: %s", strerror(reason));
    *descriptor = parcel.descriptors[0];
    return MPI_SUCCESS;
}
