/* Ranges, shapes and flags. */
#include "launch/axis.h"
#include "launch/launch.h"
#include "tests/support/support.h"

static const struct {
    const char *text, *values;
    Spacing spacing;
} ranges[] = {
    {"threads=5", "5", SPACING_EVEN},
    {"threads=1:4", "1 2 3 4", SPACING_EVEN},
    {"threads=32:100:32", "32 64 96", SPACING_EVEN},
    {"grid.x=1:16:x2", "1 2 4 8 16", SPACING_GEOMETRIC},
    {"local=1K:2k:512", "1024 1536 2048", SPACING_EVEN},
    {"local=1M,1G", "1048576 1073741824", SPACING_EVEN},
    {"regs=64:66,1,2,65", "1 2 64 65 66", SPACING_IRREGULAR},
    {"threads=010", "10", SPACING_EVEN},
    {"ptx-isa=7.8,8.1", "7.8 8.1", SPACING_EVEN},
    {"grid.x=4611686018427387904:9223372036854775807:x2", "4611686018427387904", SPACING_EVEN},
};

TEST_EACH(a_range_gives_its_values_in_order, COUNT_OF(ranges))
{
    Range range;
    Error error = {0};
    ck_assert_msg(range_parse(ranges[_i].text, &range, &error), "%s", error.message);
    Phrase values = {""};
    for (size_t i = 0; i < range.count; i++)
        values = phrase("%s%s%s", values.text, i ? " " : "", range_value_text(&range, i).text);
    ck_assert_str_eq(values.text, ranges[_i].values);
    ck_assert_int_eq(range.spacing, ranges[_i].spacing);
    range_release(&range);
}

static const char *const spellings[][2] = {
    {"", ""},
    {"--grid 2x1x1 --block 4X1x3", "--block 4x1x3 --grid 2"},
    {"--regs 32 --regs 40", "--regs 40"},
    {"--params 100 --args 7", "--args 7"},
    {"--args 7 --params 100", "--params 100"},
    {"--regs 32 --launch-bounds 64 --null", "--null --launch-bounds 64"},
    {"--null --local 1K", "--local 1024"},
    {"--cooperative --optin max --cluster 1 --ptx-isa 7.8",
     "--cluster 1 --optin max --ptx-isa 7.8 --cooperative"},
};

TEST_EACH(a_later_flag_overrides_an_earlier_one, COUNT_OF(spellings))
{
    Launch launch = launch_from(spellings[_i][0]);
    AUTO_FREE char *text = flags_text(&launch);
    ck_assert_str_eq(text, spellings[_i][1]);
}

static const char *const roundings[][2] = {
    {"--regs 9", "--regs 24"},
    {"--params 1", "--params 12"},
    {"--args 1", "--args 3"},
    {"--local 9", "--local 16"},
    {"--static-shared 17", "--static-shared 17"},
    {"--static-shared 17 --dynamic-shared 1", "--static-shared 32 --dynamic-shared 1"},
};

TEST_EACH(needs_are_rounded_up_to_what_can_be_built, COUNT_OF(roundings))
{
    Launch launch = launch_from(roundings[_i][0]);
    ck_assert_int_eq(launch_round_up(&launch), !text_equal(roundings[_i][0], roundings[_i][1]));
    AUTO_FREE char *text = flags_text(&launch);
    ck_assert_str_eq(text, roundings[_i][1]);
}
