/* The injected library, in a program that runs on the test device. */
#include "tests/support/support.h"

#define WATCH "shmoo watch --log log.jsonl "
#define GUEST "-- $SHMOO_BUILD/tests/guest "

TEST(a_launch_that_both_domains_see_is_reported_once_with_its_caller)
{
    use_test_device("");
    EXPECT_EXIT(0, WATCH GUEST "start 512 513");
    ck_assert_str_eq(last_output, "0\n701\n");
    EXPECT_MESSAGE("#1 FAILED blur(float*)\n  call cudaLaunchKernel returned \"too many resources");
    EXPECT_MESSAGE("grid 1, block 513, 0 dynamic shared bytes\n  has 103 registers");
    EXPECT_MESSAGE("from take_step at ");
    EXPECT_MESSAGE("tests/watch/guest.c:");
    EXPECT_MESSAGE("Cause: registers\nAs flags: --block 513 --regs 103 --static-shared 0 --params "
                   "0 --local 0\n");
    EXPECT_MESSAGE("2 launches in 1 process, 1 failed\n");
    EXPECT_NOT_IN(last_messages, "#2");
}

TEST(a_launch_that_only_the_runtime_sees_still_has_its_kernels_resources)
{
    use_test_device("");
    EXPECT_EXIT(0, WATCH GUEST "start old-runtime 2000");
    EXPECT_MESSAGE("(cudaErrorInvalidConfiguration, 9)");
    EXPECT_MESSAGE("Cause: block-threads");
    EXPECT_MESSAGE("--block 512 (predicted)");
}

TEST(resources_are_not_taken_from_another_kernel_of_the_same_name)
{
    use_test_device("");
    EXPECT_EXIT(0, WATCH GUEST "start namesake old-runtime 2000");
    EXPECT_MESSAGE("Cause: block-threads");
    EXPECT_NOT_IN(last_messages, "registers");
}

TEST(a_kernel_that_takes_over_anothers_handle_is_no_repeat)
{
    use_test_device("");
    EXPECT_EXIT(0, WATCH GUEST "start 600 rename 600");
    EXPECT_MESSAGE("#1 1 x registers blur(float*)\n #2 1 x registers sharpen");
}

TEST(stray_bytes_are_not_shown_as_a_name)
{
    use_test_device("");
    EXPECT_EXIT(0, WATCH GUEST "start stray-name old-runtime 2000");
    EXPECT_MESSAGE("#1 FAILED an unknown kernel");
}

TEST(a_sticky_error_is_reported_once_and_not_blamed_on_the_launch)
{
    use_test_device("sticky=77");
    EXPECT_EXIT(0, WATCH GUEST "start 77 600 32 2000");
    ck_assert_str_eq(last_output, "0\n700\n700\n700\n");
    EXPECT_MESSAGE("#1 STICKY ERROR at blur(float*)");
    EXPECT_MESSAGE("It comes from EARLIER work, not from this call");
    EXPECT_MESSAGE("#1 3 x sticky");
    EXPECT_NOT_IN(last_messages, "Cause:");
    EXPECT_EXIT(0, "grep '\"type\":\"sticky\",\"number\":1,\"cause\":null' log.jsonl");

    EXPECT_EXIT(0, "CUDA_LAUNCH_BLOCKING=1 " WATCH GUEST "start 77 600");
    EXPECT_MESSAGE("a launch waits for its kernel");
    EXPECT_NOT_IN(last_messages, "EARLIER");
}

TEST(a_rejection_within_every_limit_gets_no_cause)
{
    use_test_device("hole=100");
    EXPECT_EXIT(0, WATCH GUEST "start 100");
    EXPECT_MESSAGE("Cause: unexplained");
    EXPECT_NOT_IN(last_messages, "Fixes");
}

TEST(a_broken_rule_is_no_cause_of_an_error_that_it_does_not_give)
{
    use_test_device("shape_error=999");
    EXPECT_EXIT(0, WATCH GUEST "start 2000");
    EXPECT_MESSAGE("Cause: unexplained");
}

TEST(repeats_in_threads_and_child_processes_are_counted_exactly)
{
    use_test_device("");
    EXPECT_EXIT(0, WATCH "-- sh -c 'for i in 1 2 3; do $0 start threads & done; wait' "
                         "$SHMOO_BUILD/tests/guest");
    EXPECT_MESSAGE("12000 launches in 3 processes, 12000 failed\n #1 12000 x registers blur");
    EXPECT_NOT_IN(last_messages, "#2");
}

TEST(failures_past_the_ledgers_room_are_still_counted)
{
    use_test_device("");
    EXPECT_EXIT(0, WATCH GUEST "start many 2>&1 | tail -n 24");
    EXPECT_OUTPUT("5000 launches in 1 process, 5000 failed");
    EXPECT_OUTPUT("904 more were only counted");
    EXPECT_EXIT(0, "wc -l < log.jsonl");
    ck_assert_str_eq(last_output, "4097\n");
}

TEST(a_program_that_is_killed_loses_no_report)
{
    use_test_device("");
    EXPECT_EXIT(128 + 9, WATCH GUEST "start 32 600 die; exit $?");
    EXPECT_MESSAGE("Cause: registers");
    EXPECT_MESSAGE("2 launches in 1 process, 1 failed");
}

TEST(a_fault_in_the_library_spares_the_program_and_its_handlers)
{
    use_test_device("");
    EXPECT_EXIT(0, WATCH GUEST "start ignore-faults wild-name 600 700 32 ignore-faults");
    EXPECT_OUTPUT("701\n701\n0\nfaults were ignored\n");
    EXPECT_MESSAGE("the watcher met a bad address");
    EXPECT_MESSAGE("3 launches in 1 process, 2 failed");
}

TEST(another_profiler_is_named_and_the_program_runs)
{
    use_test_device("");
    EXPECT_EXIT(0, WATCH GUEST "profile start 600");
    ck_assert_str_eq(last_output, "701\n");
    EXPECT_MESSAGE("could not watch 1 process: another profiler is attached");
    EXPECT_NOT_IN(last_messages, "0 failed");
    EXPECT_EXIT(3, WATCH "--error-exitcode 9 " GUEST "profile start 600");
}

TEST(a_driver_that_has_no_cupti_is_named_and_the_program_runs)
{
    use_test_device("driver=3000");
    EXPECT_EXIT(0, WATCH GUEST "start 600");
    ck_assert_str_eq(last_output, "701\n");
    EXPECT_MESSAGE("CUPTI 3 is missing");
}

TEST(the_library_is_idle_without_its_ledger)
{
    use_test_device("");
    EXPECT_EXIT(0, WATCH "-- bash -c 'SHMOO_WATCH=${SHMOO_WATCH/:/:0} $0 start 600' "
                         "$SHMOO_BUILD/tests/guest");
    ck_assert_str_eq(last_output, "701\n");
    EXPECT_MESSAGE("never loaded");
}

TEST(the_library_exports_only_its_entry)
{
    EXPECT_EXIT(0, "nm -D --defined-only $SHMOO_BUILD/libshmoo-watch.so | grep ' T ' | cut -c20-");
    ck_assert_str_eq(last_output, "InitializeInjection\n");
}
