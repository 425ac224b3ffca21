/* Random launches with every resource near its limit at once. */
#include "base/random.h"
#include "gpu/gpu.h"
#include "tests/support/support.h"

enum {
    KERNELS = 200,
    LAUNCHES = 10000
};

static uint64_t seed = 1;

static int64_t up_to(int64_t largest)
{
    return (int64_t)random_below(&seed, (uint64_t)largest + 1);
}

static bool one_in(int64_t chances)
{
    return up_to(chances - 1) == 0;
}

static int64_t near(int64_t limit)
{
    return number_max(limit - 2 + up_to(3), 0);
}

static KernelNeeds random_kernel(void)
{
    KernelNeeds needs = launch_smallest().kernel;
    needs.regs = one_in(5) ? UNKNOWN : up_to(255);
    needs.static_shared_bytes = one_in(8) ? near(48 * KIB) : up_to(1) * up_to(48 * KIB);
    if (one_in(4))
        needs.args = up_to(1000);
    else
        needs.param_bytes = one_in(8) ? near(32764) : up_to(5000);
    needs.local_bytes = one_in(40) ? 600 * KIB : up_to(1) * up_to(1100);
    needs.launch_bounds = one_in(4) ? 1 + up_to(1023) : UNKNOWN;
    return needs;
}

static Launch random_launch(const KernelNeeds *needs, const int64_t *limit)
{
    Launch launch = launch_smallest();
    launch.kernel = *needs;
    launch.block = one_in(2) ? (Shape){near(128 * (1 + up_to(7))), 1, 1}
                             : (Shape){1 + up_to(20), 1 + up_to(12), 1 + up_to(4)};
    launch.grid = (Shape){1 + up_to(300), one_in(20) ? near(65535) : 1, 1};
    int64_t room = (one_in(2) ? 48 * KIB : limit[LIMIT_OPTIN_SHARED]) - needs->static_shared_bytes;
    launch.dynamic_shared_bytes = one_in(3) ? near(room) : up_to(1) * up_to(8 * KIB);
    if (one_in(3))
        launch.optin_bytes = one_in(2) ? OPTIN_MAX : near(launch.dynamic_shared_bytes);
    launch.cooperative = one_in(5) && limit[LIMIT_COOPERATIVE] != 0;
    if (!launch.cooperative && one_in(4) && limit[LIMIT_CLUSTER] != 0) {
        launch.cluster = (Shape){1 + up_to(17), 1, 1};
        launch.grid = (Shape){launch.cluster.x * (1 + up_to(3)) + one_in(8), 1, 1};
        launch.nonportable = one_in(2);
    }
    return launch;
}

TEST_EACH(the_model_and_the_gpu_agree_on_random_mixtures, API_COUNT)
{
    Error error = {0};
    Backend *gpu =
        gpu_open(&(GpuOptions){"0", (Api)_i, ROUTE_DEFAULT, UNKNOWN, DEFAULT_TIMEOUT_MS}, &error);
    ck_assert_msg(gpu, "%s", error.message);
    static KernelNeeds kernels[KERNELS];
    static Launch launches[LAUNCHES];
    static Cell cells[LAUNCHES];
    for (size_t i = 0; i < KERNELS; i++)
        kernels[i] = random_kernel();
    for (size_t i = 0; i < LAUNCHES; i++)
        launches[i] = random_launch(&kernels[up_to(KERNELS - 1)], gpu->setup.device.reported.of);
    ck_assert(gpu->run(gpu, &(Batch){launches, cells, LAUNCHES, {1, false}}, &error));

    size_t working = 0;
    for (size_t i = 0; i < LAUNCHES; i++) {
        expect_prediction(&gpu->setup, gpu->setup.api, launches[i], cells[i]);
        working += cell_works(cells[i]);
    }
    ck_assert(working > LAUNCHES / 5 && working < LAUNCHES * 4 / 5);
    backend_close(gpu);
}
