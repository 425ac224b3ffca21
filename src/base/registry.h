/* Descriptors that register themselves, wherever they are defined: the linker gathers a pointer to
 * each into one array. A descriptor's first member is its `int order` in that array. */
#pragma once

#include <stdlib.h>

#define REGISTER(Type, order, ...)                                                                 \
    static const Type Type##_##order = {order, __VA_ARGS__};                                       \
    __attribute__((used, section("shmoo_" #Type))) static const Type *Type##_at_##order =          \
        &Type##_##order

static inline int registry_compare(const void *a, const void *b)
{
    return **(const int *const *)a - **(const int *const *)b;
}

/* Defines the array of them all, and their number. They are sorted before any ordinary constructor
 * runs. */
#define REGISTRY(Type, array, count)                                                               \
    extern const Type *array##_start[] __asm__("__start_shmoo_" #Type);                            \
    extern const Type *array##_stop[] __asm__("__stop_shmoo_" #Type);                              \
    __attribute__((constructor(200))) static void array##_sort(void)                               \
    {                                                                                              \
        (count) = (size_t)(array##_stop - array##_start);                                          \
        qsort(array##_start, count, sizeof(const Type *), registry_compare);                       \
    }                                                                                              \
    const Type *const *const(array) = array##_start;                                               \
    size_t(count)
