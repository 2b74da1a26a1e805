/* What MPI_INFO_ENV and MPI_Info_create_env say about this process. */
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "object/info.h"
#include "object/memory_kinds.h"

enum { TEXT_SIZE = 4 * MPI_MAX_INFO_VAL };

/* These two write the words of a command line, each with its terminator, and give the bytes written. */
static size_t join_words(char *text, int count, char *const *words)
{
    size_t used = 0;
    for (int i = 0; i < count && words[i] && used < TEXT_SIZE; i++)
        used += (size_t)snprintf(text + used, TEXT_SIZE - used, "%s", words[i]) + 1;
    return used < TEXT_SIZE ? used : TEXT_SIZE;
}

static size_t read_words(char *text)
{
    FILE *file = fopen("/proc/self/cmdline", "re");
    if (!file)
        return 0;
    size_t used = fread(text, 1, TEXT_SIZE - 1, file);
    fclose(file);
    return used;
}

void dn_info_describe_process(dn_info *info, int argc, char *const *argv)
{
    char text[TEXT_SIZE] = "";
    size_t used = argv && argc > 0 ? join_words(text, argc, argv) : read_words(text);
    size_t arguments = strlen(text) + 1;
    if (used > 0)
        dn_info_put(info, "command", text);
    for (size_t i = arguments; i + 1 < used; i++)
        if (text[i] == '\0')
            text[i] = ' ';
    if (arguments < used)
        dn_info_put(info, "argv", text + arguments);

    struct utsname system;
    uname(&system);
    dn_info_put(info, "host", system.nodename);
    dn_info_put(info, "arch", system.machine);
    if (getcwd(text, sizeof text))
        dn_info_put(info, "wdir", text);
    dn_memory_kinds_report(info, NULL);
}
