/* watch, on the programs in tests/programs. They need capability 9.0 or later, for clusters. */
#include "tests/support/support.h"

#define PROGRAMS "$SHMOO_BUILD/tests/programs/"

TEST_EACH(each_classic_slip_gets_its_cause, COUNT_OF(slips))
{
    EXPECT_EXIT(7, "shmoo watch --error-exitcode 7 -- " PROGRAMS "%s", slips[_i].name);
    expect_slip_reported(&slips[_i]);
    EXPECT_MESSAGE(phrase("from main at ./tests/programs/%s.cu:", slips[_i].name).text);
    EXPECT_MESSAGE("1 launch in 1 process, 1 failed");
}

TEST_EACH(each_kind_of_call_is_seen_once, 2 * COUNT_OF(calls))
{
    const Slip *call = &calls[_i / 2];
    EXPECT_EXIT(0, "shmoo watch -- " PROGRAMS "calls%s %s", _i % 2 ? "-per-thread" : "",
                call->name);
    expect_slip_reported(call);
}

TEST_EACH(the_program_sees_the_same_errors_as_without_watch, 2)
{
    Bytes names;
    FILE *out = text_stream(&names);
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        fprintf(out, "%s fine ", calls[i].name);
    fclose(out);
    EXPECT_EXIT(0, "cmp <(" PROGRAMS "calls %s) <(shmoo watch %s " PROGRAMS "calls %s | tee seen)",
                names.data, _i ? "--light" : "", names.data);
    EXPECT_EXIT(0, "cat seen");
    EXPECT_OUTPUT("beside-capture: 0, last error 701, then 0");
    free(names.data);
}

TEST(a_launch_that_starts_cuda_has_its_kernels_name)
{
    EXPECT_EXIT(0, "shmoo watch " PROGRAMS "first-call");
    expect_slip_reported(&(Slip){.kernel = "early()", "zero-dim", "0 static shared bytes"});
}

TEST(an_optin_that_never_reaches_the_driver_is_seen)
{
    EXPECT_EXIT(7, "shmoo watch --error-exitcode 7 " PROGRAMS "calls host-function-optin");
    expect_slip_reported(
        &(Slip){.kernel = "an unknown kernel", "unexplained", "opt-in to 1 bytes"});
}

TEST(a_truncated_shared_size_is_a_warning)
{
    EXPECT_EXIT(0, "shmoo watch --error-exitcode 7 " PROGRAMS "calls truncated captured-truncated");
    EXPECT_MESSAGE("4294967312 became 16");
    EXPECT_MESSAGE("0 failed; 2 truncated");
}

TEST(threads_and_child_processes_are_counted_together)
{
    EXPECT_EXIT(0, "shmoo watch -- sh -c '$0 threads & $0 threads; wait' " PROGRAMS "calls");
    EXPECT_MESSAGE("16000 launches in 2 processes, 8000 failed\n #1 8000 x registers");
}

/* False if its framework is not installed. */
static bool watch_framework(const char *flags, const char *name, int expected_status)
{
    int status = shell("cp $SHMOO_SOURCE/tests/programs/frameworks.py .; "
                       "shmoo watch --error-exitcode 7 %s -- python3 frameworks.py %s",
                       flags, name);
    if (strstr(last_messages, "ModuleNotFoundError")) {
        printf("NOT RUN: %s, as its framework is not installed\n", name);
        return false;
    }
    ck_assert_msg(status == expected_status, "exit %d:\n%.3000s", status, last_messages);
    return true;
}

TEST_EACH(failures_inside_frameworks_get_their_cause, COUNT_OF(framework_slips))
{
    if (watch_framework("--expect-launches", framework_slips[_i].name, 7))
        expect_slip_reported(&framework_slips[_i]);
}

TEST_EACH(the_optins_that_are_advised_work, 2)
{
    if (watch_framework("--record seen.json", _i ? "numba_opted_in" : "cupy_opted_in", 0))
        EXPECT_EXIT(0, "grep '\"dynamic_shared_bytes\": 65536, \"optin_bytes\": 65536' seen.json");
}

