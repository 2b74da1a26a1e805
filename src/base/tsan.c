/* base/tsan.c: the word of tsan.h. */
#include "base/tsan.h"

atomic_uint dn_tsan_word;
