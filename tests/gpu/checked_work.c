/* Each check of a result must be able to fail on a real GPU, so one wrong bit is planted in it. */
#include "tests/support/support.h"

static const struct {
    const char *probe, *before, *planted, *check, *words;
} plantings[] = {
    {"fill", "    bar.sync 0;\n    mov.u32 %b, %clock;",
     "mov.u32 %a, %smid; mov.u32 %b, %tid.x; setp.eq.u32 %bad, %a, 17; setp.eq.and.u32 %bad, %b, "
     "200, %bad; @%bad or.b32 %held243, %held243, 0x400;",
     "fault fill/sms FAIL", "a register of SM 17 (thread 200, word 243)"},
    {"fill", "    // A zero and the seed",
     "mov.u32 %a, %smid; mov.u32 %b, %tid.x; setp.eq.u32 %bad, %a, 5; setp.eq.and.u32 %bad, %b, 0, "
     "%bad; @%bad red.shared.and.b32 [dynamic+40000], 0x7fffffff; bar.sync 0;",
     "fault fill/sms FAIL", "the shared memory of SM 5 (byte 40000)"},
    {"spills", "    and.b32 %rounds, %seed, 3;",
     "setp.eq.u32 %more, %number, 7; setp.eq.and.u32 %more, %thread, 0, %more; @%more xor.b32 "
     "%live15, %live15, 1;",
     "fault spills/caps FAIL", "20 launches with a WRONG RESULT"},
    {"features", "    mad.wide.u32 %at, %offset, 1, %box;",
     "mov.u32 %a, %ctaid.x; setp.eq.u32 %more, %a, 31; setp.eq.and.u32 %more, %offset, 500, %more; "
     "@%more xor.b32 %word, %word, 8;",
     "fault features/tensor-copies FAIL", "word 125 of the box at 56,123 of a tensor of 128x255"},
};

TEST_EACH(a_planted_wrong_bit_is_found_and_named, COUNT_OF(plantings))
{
    setenv("PLANTED_BEFORE", plantings[_i].before, 1);
    setenv("PLANTED", plantings[_i].planted, 1);
    EXPECT_EXIT(0, "shmoo run %s -o good.json && shmoo verify good.json", plantings[_i].probe);
    preload("planted_ptx");
    EXPECT_EXIT(1, "shmoo run %s -o bad.json", plantings[_i].probe);
    EXPECT_OUTPUT("WRONG RESULT in");
    EXPECT_EXIT(1, "shmoo verify bad.json --format json");
    EXPECT_OUTPUT(plantings[_i].words);
    EXPECT_CHECK(plantings[_i].check);
}

TEST(live_values_give_the_hosts_results_in_any_shape)
{
    EXPECT_EXIT(0, "shmoo sweep -x block.x=1,5,32,33 -y block.y=1,7,31 -z live-values=1,3,70 "
                   "--grid 3x2x2 --maxrregcount 40 --format csv | grep -c ,pass,");
    ck_assert_str_eq(last_output, "36\n");
    EXPECT_EXIT(0, "shmoo sweep -x threads=256,1024 -y grid.x=2,1M --live-values 200 --format csv");
    EXPECT_OUTPUT("256,2,pass,");
    EXPECT_OUTPUT("1024,2,rejected,registers,launch,");
    EXPECT_OUTPUT("256,1048576,accepted,");
}
