/* Memory that a program maps into a reservation by itself.
 *
 * The bytes belong to the reservation, so a handle is only its size, and is not meant to be mapped twice. */
#include "driver.h"

#include <string.h>

static bool is_on_the_device(CUmemLocation location)
{
    return location.type == CU_MEM_LOCATION_TYPE_DEVICE && location.id == 0;
}

static CUresult find_granules(CUdeviceptr address, size_t size, bool are_mapped, granule **first)
{
    const region *it = region_at(address);
    REQUIRE(it && it->kind == RESERVED && address + size <= it->start + it->size, INVALID_VALUE);
    REQUIRE(address % GRANULE == 0 && size % GRANULE == 0, INVALID_VALUE);
    *first = it->granules + (address - it->start) / GRANULE;
    for (size_t i = 0; i < size / GRANULE; i++)
        REQUIRE(((*first)[i].id != 0) == are_mapped, INVALID_VALUE);
    return CUDA_SUCCESS;
}

CUresult cuMemGetAllocationGranularity(size_t *granularity, const CUmemAllocationProp *properties, int option)
{
    ENTER();
    REQUIRE(is_on_the_device(properties->location) && (option == 0 || option == 1), INVALID_VALUE);
    *granularity = GRANULE;
    return CUDA_SUCCESS;
}

CUresult cuMemAddressReserve(CUdeviceptr *address, size_t size, size_t alignment, CUdeviceptr wish,
                             unsigned long long flags)
{
    ENTER();
    REQUIRE(size > 0 && size % GRANULE == 0 && flags == 0, INVALID_VALUE);
    REQUIRE(alignment <= GRANULE && wish == 0, NOT_SUPPORTED);
    region *made = region_new(RESERVED, size, NULL);
    REQUIRE(made, OUT_OF_MEMORY);
    made->granules = allocate(size / GRANULE * sizeof(granule));
    *address = made->start;
    return CUDA_SUCCESS;
}

CUresult cuMemAddressFree(CUdeviceptr address, size_t size)
{
    ENTER();
    granule *first;
    TRY(find_granules(address, size, false, &first));
    region *it = region_at(address);
    REQUIRE(size == it->size, INVALID_VALUE);
    region_free(it);
    return CUDA_SUCCESS;
}

CUresult cuMemCreate(CUmemGenericAllocationHandle *handle, size_t size, const CUmemAllocationProp *properties,
                     unsigned long long flags)
{
    ENTER();
    REQUIRE(size > 0 && size % GRANULE == 0 && flags == 0, INVALID_VALUE);
    REQUIRE(properties->type == CU_MEM_ALLOCATION_TYPE_PINNED && is_on_the_device(properties->location),
            INVALID_VALUE);
    *handle = size;
    return CUDA_SUCCESS;
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle)
{
    ENTER();
    REQUIRE(handle > 0 && handle % GRANULE == 0, INVALID_VALUE);
    return CUDA_SUCCESS;
}

CUresult cuMemMap(CUdeviceptr address, size_t size, size_t offset, CUmemGenericAllocationHandle handle,
                  unsigned long long flags)
{
    ENTER();
    REQUIRE(offset == 0 && size == handle && flags == 0, INVALID_VALUE);
    granule *first;
    TRY(find_granules(address, size, false, &first));
    uint64_t id = new_id();
    for (size_t i = 0; i < size / GRANULE; i++)
        first[i].id = id;
    return CUDA_SUCCESS;
}

CUresult cuMemUnmap(CUdeviceptr address, size_t size)
{
    ENTER();
    granule *first;
    TRY(find_granules(address, size, true, &first));
    memset(first, 0, size / GRANULE * sizeof *first);
    return CUDA_SUCCESS;
}

CUresult cuMemSetAccess(CUdeviceptr address, size_t size, const CUmemAccessDesc *access, size_t count)
{
    ENTER();
    REQUIRE(count == 1 && is_on_the_device(access->location), INVALID_VALUE);
    granule *first;
    TRY(find_granules(address, size, true, &first));
    for (size_t i = 0; i < size / GRANULE; i++)
        first[i].is_accessible = access->flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
    return CUDA_SUCCESS;
}
