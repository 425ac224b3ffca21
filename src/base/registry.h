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

/* Defines `const Type *const *name(size_t *count)`, which lists them all in order. They are sorted
 * before any ordinary constructor runs. */
#define REGISTRY(Type, name)                                                                       \
    extern const Type *name##_start[] __asm__("__start_shmoo_" #Type);                             \
    extern const Type *name##_stop[] __asm__("__stop_shmoo_" #Type);                               \
    __attribute__((constructor(200))) static void name##_sort(void)                                \
    {                                                                                              \
        qsort(name##_start, (size_t)(name##_stop - name##_start), sizeof(const Type *),            \
              registry_compare);                                                                   \
    }                                                                                              \
    const Type *const *name(size_t *count)                                                         \
    {                                                                                              \
        *count = (size_t)(name##_stop - name##_start);                                             \
        return name##_start;                                                                       \
    }
