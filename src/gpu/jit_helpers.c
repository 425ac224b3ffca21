#include "gpu/jit_helpers.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "base/process.h"
#include "gpu/context.h"
#include "gpu/driver.h"
#include "gpu/query.h"
#include "gpu/visible.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOST_HELPERS = 8,
    TIMEOUT_MS = 120000,
    POLL_US = 5000
};

static bool driver_keeps_a_cache(void)
{
    const char *disabled = getenv("CUDA_CACHE_DISABLE");
    const char *folder = getenv("CUDA_CACHE_PATH");
    Error ignored = {0};
    if (disabled && text_equal(disabled, "1"))
        return false;
    if (folder && *folder)
        return file_make_folders(folder, &ignored) && access(folder, W_OK) == 0;
    const char *home = getenv("HOME");
    return home && access(home, W_OK) == 0;
}

/* A helper makes no context, so it takes no GPU memory. */
_Noreturn static void help(const char *selector, const JitSource *sources, size_t count,
                           atomic_size_t *next)
{
    Error ignored = {0};
    Device device;
    interrupt_ignore();
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    int64_t position = visible_narrow(selector);
    if (!driver_open(&ignored) ||
        !query_device(position == UNKNOWN ? selector : "0", &device, &ignored))
        _exit(0);

    for (size_t i; (i = (*next)++) < count;) {
        Load load = {.jit_max_regs = sources[i].max_regs};
        Kernel kernel;
        int regs;
        if (context_load_library(sources[i].ptx.data, &load, &kernel) == CUDA_SUCCESS)
            driver.cuKernelGetAttribute(&regs, CU_FUNC_ATTRIBUTE_NUM_REGS, kernel.kernel,
                                        (CUdevice)device.index);
    }
    _exit(0);
}

static int longest_first(const void *a, const void *b)
{
    size_t sizes[] = {((const JitSource *)a)->ptx.size, ((const JitSource *)b)->ptx.size};
    return (sizes[0] < sizes[1]) - (sizes[0] > sizes[1]);
}

bool jit_helpers_compile(const char *selector, JitSource *sources, size_t count, Error *error)
{
    size_t helper_count = (size_t)number_min((int64_t)process_processor_count(), MOST_HELPERS);

    if (helper_count < 2 || !driver_keeps_a_cache())
        return true;
    void *shared = mmap(NULL, sizeof(atomic_size_t), PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    atomic_size_t *next = memory_require(shared == MAP_FAILED ? NULL : shared);
    qsort(sources, count, sizeof *sources, longest_first);
    pid_t helpers[MOST_HELPERS];
    FOR_EACH (pid, helpers, helper_count)
        if ((*pid = process_fork()) == 0)
            help(selector, sources, count, next);

    int64_t deadline = clock_now_ms() + TIMEOUT_MS;
    FOR_EACH (pid, helpers, helper_count) {
        bool running = *pid > 0;
        while (running && (running = waitpid(*pid, NULL, WNOHANG) == 0) &&
               clock_now_ms() < deadline && interrupt_check(error))
            usleep(POLL_US);
        if (running)
            process_kill(*pid);
    }
    munmap(shared, sizeof(atomic_size_t));
    return interrupt_check(error);
}
