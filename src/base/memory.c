#include "base/memory.h"

#include <stdio.h>
#include <string.h>

void *memory_require(void *pointer)
{
    if (!pointer) {
        fputs("shmoo: out of host memory\n", stderr);
        abort();
    }
    return pointer;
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
