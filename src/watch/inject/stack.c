#include "watch/inject/stack.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <pthread.h>

/* The unwinder may hold a lock of the loader, which a forked child would never get back. */
static pthread_mutex_t unwinding = PTHREAD_MUTEX_INITIALIZER;

static void lock(void)
{
    pthread_mutex_lock(&unwinding);
}

static void unlock(void)
{
    pthread_mutex_unlock(&unwinding);
}

void stack_prepare(void)
{
    /* The first call loads the unwinder, which is best not done under the lock. */
    backtrace(&(void *){NULL}, 1);
    pthread_atfork(lock, unlock, unlock);
}

Stack stack_capture(void)
{
    Stack stack = {0};
    lock();
    stack.count = backtrace(stack.returns, COUNT_OF(stack.returns));
    unlock();
    return stack;
}

static bool is_watcher_or_cuda(const char *module)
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
        if (stack_locate((const char *)stack->returns[i] - 1, &frames[count]) &&
            (count > 0 || !is_watcher_or_cuda(frames->module)))
            count++;
    return count;
}
