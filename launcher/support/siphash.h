/* support/siphash.h: SipHash-2-4, a hash that nobody can compute without its key. */
#pragma once

#include <stddef.h>
#include <stdint.h>

uint64_t siphash(const uint64_t key[2], const void *message, size_t size);
