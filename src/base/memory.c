#include "base/memory.h"

#include <string.h>

static void (*on_exhaustion)(void) = abort;

void memory_on_exhaustion(void (*end_process)(void))
{
    on_exhaustion = end_process;
}

void *memory_require(void *pointer)
{
    if (pointer)
        return pointer;
    on_exhaustion();
    abort();
}

void *memory_take(size_t size)
{
    return memory_require(malloc(size));
}

void *memory_zeroed(size_t count, size_t size)
{
    return memory_require(calloc(count ? count : 1, size));
}

void *memory_grow(void *array, size_t count, size_t size)
{
    /* Capacity is the next power of two, so it need not be stored. */
    if ((count & (count - 1)) == 0)
        array = memory_require(reallocarray(array, count ? 2 * count : 1, size));
    memset((char *)array + count * size, 0, size);
    return array;
}
