/* base/counters.c: the names and meanings of the counters. */
#include "base/counters.h"

dn_counter_row dn_counters[DN_COUNTER_ROWS];

const dn_counter_facts dn_counter_table[DN_COUNTER_COUNT] = {
    [DN_COUNT_SLEEPS] = {"sleeps", "Times that a waiting thread went to sleep", false},
    [DN_COUNT_UNEXPECTED_MESSAGES] = {"unexpected_messages", "Messages that arrived before their receive",
                                      false},
    [DN_COUNT_UNEXPECTED_BYTES] = {"unexpected_bytes", "Memory now held by messages that await a receive",
                                   true},
    [DN_COUNT_RENDEZVOUS_SENDS] = {"rendezvous_sends", "Sends that waited for their receive", false},
    [DN_COUNT_DIRECT_BYTES] = {"direct_bytes", "Bytes of messages copied straight between processes", false},
    [DN_COUNT_DELAYED_PACKETS] = {"delayed_packets", "Times that a send or reply found its queue full",
                                  false},
    [DN_COUNT_CONNECTIONS] = {"network_peers", "Processes that this one is in touch with through the network",
                              true},
    [DN_COUNT_NETWORK_PACKETS] = {"network_packets",
                                  "Packets sent on the network; several messages may share one", false},
    [DN_COUNT_RMA_BYTES] = {"network_rma_bytes", "Bytes that this process read or wrote by the network's RMA",
                            false},
    [DN_COUNT_STRANGE_PACKETS] = {"strange_packets",
                                  "Packets from the network that were not of this job, and were dropped",
                                  false},
    [DN_COUNT_BACKGROUND_ROUNDS] = {"background_rounds", "Times that the helper thread moved something",
                                    false},
};

int64_t dn_counter_read(dn_counter counter)
{
    int64_t sum = 0;
    for (int row = 0; row < DN_COUNTER_ROWS; row++)
        sum += atomic_load_explicit(&dn_counters[row].counts[counter], memory_order_relaxed);
    return sum;
}
