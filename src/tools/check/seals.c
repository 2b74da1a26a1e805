/* tools/check/seals.c: the buffer of a pending send is not changed. */
#include <string.h>

#include "base/hash.h"
#include "datatype/device/device.h"
#include "tools/check/parts.h"

/* Fletcher's sums, in lanes: a change to one word always shows, and so does a swap. */
typedef uint64_t lanes __attribute__((vector_size(32), aligned(1), may_alias));

DN_INLINE uint64_t sum_in_lanes(const char *bytes, size_t size, uint64_t before)
{
    lanes first = {0}, second = {0};
    const lanes *next = (const lanes *)bytes, *end = next + size / sizeof(lanes);
    for (; end - next >= 4; next += 4) { /* unrolled by hand, since GCC forgets a pragma at link time */
        second += first += next[0];
        second += first += next[1];
        second += first += next[2];
        second += first += next[3];
    }
    for (; next < end; next++)
        second += first += *next;
    if (size % sizeof(lanes)) {
        char tail[sizeof(lanes)] = {0};
        memcpy(tail, end, size % sizeof(lanes));
        second += first += *(const lanes *)tail;
    }
    uint64_t sum = before;
    for (size_t lane = 0; lane < sizeof(lanes) / sizeof sum; lane++)
        sum = (sum << 7 | sum >> 57) + first[lane] * DN_GOLDEN + second[lane] * 2;
    return sum;
}

#if defined(__x86_64__)
static __attribute__((target("avx2"))) uint64_t sum_with_avx2(const char *bytes, size_t size, uint64_t before)
{
    return sum_in_lanes(bytes, size, before);
}
#endif

static uint64_t sum_of(const char *bytes, size_t size, uint64_t before)
{
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2"))
        return sum_with_avx2(bytes, size, before);
#endif
    return sum_in_lanes(bytes, size, before);
}

static uint64_t checksum_on_device(const dn_buffer *data, size_t size)
{
    dn_staging *staging = dn_staging_open(data, size);
    uint64_t sum = 0;
    for (size_t done = 0; done < size;) {
        dn_buffer piece = dn_staging_read(staging, done, size - done);
        sum = sum_of(piece.base, (size_t)piece.count, sum);
        done += (size_t)piece.count;
    }
    dn_staging_close(staging);
    return sum;
}

static uint64_t checksum_of(const dn_buffer *data)
{
    size_t size = dn_buffer_size(data);
    if (data->device)
        return checksum_on_device(data, size);
    if (dn_buffer_is_plain(data))
        return sum_of(dn_buffer_start(data), size, 0);
    char packed[4 * DN_KiB];
    uint64_t sum = 0;
    for (size_t done = 0, piece; done < size; done += piece) {
        dn_pack(data, done, packed, piece = dn_min(size - done, sizeof packed));
        sum = sum_of(packed, piece, sum);
    }
    return sum;
}

void dn_seal_set(dn_seal *seal, const dn_buffer *data, const dn_caller *caller)
{
    if (!data->type || dn_buffer_size(data) == 0)
        return;
    dn_type_retain(data->type);
    *seal = (dn_seal){*data, caller, checksum_of(data)};
}

void dn_seal_break(dn_seal *seal, const dn_caller *seen_by)
{
    if (seen_by && checksum_of(&seal->data) != seal->checksum) {
        dn_finding_start("error", "a send buffer was changed while its request was pending");
        dn_finding_add_own(seal->caller, &seal->data, "starts to send");
        dn_finding_add_own(seen_by, NULL, "completes the request");
        dn_finding_end_job();
    }
    dn_type_release(seal->data.type);
    seal->caller = NULL;
}
