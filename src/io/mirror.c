#include "io/mirror.h"

#include "io/exclusion.h"

dn_stop dn_mirror_load(dn_mirror mirror, dn_count low, dn_count high)
{
    dn_count start = dn_max(mirror.position, low);
    dn_count bytes = mirror.position + dn_min(mirror.size, high - mirror.position) - start;
    dn_exclusion exclusion = dn_exclusion_begin(mirror.file, DN_READ, start, start + bytes);
    dn_transferred moved = {.reason = exclusion.reason};
    if (!moved.reason)
        moved = dn_system_transfer(mirror.file->descriptor, DN_READ, mirror.bytes + (start - mirror.position),
                                   bytes, start);
    dn_exclusion_end(exclusion);
    return moved.bytes < bytes ? (dn_stop){start + moved.bytes, moved.reason} : DN_NO_STOP;
}

dn_stop dn_mirror_store(dn_mirror mirror, const void *marks, dn_mark_finder *find)
{
    dn_exclusion exclusion =
        dn_exclusion_begin(mirror.file, DN_WRITE, mirror.position, mirror.position + mirror.size);
    dn_stop stop = exclusion.reason ? (dn_stop){mirror.position, exclusion.reason} : DN_NO_STOP;
    for (dn_count start, end = 0; !stop.reason && (start = find(marks, end, true)) < mirror.size;) {
        end = find(marks, start, false);
        dn_transferred moved = dn_system_transfer(mirror.file->descriptor, DN_WRITE, mirror.bytes + start,
                                                  end - start, mirror.position + start);
        if (moved.reason)
            stop = (dn_stop){mirror.position + start + moved.bytes, moved.reason};
    }
    int reason = dn_exclusion_end(exclusion);
    return reason ? (dn_stop){mirror.position, reason} : stop;
}
