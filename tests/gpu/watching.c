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

TEST(the_program_sees_the_same_errors_as_without_watch)
{
    Bytes names;
    FILE *out = text_stream(&names);
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        fprintf(out, "%s fine ", calls[i].name);
    fclose(out);
    EXPECT_EXIT(0, "cmp <(" PROGRAMS "calls %s) <(shmoo watch " PROGRAMS "calls %s | tee seen)",
                names.data, names.data);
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

TEST_EACH(failures_inside_frameworks_get_their_cause, COUNT_OF(framework_slips))
{
    const Slip *slip = &framework_slips[_i];
    int status = shell("shmoo watch --error-exitcode 7 -- python3 "
                       "$SHMOO_SOURCE/tests/programs/frameworks.py %s",
                       slip->name);
    if (strstr(last_messages, "ModuleNotFoundError")) {
        printf("NOT RUN: %s, as its framework is not installed\n", slip->name);
        return;
    }
    expect_slip_reported(slip);
    ck_assert_int_eq(status, 7);
}

TEST_EACH(a_broken_declaration_gets_its_cause, COUNT_OF(broken_declarations))
{
    EXPECT_EXIT(0, "shmoo watch -- " PROGRAMS "declared %s", broken_declarations[_i].name);
    expect_slip_reported(&broken_declarations[_i]);
}
