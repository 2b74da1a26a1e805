#include "base/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdint.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/compiler.h"

void dn_descriptors_reserve_standard(void)
{
    struct pollfd standard[] = {{.fd = STDIN_FILENO}, {.fd = STDOUT_FILENO}, {.fd = STDERR_FILENO}};

    TEMP_FAILURE_RETRY(poll(standard, dn_length_of(standard), 0));
    for (int number = STDIN_FILENO; number <= STDERR_FILENO; number++) {
        if (!(standard[number].revents & POLLNVAL))
            continue;
        int placeholder = open("/dev/null", (number == STDIN_FILENO ? O_WRONLY : O_RDONLY) | O_CLOEXEC);
        if (placeholder > STDERR_FILENO) /* another thread has filled the number */
            close(placeholder);
    }
}

size_t dn_largest_file(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : SIZE_MAX;
}
