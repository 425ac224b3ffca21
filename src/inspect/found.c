#include "inspect/found.h"

#include "base/memory.h"
#include "launch/axis.h"

#include <search.h>
#include <string.h>

enum {
    KERNEL_LIMIT = 1000000,
    NAMES_LIMIT_MIB = 256,
    NAMESAKE_LIMIT = 1000, /* they are compared in pairs */
    RESERVED_BYTES = 1024,
    FIRST_WITH_RESERVED = 90
};

FoundKernel found_blank(char *name, Origin origin)
{
    return (FoundKernel){name, UNKNOWN, .origin = origin, .needs = launch_smallest().kernel};
}

void found_set_target(FoundKernel *kernel, const char *digits)
{
    char *end;
    long number = strtol(digits, &end, 10);
    kernel->capability = number >= 10 && number < 1000 ? number : UNKNOWN;
    kernel->exact_target = *end == 'a';
}

Phrase found_target(const FoundKernel *kernel)
{
    if (kernel->capability == UNKNOWN)
        return (Phrase){""};
    return phrase("sm_%ld%s", kernel->capability, kernel->exact_target ? "a" : "");
}

static int by_name_and_target(const void *a, const void *b)
{
    const FoundKernel *pair[] = {a, b};
    int order = strcmp(pair[0]->name, pair[1]->name);
    int64_t keys[2][5];
    for (int i = 0; i < 2; i++) {
        const FoundKernel *kernel = pair[i];
        const int64_t key[] = {kernel->capability, kernel->exact_target, kernel->origin,
                               kernel->needs.regs, kernel->recursive};
        memcpy(keys[i], key, sizeof key);
    }
    for (size_t i = 0; !order && i < COUNT_OF(keys[0]); i++)
        order = (keys[0][i] > keys[1][i]) - (keys[0][i] < keys[1][i]);
    return order ? order : memcmp(&pair[0]->needs, &pair[1]->needs, sizeof(KernelNeeds));
}

bool found_add(FoundKernels *kernels, const FoundKernel *kernel, Error *error)
{
    if (tfind(kernel, &kernels->index, by_name_and_target))
        return true;
    if (kernels->count == KERNEL_LIMIT)
        return FAIL_INPUT(error, "there are over %d kernels, the limit", KERNEL_LIMIT);
    kernels->name_bytes += strlen(kernel->name);
    if (kernels->name_bytes > NAMES_LIMIT_MIB * MIB)
        return FAIL_INPUT(error, "the kernels' names take over %d MiB, the limit", NAMES_LIMIT_MIB);
    FoundKernel *copy = memory_zeroed(1, sizeof *copy);
    *copy = *kernel;
    copy->name = text_copy(kernel->name);
    memory_require(tsearch(copy, &kernels->index, by_name_and_target));
    kernels->count++;
    return true;
}

static bool supersedes(const FoundKernel *later, const FoundKernel *kernel)
{
    if (kernel->origin == ORIGIN_ERROR)
        return later->origin != ORIGIN_ERROR;
    if (kernel->origin == ORIGIN_UNLINKED)
        return later->origin == ORIGIN_LINKED && later->capability == kernel->capability;
    return kernel->origin == ORIGIN_PTXAS && later->origin == ORIGIN_NVLINK &&
           (later->capability == UNKNOWN || later->capability == kernel->capability);
}

static void inherit(FoundKernel *heir, const FoundKernel *kernel)
{
    heir->recursive |= kernel->origin == ORIGIN_ERROR && kernel->recursive;
    heir->refused |= kernel->origin == ORIGIN_ERROR && !kernel->recursive;
    heir->needs.param_bytes = number_or(heir->needs.param_bytes, kernel->needs.param_bytes);
    heir->needs.ptx_isa = number_or(heir->needs.ptx_isa, kernel->needs.ptx_isa);
    /* The linker's complaint about shared memory comes after ptxas's smaller figure. */
    if (kernel->origin == ORIGIN_ERROR)
        heir->needs.static_shared_bytes =
            number_max(heir->needs.static_shared_bytes, kernel->needs.static_shared_bytes);
}

