/* Seeded random launches with every resource near its limit at once. */
#include "base/random.h"
#include "tests/support/support.h"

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

static Shape random_block(void)
{
    return one_in(2) ? (Shape){near(128 * (1 + up_to(7))), 1, 1}
                     : (Shape){1 + up_to(20), 1 + up_to(12), 1 + up_to(4)};
}

static void declare_clusters(KernelNeeds *needs)
{
    if (one_in(8))
        needs->required_cluster = (Shape){1 + up_to(8), 1 + one_in(4), 1};
    else if (one_in(8))
        needs->max_cluster = 1 + up_to(16);
    needs->explicit_cluster = one_in(12);
    needs->blocks_are_clusters = shape_is_given(needs->required_block) &&
                                 shape_is_given(needs->required_cluster) && !one_in(3);
    needs->arch_specific = one_in(12);
    if (needs->arch_specific)
        needs->static_shared_bytes = one_in(4) ? near(227 * KIB) : up_to(200 * KIB);
}

KernelNeeds random_kernel(const int64_t *limit)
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
    if (needs.launch_bounds == UNKNOWN && one_in(4))
        needs.required_block = random_block();
    needs.barriers = one_in(4) ? 1 + up_to(16) : UNKNOWN;
    needs.constant_bytes = one_in(8) ? near(one_in(2) ? 64 * KIB : 4 * KIB) : UNKNOWN;
    if (limit[LIMIT_CLUSTER] != 0)
        declare_clusters(&needs);
    return needs;
}

Launch random_launch(const KernelNeeds *needs, const int64_t *limit)
{
    Launch launch = launch_smallest();
    launch.kernel = *needs;
    launch.block = random_block();
    if (shape_is_given(needs->required_block) && !one_in(5))
        launch.block = one_in(3) ? (Shape){1, 1, 1} : needs->required_block;
    launch.grid = (Shape){1 + up_to(300), one_in(20) ? near(65535) : 1, 1};
    int64_t room = (one_in(2) ? 48 * KIB : limit[LIMIT_OPTIN_SHARED]) - needs->static_shared_bytes;
    launch.dynamic_shared_bytes = one_in(3) ? near(room) : up_to(1) * up_to(8 * KIB);
    if (one_in(3))
        launch.optin_bytes = one_in(2) ? OPTIN_MAX : near(launch.dynamic_shared_bytes);
    /* Where a cooperative launch in clusters ends is known only roughly. */
    bool is_clustered = shape_is_given(needs->required_cluster);
    launch.cooperative = one_in(5) && !is_clustered && limit[LIMIT_COOPERATIVE] != 0;
    if (!launch.cooperative && one_in(4) && limit[LIMIT_CLUSTER] != 0) {
        launch.cluster = (Shape){1 + up_to(17), 1, 1};
        launch.grid = (Shape){launch.cluster.x * (1 + up_to(3)) + one_in(8), 1, 1};
        launch.nonportable = one_in(2);
    }
    if (is_clustered && !one_in(3)) {
        launch.cluster = one_in(2) ? needs->required_cluster : launch_smallest().cluster;
        launch.grid = (Shape){needs->required_cluster.x * (1 + up_to(3)) + one_in(8), 2, 1};
        launch.nonportable = one_in(2);
    }
    return launch;
}
