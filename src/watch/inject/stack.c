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
                                        "libcudart.so"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_starts_with(basename(module), names[i]))
            return true;
    return false;
}

void stack_describe(const Stack *stack, Event *event)
{
    for (int i = 0; i < stack->count && event->frame_count < EVENT_FRAME_LIMIT; i++) {
        /* A return address may already be on the next line, or in the next function. */
        const char *call = (const char *)stack->returns[i] - 1;
        Dl_info place;
        struct link_map *module;
        if (!dladdr1(call, &place, (void **)&module, RTLD_DL_LINKMAP) ||
            (event->frame_count == 0 && is_plumbing(module->l_name)))
            continue;
        AUTO_FREE char *path = realpath(*module->l_name ? module->l_name : "/proc/self/exe", NULL);
        Frame *frame = &event->frames[event->frame_count++];
        SET_TEXT(frame->module, path ? path : place.dli_fname);
        SET_TEXT(frame->symbol, place.dli_sname ? place.dli_sname : "");
        frame->offset = (int64_t)((uintptr_t)call - module->l_addr);
    }
}