/* nvlink names its target only if there are several, so a lone one is that of ptxas. */
static void infer_link_target(FoundKernel *first, const FoundKernel *end)
{
    const FoundKernel *compiled = NULL;
    for (const FoundKernel *kernel = first; kernel < end; kernel++) {
        if (kernel->origin != ORIGIN_PTXAS)
            continue;
        if (compiled && compiled->capability != kernel->capability)
            return;
        compiled = kernel;
    }
    for (FoundKernel *kernel = first; compiled && kernel < end; kernel++) {
        if (kernel->origin == ORIGIN_NVLINK && kernel->capability == UNKNOWN) {
            kernel->capability = compiled->capability;
            kernel->exact_target = compiled->exact_target;
        }
    }
}

/* Among the entries of one name, marks those that others supersede by freeing their name. */
static void settle_name(FoundKernel *first, FoundKernel *end)
{
    for (FoundKernel *kernel = first; kernel < end; kernel++) {
        bool superseded = false;
        for (FoundKernel *other = first; other < end; other++) {
            if (other->name && supersedes(other, kernel)) {
                inherit(other, kernel);
                superseded = true;
            }
        }
        if (superseded || (kernel->origin == ORIGIN_ERROR && kernel->recursive)) {
            free(kernel->name);
            kernel->name = NULL;
        }
    }
}

bool found_settle(FoundKernels *kernels, Error *error)
{
    FoundKernel *list = kernels->list = memory_zeroed(kernels->count, sizeof *list);
    size_t count = 0;
    while (kernels->index) {
        FoundKernel *root = *(FoundKernel **)kernels->index;
        tdelete(root, &kernels->index, by_name_and_target);
        root->failure = kernels->failure;
        list[count++] = *root;
        free(root);
    }
    qsort(list, count, sizeof *list, by_name_and_target);
    kernels->count = count;
    for (size_t i = NAMESAKE_LIMIT; i < count; i++)
        if (text_equal(list[i].name, list[i - NAMESAKE_LIMIT].name))
            return FAIL_INPUT(error, "%.200s has over %d different reports, the limit",
                              list[i].name, NAMESAKE_LIMIT);
    kernels->count = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && text_equal(list[end].name, list[first].name))
            end++;
        infer_link_target(list + first, list + end);
        settle_name(list + first, list + end);
        for (size_t i = first; i < end; i++)
            if (list[i].name)
                list[kernels->count++] = list[i];
    }
    return true;
}

void found_release(FoundKernels *kernels)
{
    for (size_t i = 0; i < kernels->count; i++)
        free(kernels->list[i].name);
    free(kernels->list);
    free(kernels->failure);
}

static bool includes_reserved(const FoundKernel *kernel, int64_t capability)
{
    int64_t target = number_or(kernel->capability, capability);
    if (kernel->needs.static_shared_bytes < RESERVED_BYTES)
        return false;
    if (kernel->origin == ORIGIN_NVLINK)
        return target == FIRST_WITH_RESERVED;
    return target >= FIRST_WITH_RESERVED &&
           (kernel->origin == ORIGIN_USAGE || kernel->origin == ORIGIN_LINKED);
}

KernelNeeds found_needs(const FoundKernel *kernel, int64_t capability)
{
    KernelNeeds needs = kernel->needs;
    if (includes_reserved(kernel, capability))
        needs.static_shared_bytes -= RESERVED_BYTES;
    if (kernel->recursive)
        needs.local_bytes = UNKNOWN;
    /* The target alone does not say whether its compiler allowed that much. */
    bool built = kernel->origin >= ORIGIN_USAGE || (kernel->exact_target && !kernel->refused);
    needs.arch_specific = built && needs.static_shared_bytes > 48 * KIB;
    return needs;
}

const char *found_caveat(const FoundKernel *kernel, int64_t capability)
{
    if (kernel->origin == ORIGIN_UNLINKED)
        return "it is not device-linked yet, and linking can raise its figures";
    if (kernel->recursive)
        return "it recurses, so its stack size is unknown";
    if (kernel->needs.regs != UNKNOWN && kernel->needs.static_shared_bytes == UNKNOWN)
        return "its report ends early, so its shared memory may have been cut off";
    if (kernel->origin == ORIGIN_USAGE && includes_reserved(kernel, capability))
        return "its SHARED figure is taken to include 1024 reserved bytes, as in a linked "
               "file; give the object itself if it is unlinked";
    return "";
}
