#include "progress/thread.h"

#include <link.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/compiler.h"

#define STACK_SIZE DN_MiB

/* A thread's stack also holds its copy of every thread-local variable, such as OpenMP's private arrays. */
static int add_thread_storage(struct dl_phdr_info *library, size_t size, void *total)
{
    (void)size;
    for (int i = 0; i < library->dlpi_phnum; i++)
        if (library->dlpi_phdr[i].p_type == PT_TLS)
            *(size_t *)total += library->dlpi_phdr[i].p_memsz + library->dlpi_phdr[i].p_align;
    return 0;
}

bool dn_thread_start(pthread_t *thread, void *(*run)(void *))
{
    /* The kernel kills a process that faults with these blocked, whatever its handlers. */
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (size_t i = 0; i < dn_length_of(faults); i++)
        sigdelset(&blocked, faults[i]);

    size_t stack_size = STACK_SIZE;
    dl_iterate_phdr(add_thread_storage, &stack_size);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_size);

    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    bool has_started = pthread_create(thread, &attributes, run, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return has_started;
}

/* From Linux 6.12, a thread that asks for short time slices preempts those with longer ones. Kernels before
 * 6.6 let any thread do so that has slept. */
void dn_thread_be_prompt(bool is_prompt)
{
    enum { SHORTEST_SLICE_NANOSECONDS = 100 * 1000 };
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime, deadline, period;
    } scheduling = {0}; /* see sched_setattr(2) */
    if (syscall(SYS_sched_getattr, 0, &scheduling, sizeof scheduling, 0) != 0 ||
        scheduling.policy != SCHED_OTHER)
        return;
    scheduling.runtime = is_prompt ? SHORTEST_SLICE_NANOSECONDS : 0;
    syscall(SYS_sched_setattr, 0, &scheduling, 0);
}
