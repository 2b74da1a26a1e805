/* A published name is a file that holds the port's name, in a directory that only the user can enter.
 *
 * The publisher keeps a lock on the file, so one without a lock is a dead process's and counts as absent.
 * Every operation holds a lock on the directory, so none sees another half done.
 *
 * The directory is in /tmp. A port that is on the network is published in the user's home as well, which the
 * nodes of a cluster usually share. */
#include "comm/names.h"

#include "base/descriptors.h"
#include "base/error.h"
#include "comm/port_name.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

typedef enum { ON_THIS_NODE, AT_HOME } name_directory;

typedef struct {
    const char *service;
    char file[40];
    name_directory where;
    int directory;
} service_file;

typedef struct publication {
    struct publication *next;
    int descriptor; /* holds the lock */
    name_directory where;
    char file[40];
    char port[MPI_MAX_PORT_NAME];
} publication;

static publication *publications;
static pthread_mutex_t publications_mutex = PTHREAD_MUTEX_INITIALIZER;

/* A service's name may be of any length and hold any character, so its file is named by a 128-bit FNV-1a
 * hash. */
static void name_file(service_file *self)
{
    unsigned __int128 hash = (unsigned __int128)0x6c62272e07bb0142U << 64 | 0x62b821756295c58dU;
    for (const char *letter = self->service; *letter; letter++)
        hash = (hash ^ (unsigned char)*letter) * ((unsigned __int128)1 << 88 | 0x13b);
    snprintf(self->file, sizeof self->file, "%016llx%016llx", (unsigned long long)(hash >> 64),
             (unsigned long long)hash);
}

static const char *chosen_directory(void)
{
    const char *path = getenv("DUNLIN_NAMES");
    return path && *path ? path : NULL;
}

static bool may_use_home(void)
{
    return !chosen_directory() && getenv("HOME");
}

static int open_directory(name_directory where, bool may_make, int *directory)
{
    char usual[PATH_MAX];
    struct stat status;

    if (where == AT_HOME)
        snprintf(usual, sizeof usual, "%s/.dunlin-names", getenv("HOME"));
    else
        snprintf(usual, sizeof usual, "/tmp/dunlin-names-%u", geteuid());
    const char *path = chosen_directory() ? chosen_directory() : usual;
    if (may_make)
        mkdir(path, S_IRWXU);
    dn_descriptors_reserve_standard();
    *directory = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (*directory < 0)
        return dn_error(MPI_ERR_OTHER, "cannot open %s, the directory of names: %s", path, strerror(errno));
    if (fstat(*directory, &status) == 0 && status.st_uid == geteuid() &&
        !(status.st_mode & (S_IRWXG | S_IRWXO)))
        return MPI_SUCCESS;
    close(*directory);
    return dn_error(MPI_ERR_OTHER, "other users have access to %s, the directory of names; set DUNLIN_NAMES",
                    path);
}

static int enter(service_file *self, const char *service, name_directory where, bool publishing)
{
    self->service = service;
    self->where = where;
    name_file(self);
    dn_try(open_directory(where, publishing || where == ON_THIS_NODE, &self->directory));
    pthread_mutex_lock(&publications_mutex);
    TEMP_FAILURE_RETRY(flock(self->directory, LOCK_EX));
    return MPI_SUCCESS;
}

static int leave(const service_file *self, int code)
{
    flock(self->directory, LOCK_UN);
    close(self->directory);
    pthread_mutex_unlock(&publications_mutex);
    return code;
}

static bool read_port(const service_file *self, char *port)
{
    int file = openat(self->directory, self->file, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t length = -1;
    if (flock(file, LOCK_SH | LOCK_NB) == 0)
        unlinkat(self->directory, self->file, 0);
    else if ((length = read(file, port, MPI_MAX_PORT_NAME - 1)) >= 0)
        port[length] = '\0';
    close(file);
    return length >= 0;
}

static int publish(const service_file *self, const char *port)
{
    char earlier[MPI_MAX_PORT_NAME];
    ssize_t length = strlen(port);

    if (length >= MPI_MAX_PORT_NAME)
        return dn_error(MPI_ERR_PORT, "a port's name has at most %d characters", MPI_MAX_PORT_NAME - 1);
    if (read_port(self, earlier))
        return dn_error(MPI_ERR_SERVICE, "the service \"%s\" is published already", self->service);

    publication *added = malloc(sizeof *added);
    int file =
        openat(self->directory, self->file, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (!added || file < 0 || flock(file, LOCK_EX | LOCK_NB) != 0 || write(file, port, length) != length) {
        int code = dn_error(MPI_ERR_OTHER, "cannot publish \"%s\": %s", self->service, strerror(errno));
        if (file >= 0)
            close(file);
        free(added);
        return code;
    }
    *added = (publication){.next = publications, .descriptor = file, .where = self->where};
    memcpy(added->file, self->file, sizeof added->file);
    memcpy(added->port, port, length + 1);
    publications = added;
    return MPI_SUCCESS;
}

static int unpublish(const service_file *self, const char *port)
{
    for (publication **place = &publications, *each; (each = *place); place = &each->next)
        if (each->where == self->where && strcmp(each->file, self->file) == 0 &&
            strcmp(each->port, port) == 0) {
            unlinkat(self->directory, self->file, 0);
            close(each->descriptor);
            *place = each->next;
            free(each);
            return MPI_SUCCESS;
        }
    return dn_error(MPI_ERR_SERVICE, "this process has not published \"%s\" with this port", self->service);
}

static int change(int (*action)(const service_file *, const char *), const char *service, const char *port,
                  name_directory where)
{
    service_file self;
    dn_try(enter(&self, service, where, action == publish));
    return leave(&self, action(&self, port));
}

static bool is_for_home(const char *port)
{
    dn_port_facts facts;
    return may_use_home() && dn_port_name_read(port, &facts) == MPI_SUCCESS && facts.net_address.rails > 0;
}

int dn_service_publish(const char *service, const char *port)
{
    dn_try(change(publish, service, port, ON_THIS_NODE));
    if (is_for_home(port) && change(publish, service, port, AT_HOME) != MPI_SUCCESS)
        dn_warn("other machines will not find the service \"%s\": %s", service, dn_error_detail());
    return MPI_SUCCESS;
}

int dn_service_unpublish(const char *service, const char *port)
{
    if (is_for_home(port))
        change(unpublish, service, port, AT_HOME);
    return change(unpublish, service, port, ON_THIS_NODE);
}

static int find(const char *service, char *port, name_directory where)
{
    service_file self;
    dn_try(enter(&self, service, where, false));
    return leave(&self, read_port(&self, port) ? MPI_SUCCESS : MPI_ERR_NAME);
}

int dn_service_lookup(const char *service, char *port)
{
    int code = find(service, port, ON_THIS_NODE);
    if (code != MPI_ERR_NAME)
        return code;
    if (may_use_home() && find(service, port, AT_HOME) == MPI_SUCCESS)
        return MPI_SUCCESS;
    return dn_error(MPI_ERR_NAME, "no service \"%s\" is published", service);
}
