/* Runs recorded on real GPUs. */
#include "tests/support/support.h"
#include "verify/infer.h"

static const char *const recordings[] = {
    "h100", "h100-full", "h200-full", "h100-cudart-12.8", "h100-driver-595", "h100-jit-driver-api",
};

TEST_EACH(the_model_matches_every_recorded_cell, COUNT_OF(recordings))
{
    Results results = load_recording(recordings[_i]);
    ck_assert(results.complete && !results.setup.predicted);
    ck_assert_uint_gt(expect_model_matches(&results), 270000);
    results_release(&results);
}

TEST_EACH(a_healthy_gpu_verifies, COUNT_OF(recordings))
{
    EXPECT_EXIT(0, "shmoo verify $RECORDINGS/%s.json", recordings[_i]);
    EXPECT_OUTPUT("Parameter bytes under PTX ISA 7.8 4096 Guide 12.6, PTX ISA - 4352 allows more "
                  "(known deviation)");
    EXPECT_OUTPUT("the runtime cuts the dynamic shared size to 32 bits");
    EXPECT_NOT_IN(last_output, "Warnings");
    EXPECT_OUTPUT("\nResult = PASS (covers only block, grid, ");
}

TEST_EACH(a_recording_is_read_and_written_whole, COUNT_OF(recordings))
{
    EXPECT_EXIT(0,
                "shmoo plot $RECORDINGS/%s.json --format json | jq -S | cmp - <(jq -S . "
                "$RECORDINGS/%s.json)",
                recordings[_i], recordings[_i]);
}

TEST(the_h100_has_its_known_edges_and_allocation)
{
    Results results = load_recording("h100-full");
    ck_assert_int_eq(edge_value(&results, "grid", "x"), 2147483647);
    ck_assert_int_eq(edge_value(&results, "registers", "threads-at-72"), 896);
    ck_assert_int_eq(edge_value(&results, "shared", "mixed-attribute"), 199680);
    ck_assert_int_eq(edge_value(&results, "local", "allowed"), 523712);
    ck_assert_int_eq(edge_value(&results, "cooperative", "threads-128"), 2112);
    Allocation allocation;
    ck_assert_uint_eq(infer_allocation(&results, &allocation), 1);
    ck_assert(allocation.unit == 256 && allocation.granularity == 4 &&
              allocation.per_block == 65536);
    results_release(&results);
}

TEST(a_frame_reserves_the_same_whatever_the_grid_and_however_often)
{
    EXPECT_EXIT(0, "shmoo plot $RECORDINGS/h100.json local | awk '$NF == 270336 && $(NF-1) == "
                   "$(NF-2) { print $1, $(NF-4), $(NF-3) - $(NF-2) }'");
    ck_assert_str_eq(last_output, "One 2048 264\nOne 4096 792\n4096 4096 792\n");
}

TEST(a_newer_runtime_changes_error_9_to_1)
{
    EXPECT_EXIT(1, "shmoo diff $RECORDINGS/h100-cudart-12.8.json $RECORDINGS/h100.json");
    EXPECT_OUTPUT("runtime 12.8 13.0");
    EXPECT_OUTPUT("from error 9 (cudaErrorInvalidConfiguration) at launch to error 1 "
                  "(cudaErrorInvalidValue) at launch");
    EXPECT_OUTPUT("The changed errors point at the runtime (12.8 to 13.0)");
    EXPECT_EXIT(0, "echo 'error * launch:9 launch:1' > allow && "
                   "shmoo diff $RECORDINGS/h100-cudart-12.8.json $RECORDINGS/h100.json --strict "
                   "--allow allow");
}

TEST(a_newer_user_mode_driver_changes_no_limit)
{
    EXPECT_EXIT(0, "shmoo diff --strict $RECORDINGS/h100.json $RECORDINGS/h100-driver-595.json");
    EXPECT_OUTPUT(" 595.45.04\n");
    EXPECT_OUTPUT("== Behaviour ==\n No difference.");
}

TEST_EACH(an_h100_and_an_h200_differ_only_by_memory, 2)
{
    EXPECT_EXIT(0, "shmoo diff --strict $RECORDINGS/h%d00-full.json $RECORDINGS/h%d00-full.json",
                1 + _i, 2 - _i);
    EXPECT_OUTPUT("NVIDIA H200");
    EXPECT_OUTPUT("Differences that the free memory explains (note) ==\n local/");
}

TEST(the_h100_keeps_to_what_kernels_declare)
{
    unpack_runs("h100");
    Results results = load_results("same-01.json");
    ck_assert_uint_gt(expect_model_matches(&results), 150);
    ck_assert_int_eq(edge_value(&results, "declarations", "barriers-3"), 2772);
    ck_assert_int_eq(edge_value(&results, "declarations", "barriers-16"), 528);
    ck_assert_int_eq(edge_value(&results, "declarations", "constant"), 65536);
    results_release(&results);
}
