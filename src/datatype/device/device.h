/* datatype/device/device.h: moving the packed form of a buffer that lies on a device.
 *
 * dn_pack, dn_unpack and dn_buffer_copy take such buffers too, and return when the bytes are in place. That
 * costs 6 microseconds a call at least, so whoever moves a buffer in many small pieces uses a staging. */
#pragma once

#include "datatype/buffer.h"

/* ---- move.c ---- */

/* Queue the work and no more. The buffer's device must reach `packed`: that is its own memory, pinned memory
 * from its pool, or an import. */
void dn_device_pack(const dn_buffer *from, size_t offset, void *packed, size_t bytes);
void dn_device_unpack(const dn_buffer *to, size_t offset, const void *packed, size_t bytes);

/* dn_buffer_copy_at, when a buffer is on a device. */
void dn_device_buffer_copy(const dn_buffer *to, size_t to_offset, const dn_buffer *from, size_t from_offset,
                           size_t bytes);

/* ---- staging.c ---- */

/* Reads or writes a device's buffer through pinned memory, in chunks. Reading runs ahead of the caller and
 * writing behind it, as long as each call goes on where the last one ended. One thread at a time may use it.
 */
typedef struct dn_staging dn_staging;

/* For either reading or writing, of the packed bytes before `end`. The caller keeps the type alive. */
dn_staging *dn_staging_open(const dn_buffer *data, size_t end);

/* Gives some of the bytes from `offset` on, in the host's memory. They stay there until the next call. */
dn_buffer dn_staging_read(dn_staging *self, size_t offset, size_t most);

/* `from` may be anywhere. */
void dn_staging_write(dn_staging *self, size_t offset, const dn_buffer *from, size_t from_offset,
                      size_t bytes);

/* Returns when all that was written is in place. */
void dn_staging_close(dn_staging *self);

/* ---- locate.c ---- */

/* Whether all of these packed bytes lie on the buffer's device. A type can take in other memory too. */
bool dn_buffer_is_all_on_device(const dn_buffer *buffer, size_t offset, size_t bytes);

/* ---- kernel.c ---- */

/* As dn_device_pack or dn_device_unpack, for bytes that are all on the device. False, with nothing done, if
 * the device has no compiler, or no room for the type's layout. */
bool dn_layout_kernel_launch(const dn_buffer *buffer, size_t offset, void *packed, size_t bytes,
                             bool packing);

/* Of a type that is being destroyed. */
void dn_device_layouts_discard(dn_type *type);
