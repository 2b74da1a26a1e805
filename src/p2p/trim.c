/* p2p/trim.c: giving back the memory that a burst of messages has left in pools and tables.
 *
 * They grow to the highest demand, which keeps malloc and counting off the fast paths. To fill them again
 * costs about as much as to use each record once more, which is little if it happens once a second. */
#include "memory/device/sharing.h"
#include "p2p/protocol.h"

void dn_trim_if_due(void)
{
    static _Atomic int64_t due;
    int64_t now = dn_now();
    if (now < due)
        return;
    due = now + DN_SECOND;
    dn_requests_sweep();
    dn_imports_trim();
    dn_vcis_each (vci, dn_open_vcis) {
        dn_lock_acquire(&vci->lock);
        dn_requests_trim(vci);
        dn_messages_trim(vci);
        dn_outgoing_trim(vci);
        dn_request_ids_trim(&vci->request_ids);
        dn_matcher_trim(&vci->matcher);
        if (vci->cancellable.count == 0) {
            dn_map_clear(&vci->cancellable);
            vci->has_seen_cancel = false;
        }
        if (vci == dn_main_vci)
            dn_fabric_trim();
        dn_lock_release(&vci->lock);
    }
}
