/* Device memory of another process. An exported allocation moves into a memfd, which the importer opens
 * through /proc. So a mapping keeps showing the old bytes after the exporter has freed them. */
#include "driver.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    pid_t process;
    int descriptor;
    uint64_t inode, id;
    size_t size;
} export;

_Static_assert(sizeof(export) <= sizeof(CUipcMemHandle), "an export must fit a handle");

static bool is_refused(const char *side)
{
    const char *refused = getenv("STAND_IN_REFUSE_IPC");
    return refused && strcmp(refused, side) == 0;
}

static char *map_file(int descriptor, size_t size)
{
    char *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (bytes == MAP_FAILED)
        die("cannot map %zu bytes of exported memory", size);
    return bytes;
}

static uint64_t inode_of(int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 ? status.st_ino : 0;
}

static void move_into_a_file(region *it)
{
    it->descriptor = memfd_create("device memory", MFD_CLOEXEC);
    if (it->descriptor < 0 || ftruncate(it->descriptor, (off_t)it->size) != 0)
        die("cannot make a file for %zu bytes of exported memory", it->size);
    char *bytes = memcpy(map_file(it->descriptor, it->size), it->bytes, it->size);
    free(it->bytes);
    it->bytes = bytes;
    it->inode = inode_of(it->descriptor);
}

CUresult cuIpcGetMemHandle(CUipcMemHandle *handle, CUdeviceptr address)
{
    ENTER_CONTEXT(current);
    REQUIRE(!is_refused("export"), NOT_SUPPORTED);
    region *it = region_at(address);
    REQUIRE(it && it->kind == PLAIN, INVALID_VALUE);
    if (!it->inode)
        move_into_a_file(it);
    export made = {getpid(), it->descriptor, it->inode, it->id, it->size};
    memset(handle, 0, sizeof *handle);
    memcpy(handle, &made, sizeof made);
    return CUDA_SUCCESS;
}

static region *imported_from(uint64_t inode, const context *current)
{
    region *it;
    for (size_t i = 0; (it = region_number(i)); i++)
        if (it->kind == IMPORTED && it->inode == inode && it->context == current)
            break;
    return it;
}

static CUresult import(const export *from, context *current, region **made)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", from->process, from->descriptor);
    struct stat status;
    REQUIRE(stat(path, &status) == 0 && status.st_ino == from->inode, INVALID_VALUE); /* else it was freed */
    int descriptor = open(path, O_RDWR | O_CLOEXEC);
    REQUIRE(descriptor >= 0, INVALID_VALUE);
    *made = region_new(IMPORTED, from->size, current);
    if (*made) {
        (*made)->bytes = map_file(descriptor, from->size);
        (*made)->inode = from->inode;
    }
    close(descriptor);
    return *made ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuIpcOpenMemHandle_v2(CUdeviceptr *address, CUipcMemHandle handle, unsigned flags)
{
    ENTER_CONTEXT(current);
    REQUIRE(flags == CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS, INVALID_VALUE);
    REQUIRE(!is_refused("import"), INVALID_HANDLE);
    export from;
    memcpy(&from, &handle, sizeof from);
    REQUIRE(from.process != getpid(), INVALID_CONTEXT);
    region *it = imported_from(from.inode, current);
    if (!it)
        TRY(import(&from, current, &it));
    it->openings++;
    *address = it->start;
    return CUDA_SUCCESS;
}

CUresult cuIpcCloseMemHandle(CUdeviceptr address)
{
    ENTER_CONTEXT(current);
    region *it = region_at(address);
    REQUIRE(it && it->kind == IMPORTED && it->start == address, INVALID_VALUE);
    REQUIRE(it->context == current, INVALID_CONTEXT);
    queue_wait(backlog_of_all(current));
    if (--it->openings == 0)
        region_free(it);
    return CUDA_SUCCESS;
}
