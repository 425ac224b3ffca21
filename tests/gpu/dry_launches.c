/* Dry launches against real ones, of the same generated kernels. */
#include "base/output.h"
#include "gpu/dry.h"
#include "kernels/generate.h"
#include "kernels/report.h"
#include "kernels/target.h"
#include "launch/axis.h"
#include "tests/support/support.h"

enum {
    KERNELS = 120,
    LAUNCHES_EACH = 25
};

static Launch launches[KERNELS * LAUNCHES_EACH];
static Cell dry_cells[COUNT_OF(launches)];
static Cell real_cells[COUNT_OF(launches)];

/* The first few have what a graph alone gets wrong. */
static KernelNeeds next_kernel(const Setup *gpu, size_t index)
{
    static const char *const chosen[] = {"--explicit-cluster", "--local 600000", "--local 4096"};
    Launch launch = launch_from(index < COUNT_OF(chosen) ? chosen[index] : "");
    if (index >= COUNT_OF(chosen))
        launch.kernel = random_kernel(gpu->device.reported.of);
    launch.dynamic_shared_bytes = 1; /* for which the static size is rounded */
    launch_round_up(&launch);
    kernel_choose_isa(&launch.kernel, gpu->ptx_isa);
    return launch.kernel;
}

/* False if it does not load, or comes out with another frame. */
static bool load_generated(Backend *dry, KernelNeeds *needs)
{
    Error error = {0};
    int64_t capability = dry->setup.device.capability;
    AUTO_FREE Bytes ptx =
        kernel_generate(&(Recipe){*needs, capability, kernel_spare_regs(capability, 0)});
    ck_assert(output_replace("k.ptx", (Bytes){ptx.data, ptx.size + 1}, FILE_DISPOSABLE, &error));
    const LoadedModule *module = dry_load(dry, (ModulePlace){"k.ptx", 0, ptx.size + 1}, &error);
    ck_assert_msg(module, "%s", error.message);
    FOR_EACH (kernel, module->kernels, module->count) {
        if (!text_equal(kernel->name, KERNEL_NAME))
            continue;
        dry_choose(dry, kernel - module->kernels);
        needs->regs = needs->regs == UNKNOWN ? UNKNOWN : kernel->resources.regs;
        return kernel->resources.local_bytes == number_or(needs->local_bytes, 0);
    }
    return false;
}

static size_t try_dry(const GpuOptions *options)
{
    Error error = {0};
    Backend *dry = dry_open(options, &error);
    ck_assert_msg(dry, "%s", error.message);
    size_t count = 0;
    for (size_t i = 0; i < KERNELS; i++) {
        KernelNeeds needs = next_kernel(&dry->setup, i);
        if (!kernel_can_generate(&needs) || !load_generated(dry, &needs))
            continue;
        FOR_EACH (launch, launches + count, LAUNCHES_EACH) {
            *launch = random_launch(&needs, dry->setup.device.reported.of);
            launch->via = VIA_DRY;
        }
        ck_assert_msg(
            dry->run(dry, &(Batch){launches + count, dry_cells + count, LAUNCHES_EACH}, &error),
            "%s", error.message);
        count += LAUNCHES_EACH;
    }
    backend_close(dry);
    return count;
}

TEST_EACH(the_driver_answers_a_dry_launch_as_it_does_a_real_one, API_COUNT)
{
    Error error = {0};
    GpuOptions options = {"0", (Api)_i, ROUTE_JIT, UNKNOWN, DEFAULT_TIMEOUT_S};
    size_t count = try_dry(&options);
    FOR_EACH (launch, launches, count)
        launch->via = VIA_STREAM;
    Backend *gpu = gpu_open(&options, &error);
    ck_assert_msg(gpu && gpu->run(gpu, &(Batch){launches, real_cells, count, {1, true}}, &error),
                  "%s", error.message);
    size_t compared = 0;
    size_t accepted = 0;
    size_t differing = 0;
    for (size_t i = 0; i < count; i++) {
        Cell dry = dry_cells[i];
        Cell real = real_cells[i];
        /* A launch that would run too long is itself tried only as a graph node. */
        if (dry.outcome == OUTCOME_SKIPPED || real.outcome == OUTCOME_SKIPPED ||
            real.remark == REMARK_GRAPH)
            continue;
        compared++;
        accepted += dry.outcome == OUTCOME_ACCEPTED;
        if (cell_works(dry) == cell_works(real) && dry.error == real.error)
            continue;
        AUTO_FREE char *flags = flags_text(&launches[i]);
        printf("%s\n  dry: %s; real: %s\n", flags, cell_text(dry).text, cell_text(real).text);
        differing++;
    }
    printf("%zu dry launches were compared, and %zu of them accepted\n", compared, accepted);
    ck_assert_uint_eq(differing, 0);
    ck_assert(compared > count / 2 && accepted > compared / 5 && accepted < compared * 4 / 5);
    backend_close(gpu);
}
