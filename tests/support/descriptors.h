/* Counts this process's open descriptors, to find those that leak. */
#pragma once

#include <dirent.h>
#include <sys/socket.h>

#include "check.h"

static inline bool is_network_socket(int descriptor)
{
    int family;
    return getsockopt(descriptor, SOL_SOCKET, SO_DOMAIN, &family, &(socklen_t){sizeof family}) == 0 &&
           (family == AF_INET || family == AF_INET6);
}

/* Those of the network are left out: libfabric opens and closes them at its own times. */
static inline int count_descriptors(void)
{
    int count = 0;
    DIR *list = opendir("/proc/self/fd");
    CHECK(list != NULL);
    for (const struct dirent *entry; (entry = readdir(list));)
        count += entry->d_name[0] != '.' && !is_network_socket((int)strtol(entry->d_name, NULL, 10));
    closedir(list);
    return count;
}
