/* Repeated runs of real GPUs, and real changes to them, compared again. */
#include "tests/support/support.h"

static const char *const gpus[] = {"h100", "h200"};

SOAK_TEST_EACH(every_count_of_resident_blocks_is_the_predicted_one, COUNT_OF(gpus))
{
    static const char *const runs[] = {"same-01.json", "same-13-shuffled.json", "jit.json"};
    unpack_runs(gpus[_i]);
    FOR_EACH (run, runs, COUNT_OF(runs)) {
        Results results = load_results(*run);
        ck_assert_uint_gt(expect_residency_matches(&results), 6000);
        ck_assert_uint_gt(expect_model_matches(&results), 270000);
        results_release(&results);
    }
}

SOAK_TEST_EACH(twenty_runs_raise_no_alarm_against_any_undisturbed_one, COUNT_OF(gpus))
{
    unpack_runs(gpus[_i]);
    EXPECT_EXIT(0,
                "for old in same-??.json; do for new in same-*; do shmoo diff --strict $old $new "
                "| tail -n 1; done; done | uniq -c");
    EXPECT_OUTPUT("240 Result = PASS");
    EXPECT_EXIT(0, "shmoo diff same-*");
    EXPECT_EXIT(0, "for run in same-*; do shmoo verify $run || exit; done");
}

TEST_EACH(a_neighbour_spoils_host_times_and_says_so, COUNT_OF(gpus))
{
    unpack_runs(gpus[_i]);
    EXPECT_EXIT(0, "shmoo diff same-01.json same-16-busy.json");
    EXPECT_OUTPUT("no value in the new run (32 launches)");
    EXPECT_OUTPUT("new: Another job keeps the GPU busy, so host times are skipped.");
    EXPECT_EXIT(0, "shmoo diff same-20-loaded.json same-01.json --format junit");
    EXPECT_OUTPUT("<skipped");
    EXPECT_EXIT(0, "shmoo diff same-20-loaded.json same-01.json");
    EXPECT_OUTPUT("old: Other work loaded the host's processors");
}

static const struct {
    const char *variable, *change;
} variables[] = {
    {"CUDA_LAUNCH_BLOCKING", "queue-depth from 1020 to 0 (-100.0%)"},
    {"CUDA_SCALE_LAUNCH_QUEUES", "queue-depth from 1020 to 508 (-50.2%)"},
    {"CUDA_DEVICE_MAX_CONNECTIONS", "cost/context: context-ms from 1"},
};

TEST_EACH(a_variable_fails_on_what_was_measured_and_is_named, COUNT_OF(gpus) * COUNT_OF(variables))
{
    const char *variable = variables[_i / 2].variable;
    unpack_runs(gpus[_i % 2]);
    EXPECT_EXIT(1, "shmoo diff same-01.json %s.json", variable);
    EXPECT_OUTPUT(variables[_i / 2].change);
    EXPECT_OUTPUT(phrase("This points at %s (none to", variable).text);
}

TEST(a_newer_driver_is_seen_both_ways)
{
    unpack_runs("h100");
    EXPECT_EXIT(0, "shmoo diff same-01.json other-driver.json");
    EXPECT_OUTPUT("cost/submit-grid 3.66 3.15 us -13.9% 4%");
    EXPECT_OUTPUT("submit-us from 3.66 to 3.15 (-13.9%)");
    EXPECT_EXIT(1, "shmoo diff other-driver.json same-01.json");
    EXPECT_OUTPUT("queue-depth from 780 to 722 (-7.4%)");
    EXPECT_OUTPUT("This points at the driver");
    EXPECT_EXIT(0, "echo 'value cost/queue-depth' > allow && shmoo diff other-driver.json "
                   "same-01.json --allow allow");
    EXPECT_OUTPUT("submit-us from 3.15 to 3.66 (+16.2%)");
    EXPECT_EXIT(1, "shmoo diff other-driver.json same-01.json --allow allow --tolerance 5");
}

TEST(a_released_baseline_passes_and_says_that_it_holds_no_costs)
{
    unpack_runs("h100");
    EXPECT_EXIT(0, "shmoo diff $SHMOO_SOURCE/tests/released/c1c48ff/h100.json same-01.json");
    EXPECT_OUTPUT("The older run holds no costs");
}

TEST(a_page_names_both_runs_and_draws_the_ratio)
{
    unpack_runs("h100");
    EXPECT_EXIT(
        0,
        "shmoo diff same-01.json other-driver.json -o diff.html && grep -v data:image diff.html");
    EXPECT_OUTPUT("New: NVIDIA H100 80GB HBM3, driver 595.45.04");
    EXPECT_OUTPUT("orange is worse, and blue better");
}

TEST(a_graph_has_the_same_limits_and_takes_memory_by_its_size)
{
    unpack_runs("h100");
    Results results = load_results("same-01.json");
    ck_assert_int_eq(edge_value(&results, "graphs", "registers"), 512);
    ck_assert_int_eq(edge_value(&results, "graphs", "opted-in"), 232448);
    ck_assert_int_eq(edge_value(&results, "graphs", "params"), 32764);
    const Part *memory = results_find(&results, PART_SWEEP, &(Label){"graphs", "memory"});
    /* 1,000 nodes of 32,764 bytes */
    ck_assert_double_eq_tol(part_sample(memory, 5).value, 33, 3);
    results_release(&results);
}