TEST(one_bug_at_many_batch_sizes_is_one_report)
{
    if (!watch_framework("--expect-launches", "batches", 7))
        return;
    EXPECT_MESSAGE("#1 31 x grid-dim");
    EXPECT_MESSAGE("in batches; grid 1x70000 to 1x70030");
    EXPECT_NOT_IN(last_messages, "#2");
}

TEST(kernels_without_an_image_keep_their_names_and_targets)
{
    EXPECT_EXIT(0, "shmoo watch " PROGRAMS "no-image");
    EXPECT_MESSAGE("There is no kernel image for sm_");
    EXPECT_MESSAGE("no-image, with sm_75\n");
    EXPECT_MESSAGE("#1 2 x no-kernel-image first()\n #2 2 x no-kernel-image second()\n");
}

TEST(recorded_launches_fail_on_gpus_with_less_shared_memory)
{
    EXPECT_EXIT(0, "shmoo watch --record seen.json " PROGRAMS "opt-in");
    EXPECT_EXIT(1, "shmoo audit --launches seen.json --model T4 --model 'RTX 4090' --all");
    EXPECT_OUTPUT("T4) 2 1 1 0\n");
    EXPECT_OUTPUT("4090) 2 1 1 0\n");
    EXPECT_OUTPUT("5 --block 128 --grid 5 --dynamic-shared 160000 --optin 160000 tile(float*)");
    EXPECT_NOT_IN(last_output, "resources that were recorded");
}

TEST_EACH(a_broken_declaration_gets_its_cause, COUNT_OF(broken_declarations))
{
    EXPECT_EXIT(0, "shmoo watch -- " PROGRAMS "declared %s", broken_declarations[_i].name);
    expect_slip_reported(&broken_declarations[_i]);
}

/* A block x of 2000 breaks two limits, and the log names the side. */
static void expect_logged(const Slip *slip)
{
    if (!text_equal(slip->cause, "unexplained"))
        EXPECT_MESSAGE(
            phrase("ause: %.*s", text_equal(slip->cause, "block-threads") ? 6 : 32, slip->cause)
                .text);
    EXPECT_MESSAGE("#1 1 x ");
    EXPECT_NOT_IN(last_messages, "shmoo: #2");
    EXPECT_NOT_IN(last_messages, "libcudart_static");
}

TEST_EACH(the_log_alone_shows_each_classic_slip, COUNT_OF(slips))
{
    EXPECT_EXIT(7, "shmoo watch --light --error-exitcode 7 -- " PROGRAMS "%s", slips[_i].name);
    expect_logged(&slips[_i]);
    EXPECT_MESSAGE(phrase(" main at ./tests/programs/%s.cu:", slips[_i].name).text);
}

TEST_EACH(the_log_alone_shows_each_kind_of_call, COUNT_OF(calls))
{
    EXPECT_EXIT(7, "shmoo watch --light --error-exitcode 7 -- " PROGRAMS "calls %s",
                calls[_i].name);
    expect_logged(&calls[_i]);
}

TEST_EACH(the_log_alone_shows_each_broken_declaration, COUNT_OF(broken_declarations))
{
    EXPECT_EXIT(7, "shmoo watch --light --error-exitcode 7 -- " PROGRAMS "declared %s",
                broken_declarations[_i].name);
    expect_logged(&broken_declarations[_i]);
}

TEST_EACH(the_log_alone_shows_failures_inside_frameworks, COUNT_OF(framework_slips))
{
    if (watch_framework("--light", framework_slips[_i].name, 7))
        expect_logged(&framework_slips[_i]);
}

TEST(the_log_leaves_a_profiler_its_events_and_raises_no_false_alarm)
{
    if (!watch_framework("--light", "profiled", 0))
        return;
    EXPECT_OUTPUT("kernels seen: True");
    EXPECT_MESSAGE("0 launches failed");
}
