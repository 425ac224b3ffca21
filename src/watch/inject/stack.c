#include "watch/inject/stack.h"

#include "base/memory.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <string.h>

Stack stack_capture(void)
{
    Stack stack = {0};
    stack.count = backtrace(stack.returns, COUNT_OF(stack.returns));
    return stack;
}

static bool is_plumbing(const char *module)
{
    static const char *const names[] = {"libshmoo-watch.so", "libcupti.so", "libcuda.so",
                                        "libcudart.so", "libasan.so"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_starts_with(basename(module), names[i]))
            return true;
    return false;
}

bool stack_locate(const void *address, Frame *frame)
{
    Dl_info place;
    struct link_map *module;
    if (!dladdr1(address, &place, (void **)&module, RTLD_DL_LINKMAP))
        return false;
    AUTO_FREE char *path = realpath(*module->l_name ? module->l_name : "/proc/self/exe", NULL);
    SET_TEXT(frame->module, path ? path : place.dli_fname);
    SET_TEXT(frame->symbol, place.dli_sname ? place.dli_sname : "");
    frame->offset = (int64_t)((uintptr_t)address - module->l_addr);
    return true;
}

size_t stack_describe(const Stack *stack, Frame *frames, size_t limit)
{
    size_t count = 0;
    /* A return address may already be on the next line, or in the next function. */
    for (int i = 0; i < stack->count && count < limit; i++)
        count += stack_locate((const char *)stack->returns[i] - 1, &frames[count]) &&
                 (count > 0 || !is_plumbing(frames->module));
    return count;
}
