#include "memory/device/device.h"

#include "base/memory.h"
#include "base/settings.h"
#include "memory/device/driver.h"

const dn_driver *dn_device_driver;

/* ---- The driver. The library loads it at first need, but starting it is the program's to do. ---- */

static void load(void)
{
    dn_device_driver = dn_cuda_load();
}

static bool has_driver(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (!dn_device_driver)
        dn_devices_rule_out();
    return dn_device_driver;
}

int dn_supports_cuda(void)
{
    return has_driver() && dn_device_driver->vendor == DN_NVIDIA;
}

/* ---- Addresses ---- */

static dn_device *_Atomic newest;

static dn_device *find(uint64_t number)
{
    dn_device *device = atomic_load_explicit(&newest, memory_order_acquire);
    while (device && device->number != number)
        device = device->older;
    return device;
}

static DN_COLD dn_device *add(void *context, uint64_t number)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&mutex);
    dn_device *device = find(number);
    if (!device) {
        device = dn_new(dn_device, 1);
        device->older = newest;
        device->number = number;
        device->queue = dn_device_driver->open(context, &device->memory_size, &device->gpu);
        pthread_mutex_init(&device->mutex, NULL);
        atomic_store_explicit(&newest, device, memory_order_release);
    }
    pthread_mutex_unlock(&mutex);
    return device;
}

dn_allocation_facts dn_allocation_at(const void *address)
{
    dn_allocation_facts facts = {0};
    if (dn_is_surely_host(address) || !has_driver())
        return facts;
    void *context;
    uint64_t number;
    dn_device_driver->describe(address, &facts, &context, &number);
    if (facts.kind != DN_DEVICE_MEMORY) {
        dn_host_heap_follow();
        return facts;
    }
    facts.device = find(number);
    if (!facts.device)
        facts.device = add(context, number);
    return facts;
}

uint64_t dn_device_gpu(const dn_device *device)
{
    return device->gpu;
}

/* ---- Work ---- */

void dn_device_await_program(dn_device *device)
{
    if (dn_setting_value(DN_SETTING_GPU_WAIT))
        dn_device_driver->await_default_stream(device->queue);
}

void dn_device_copy(dn_device *device, void *to, const void *from, size_t bytes)
{
    dn_device_driver->copy(device->queue, to, from, bytes);
}

typedef struct {
    dn_map_entry entry;
    dn_device_kernel *kernel;
} compiled;

dn_device_kernel *dn_device_find_kernel(dn_device *device, dn_kernel_writer *write, unsigned variant)
{
    uint64_t key = (uint64_t)variant << 48 ^ (uintptr_t)write;
    pthread_mutex_lock(&device->mutex);
    dn_map_entry *entry = dn_map_find(&device->kernels, key);
    compiled *known = entry ? dn_container_of(entry, compiled, entry) : dn_new(compiled, 1);
    if (!entry) {
        char *text = write(variant);
        known->kernel = dn_device_driver->compile(device->queue, text);
        free(text);
        dn_map_add(&device->kernels, &known->entry, key);
    }
    pthread_mutex_unlock(&device->mutex);
    return known->kernel;
}

void dn_device_launch(dn_device *device, dn_device_kernel *kernel,
                      const uint64_t arguments[DN_MOST_KERNEL_ARGUMENTS])
{
    void *places[DN_MOST_KERNEL_ARGUMENTS];
    for (int i = 0; i < DN_MOST_KERNEL_ARGUMENTS; i++)
        places[i] = (void *)&arguments[i];
    if (arguments[0] > 0)
        dn_device_driver->launch(device->queue, kernel, arguments[0], places);
}

void dn_device_finish(dn_device *device)
{
    dn_device_driver->await(device->queue, NULL);
}

struct dn_marker {
    dn_device *device;
    void *event;
    dn_marker *next_spare;
};

dn_marker *dn_device_mark(dn_device *device)
{
    pthread_mutex_lock(&device->mutex);
    dn_marker *marker = device->spare_markers ? device->spare_markers : dn_new(dn_marker, 1);
    device->spare_markers = marker->next_spare;
    pthread_mutex_unlock(&device->mutex);
    marker->device = device;
    dn_device_driver->record(device->queue, &marker->event);
    return marker;
}

static void use_up(dn_marker *marker)
{
    dn_device *device = marker->device;
    pthread_mutex_lock(&device->mutex);
    marker->next_spare = device->spare_markers;
    device->spare_markers = marker;
    pthread_mutex_unlock(&device->mutex);
}

bool dn_marker_is_passed(dn_marker *marker)
{
    bool is_passed = dn_device_driver->has_passed(marker->device->queue, marker->event);
    if (is_passed)
        use_up(marker);
    return is_passed;
}

void dn_marker_await(dn_marker *marker)
{
    dn_device_driver->await(marker->device->queue, marker->event);
    use_up(marker);
}
