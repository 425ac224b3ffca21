/* An experiment with a kernel of its own, whose result is checked. This one is the checking kernel
 * under another text, since the test device runs no other for it. */
#include "gpu/gpu.h"
#include "gpu/group.h"
#include "kernels/generate.h"
#include "probes/probe.h"
#include "sweep/engine.h"
#include "tests/support/support.h"

static Bytes write_echo(const Recipe *recipe)
{
    Recipe plain = *recipe;
    plain.source = NULL;
    plain.needs.static_shared_bytes = 4096;
    return kernel_generate(&plain);
}

/* It expects the wrong token of a block of 3 threads. */
static void check_echo(const JobGroup *group)
{
    const Launch *launch = &group->jobs->launch;
    Report report = {0};
    if (!checked_launch(group, launch, 0x2b, &report, sizeof report))
        return;
    int64_t shared_bytes = group->context->kernels[group->jobs->slot].measures.static_shared_bytes;
    checked_compare(group, 4096, shared_bytes, "the shared bytes of its own kernel");
    checked_compare(group, launch->block.x == 3 ? 0x2a : 0x2b, report.token, "the token");
}

EXPERIMENT(9000, "echo", "Echo", .check = check_echo, .source = write_echo, .takes_launch = true);

static void plan_echo(Plan *plan)
{
    plan_observation(plan, (ObservationPlan){"plain", "The usual kernel"});
    plan_observation(plan, (ObservationPlan){"one", "Echo", "--experiment echo"});
    plan_sweep(plan, (SweepPlan){"many", "Echoes", "--experiment echo", "threads=1:4"});
}

static const Probe echo_probe = {0, "echo", "", plan_echo};

TEST_EACH(a_checked_kernel_is_built_by_either_route_and_saves_what_it_expected_and_got, 2)
{
    if (_i == ROUTE_NVCC)
        use_nvcc_route();
    else
        use_test_device("");
    load_test_device();
    Error error = {0};
    Backend *gpu = gpu_open(&(GpuOptions){"0", API_DRIVER, (Route)_i, UNKNOWN, 15}, &error);
    ck_assert_msg(gpu, "%s", error.message);
    Results run = {0};
    ck_assert(probe_plan(&echo_probe, &gpu->setup, DEPTH_NORMAL, &run, &error) &&
              engine_run(&run, gpu, &(EngineOptions){UNKNOWN}, &error));
    backend_close(gpu);
    save_results(&run, "run.json");
    results_release(&run);

    run = load_results("run.json");
    save_results(&run, "again.json");
    results_release(&run);
    EXPECT_EXIT(0, "jq -c '.route, (.observations[] | [.cell.outcome, .readbacks]), "
                   ".sweeps[0].readbacks' again.json | tr -d '\"'");
    EXPECT_OUTPUT(phrase("%s\n[pass,null]\n[pass,[{cell:0,expected:43,got:43,detail:the token}]]\n"
                         "[{cell:2,expected:42,got:43,detail:the token}]\n",
                         route_names[_i])
                      .text);
}

TEST(the_model_predicts_nothing_for_a_checked_kernel)
{
    Setup setup = setup_blank();
    setup.predicted = true;
    setup.device.capability = 90;
    Results plan = {0};
    ck_assert(probe_plan(&echo_probe, &setup, DEPTH_NORMAL, &plan, &(Error){0}));
    ck_assert_uint_eq(plan.part_count, 1);
    ck_assert_str_eq(plan.parts->label.name, "plain");
    results_release(&plan);
}
