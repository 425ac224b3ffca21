/* Allocation that does not return on failure. Every input size is bounded before it gets here. */
#pragma once

#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof(__typeof__(*(array))))

/* A loop in which `item` points at each of the first `count` elements. */
#define FOR_EACH(item, array, count)                                                               \
    for (__typeof__ (&*(array))(item) = (array); (item) < (array) + (count); (item)++)

/* Appends a zeroed element to a heap array and yields its address. */
#define ARRAY_PUSH(array, count)                                                                   \
    ((array) = memory_grow(array, count, sizeof(__typeof__(*(array)))), &(array)[(count)++])

/* Frees a heap pointer at the end of its scope, or the one that a struct such as Bytes begins with.
 */
#define AUTO_FREE __attribute__((cleanup(memory_free_at)))

/* The type of a variable that goes to MODULE_release() at the end of its scope. */
#define SCOPED(Type, module) __attribute__((cleanup(module##_release))) Type

/* Follows a parameter that a callback has no use for. */
#define UNUSED __attribute__((unused))

/* Until this is called, running out aborts. */
void memory_on_exhaustion(void (*end_process)(void));

__attribute__((returns_nonnull)) void *memory_require(void *pointer);
__attribute__((returns_nonnull)) void *memory_take(size_t size);
__attribute__((returns_nonnull)) void *memory_zeroed(size_t count, size_t size);
__attribute__((returns_nonnull)) void *memory_grow(void *array, size_t count, size_t size);

static inline void memory_free_at(void *address)
{
    free(*(void **)address);
}
