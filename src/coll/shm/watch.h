/* The first moments of a wait for a post, in which a rank looks at nothing but the flag. A round of progress
 * would see the post later, and where ranks share cores it would give the core away. */
#pragma once

#include "base/wait.h"
#include "coll/shm/slots.h"
#include "p2p/active_message.h"

/* About as long as a peer that arrived at the same moment takes to be seen. */
enum { DN_EAGER_LOOKS = 256 };

/* For ranks that share cores, after each post: tells the team on which one this rank runs. Now and then it
 * first moves to a less crowded one. */
void dn_stream_note_core(const dn_stream *stream);

/* For the same. `all_wait` says that no member can leave the round before `member` has posted. */
int dn_looks_worth_core(const dn_stream *stream, int member, bool all_wait);

/* As dn_stream_find, but it goes on looking for those moments, unless this rank is a window's target. */
DN_INLINE const dn_flag *dn_stream_watch(const dn_stream *stream, int member, bool all_wait)
{
    const dn_flag *flag = dn_stream_find(stream, member);
    if (flag || dn_am_is_expected())
        return flag;
    for (int looks = dn_oversubscribed ? dn_looks_worth_core(stream, member, all_wait) : DN_EAGER_LOOKS;
         !flag && looks > 0; looks--) {
        dn_stop_speculating();
        flag = dn_stream_find(stream, member);
    }
    return flag;
}
