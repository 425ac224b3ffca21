/* What a plot says in words, and how its colours read. */
#include "plots/outcomes.h"
#include "plots/scale.h"
#include "tests/support/support.h"

#define SWEEP "shmoo sweep --model H100 --sms 132 "

static const char *const captions[][2] = {
    {"-x threads=1:1056 -y regs=24:255", "1024 threads up to 64 registers; 256 from 169."},
    {"-x threads=128:1024:128 -y regs=32:128:32",
     "1024 threads (the most tried) up to 64 registers; 512 at 128."},
    {"-x threads=1:8", "every launch works, up to 8 threads."},
    {"-x threads=0:4", "every launch but the empty ones works, up to 4 threads."},
    {"-x threads=2000,3000", "every launch is rejected, the first for block-threads."},
    {"-x threads=0:2048:512",
     "works up to 1024 threads (next tried: 1536); beyond that, rejected: block-threads."},
    {"-x threads=1,2 -y grid.y=65535,65536",
     "works up to grid y = 65535, for any threads per block; beyond that, rejected: grid-dim."},
    {"-x block.x=1:39 -y block.y=1:39",
     "block x times block y works up to 1024; the next tried, 1026, is rejected."},
    {"-x dynamic-shared=0:56K:1K -y static-shared=0:56K:4K",
     "plus static shared bytes works up to 49152; the next tried, 50176, is rejected; nothing "
     "tried works from 53248 static shared bytes."},
    {"-x grid.x=1:40 -y cluster.x=1:12",
     "only where grid x is a multiple of cluster x; nothing tried works from cluster x = 9."},
    {"-x grid.x=1:40 --cluster 2",
     "20 of 40 launches work, and no single edge divides them from the rest."},
    {"-x grid.x=8,12,16,17 --cluster 4", "3 of 4 launches work"},
    {"-x threads=32:256:32 -y launch-bounds=0,64,128,256", "22 of 32 launches work"},
    {"-x grid.x=1,8G", "1 launch working, 1 skipped."},
    {"-x threads=1,1024 --measure blocks-per-sm",
     "resident blocks per SM: 32 at 1 thread, falling to 2 at 1024 threads."},
    {"-x threads=1024,2048 --measure blocks-per-sm", "2 wherever it launches. Rejected: 1 launch."},
    {"-x threads=2048 --measure occupancy", "every launch is rejected"},
};

TEST_EACH(a_caption_says_what_the_cells_show, COUNT_OF(captions))
{
    EXPECT_EXIT(0, SWEEP "--width 300 %s | grep '^  Predicted: '", captions[_i][0]);
    EXPECT_OUTPUT(captions[_i][1]);
}

TEST(a_caption_hides_neither_a_hole_nor_what_was_not_run)
{
    EXPECT_EXIT(0, "shmoo plot $RECORDINGS/h100.json grid/xy --width 300");
    EXPECT_OUTPUT("launches were accepted, but not run.");
    use_test_device("hole=333");
    EXPECT_EXIT(0, "shmoo sweep -x threads=300:400");
    EXPECT_OUTPUT("100 launches working, 1 with an UNEXPECTED result.");
}

/* A sweep, and the values on its lines. */
static const char *const limits[][2] = {
    {"-x params=16:64K:x2 -y threads=1,32", "32764 →\n"},
    {"-x grid.x=1:2G:x2 -y grid.y=1:128K:x2", "2147483647 →\n↑ 65535\n"},
    {"-x threads=128:1024:128 -y regs=128,255 --measure occupancy", "← 256\n← 512\n"},
    {"-x grid.x=8,12,16,17 --cluster 4", ""},
};

TEST_EACH(a_limits_line_has_its_exact_value, COUNT_OF(limits))
{
    EXPECT_EXIT(
        0,
        SWEEP
        "%s -o a.gp > /dev/null && sed -n \"s/^set label '\\(.*\\)' at.* front .*/\\1/p\" a.gp",
        limits[_i][0]);
    ck_assert_str_eq(last_output, limits[_i][1]);
}

static long grey_of(const char *colour)
{
    long rgb = strtol(colour + 1, NULL, 16);
    return (299 * (rgb >> 16) + 587 * (rgb >> 8 & 0xff) + 114 * (rgb & 0xff)) / 1000;
}

TEST(every_rejection_is_red_and_darker_than_anything_that_works)
{
    unpack_runs("h100");
    Results results = load_results("same-01.json");
    Pictures pictures = outcome_pictures(&results);
    FOR_EACH (plain, pictures.list, pictures.count) {
        Scale scale;
        Picture picture = picture_with_scale(plain, STEP_LIMIT, &scale);
        FOR_EACH (ink, picture.inks, picture.ink_count) {
            long rgb = strtol(ink->colour + 1, NULL, 16);
            bool is_red = rgb >> 16 > (rgb >> 8 & 0xff) && rgb >> 16 > (rgb & 0xff);
            if (ink->tone <= TONE_GOOD)
                ck_assert_msg(grey_of(ink->colour) > 130, "%s is dark", ink->label);
            if (ink->tone == TONE_BAD)
                ck_assert_msg(is_red && grey_of(ink->colour) < 110 &&
                                  text_starts_with(ink->label, "rejected: "),
                              "%s", ink->label);
        }
    }
    free(pictures.list);
    results_release(&results);
}

TEST(times_that_differ_by_noise_look_alike)
{
    unpack_runs("h100");
    Results results = load_results("same-01.json");
    results_keep(&results, (const char *[]){"cost/submit-grid"}, 1);
    Pictures pictures = outcome_pictures(&results);
    Scale scale;
    picture_with_scale(pictures.list, STEP_LIMIT, &scale);
    ck_assert_uint_gt(scale.count, 2);
    ck_assert_int_lt(grey_of(scale.steps[0].colour) - grey_of(scale.steps[scale.count - 1].colour),
                     10);
    free(pictures.list);
    results_release(&results);
}
