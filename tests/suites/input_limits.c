/* Input past a stated limit is refused by name, within 1 GB of memory. */
#include "tests/support/support.h"

/* ASan reserves far more address space than it uses. */
#ifdef __SANITIZE_ADDRESS__
#define CAPPED ""
#else
#define CAPPED "ulimit -v 1000000; "
#endif

TEST_ROWS(an_excess_is_refused_by_name, "excesses.tsv")
{
    EXPECT_EXIT(2, "%s; " CAPPED "shmoo %s", row[0], row[1]);
    EXPECT_MESSAGE(row[2]);
}

TEST(the_largest_plane_opens_within_the_cap)
{
    EXPECT_EXIT(0, "$INPUTS/planes 1 '\"grid.x=1:50000000\"' '1: 50000000*0' > big; " CAPPED
                   "shmoo plot big");
    EXPECT_OUTPUT("pass (50000000)");
}

SOAK_TEST(a_file_that_could_not_be_opened_again_is_not_saved)
{
    EXPECT_EXIT(3, "echo precious > run.json; shmoo sweep -x threads=1 -y grid.x=1:3000000 "
                   "--cluster 2 --model 9.0 -o run.json");
    EXPECT_MESSAGE("run.json was not saved");
    EXPECT_OUTPUT("pass (1500000)");
    EXPECT_EXIT(0, "grep precious run.json");
}

#ifndef __SANITIZE_ADDRESS__
TEST(running_out_of_memory_is_an_error_and_no_shorter_result)
{
    EXPECT_EXIT(3, "seq 300000 | sed \"s/.*/Compiling entry function 'k&' for 'sm_90'\\nUsed 9 "
                   "registers/\" > log; "
                   "ulimit -v 80000; shmoo audit log --format csv");
    ck_assert_str_eq(last_messages, "shmoo: out of host memory\n");
    ck_assert_str_eq(last_output, "");
}
#endif

TEST(a_saved_audit_of_millions_of_values_is_refused_before_it_is_parsed)
{
    EXPECT_EXIT(
        2, "{ echo '{\"kernels\": ['; yes '{},' | head -6000000; echo '{}]}'; } > s.json; " CAPPED
           "shmoo audit s.json");
    EXPECT_MESSAGE("over the limit");
}
