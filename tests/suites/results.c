/* The results file, as it is written and as it comes back. */
#include "tests/support/support.h"

#include <jansson.h>

static const char *const damages[][2] = {
    {"head -c 20000", "empty or truncated"},
    {"head -c 0", "empty or truncated"},
    {"sed 's/.*/threads,outcome/'", ": invalid JSON on line 1"},
    {"sed '/format_version/d'", "has no format_version"},
    {"sed 's/\"format_version\": 1/\"format_version\": 2/'", "version 2 is newer"},
    {"sed 's/\"format_version\": 1/&.0/'", "rewrite the numbers"},
    {"sed 's/^ /\\xc2\\xa0/'", "no-break space"},
    {"sed 's/\"host\"/\\xe2\\x80\\x9chost\\xe2\\x80\\x9d/'", "curly quote"},
    {"gzip -c", "binary"},
    {"iconv -f UTF-8 -t UTF-16", "UTF-16"},
    {"sed 's/block.y=1:39/block.y=1:40/'", "rows do not match its axes"},
    {"sed 's/block.x=1:39/block.x=1:38/'", "longer than its x axis"},
    {"sed 's/\"26: 39\\*0\"/\"26: 39*999\"/'", "damaged"},
    {"sed 's/threads=1:1056/threads=1:40000000/'", "limit is 50000000"},
    {"sed 's/\"last\": 64,/\"last\": 63,/'", "does not follow from its trials"},
    {"sed 's/\"outcome\": \"pass\"/\"outcome\": \"fine\"/'", "unknown outcome 'fine'"},
    {"sed 's/\"sm_count\": 132/\"sm_count\": 1.5/'", "sm_count is not a whole number"},
    {"sed 's/\"name\": \"xz\"/\"name\": \"xy\"/'", "block/xy is there twice"},
    {"sed 's/\"source\": \"measured\"/\"source\": null/'", "unknown source"},
};

TEST_EACH(a_damaged_file_is_named_with_the_cause, COUNT_OF(damages))
{
    EXPECT_EXIT(0, "%s < $RECORDINGS/h100.json > bad.json", damages[_i][0]);
    const char *const commands[] = {"plot", "verify", "diff $RECORDINGS/h100.json",
                                    "run --baseline", "run --model"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        EXPECT_EXIT(2, "shmoo %s bad.json", commands[i]);
        EXPECT_MESSAGE("bad.json");
        EXPECT_MESSAGE(damages[_i][1]);
    }
}

static const char *const resavings[] = {
    "sed 's/$/\\r/'",
    "sed '1s/^/\\xef\\xbb\\xbf/'",
    "tr -d '\\n'",
    "sed 's/^ */\\t/; G'",
    "sed '2d; $s/}/, \"format_version\": 1, \"comment\": \"mine\"}/'",
};

TEST_EACH(a_file_that_an_editor_saved_reads_the_same, COUNT_OF(resavings))
{
    EXPECT_EXIT(0,
                "%s < $RECORDINGS/h100.json | shmoo plot /dev/stdin --format json | jq -S | cmp - "
                "<(jq -S . $RECORDINGS/h100.json)",
                resavings[_i]);
}

static json_t *reversed(json_t *value) /* NOLINT(misc-no-recursion): JSON nests. */
{
    if (json_is_array(value))
        for (size_t i = 0; i < json_array_size(value); i++)
            json_array_set_new(value, i, reversed(json_array_get(value, i)));
    if (!json_is_object(value))
        return json_incref(value);
    json_t *result = json_object();
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
        json_t *later = result;
        result = json_pack("{so}", json_object_iter_key(at), reversed(json_object_iter_value(at)));
        json_object_update_new(result, later);
    }
    return result;
}

TEST(the_order_of_keys_does_not_matter)
{
    AUTO_FREE char *path = text_format("%s/h100.json", getenv("RECORDINGS"));
    json_t *original = json_load_file(path, 0, NULL);
    json_t *changed = reversed(original);
    ck_assert_str_eq(json_object_iter_key(json_object_iter(changed)), "notes");
    ck_assert_int_eq(json_dump_file(changed, "run.json", JSON_INDENT(8)), 0);
    json_decref(original);
    json_decref(changed);
    EXPECT_EXIT(
        0, "shmoo plot run.json --format json | jq -S | cmp - <(jq -S . $RECORDINGS/h100.json)");
}

TEST(an_unknown_amount_of_memory_is_not_shown_as_zero)
{
    EXPECT_EXIT(0, "sed -E 's/(memory_bytes\":) [0-9]+/\\1 null/' $RECORDINGS/h100.json | shmoo "
                   "verify /dev/stdin");
    EXPECT_OUTPUT("unknown MiB, unknown free");
}

TEST(a_baseline_from_a_pipe_is_refused_by_name)
{
    EXPECT_EXIT(2, "shmoo run --baseline <(cat $RECORDINGS/h100.json) --model 9.0");
    EXPECT_MESSAGE("must be a file");
}

TEST(plotting_a_saved_sweep_prints_what_the_sweep_did)
{
    EXPECT_EXIT(0, "for format in ascii csv json; do shmoo sweep -x cluster.x=1:9 -y "
                   "grid.x=1:64:x2,9 -z regs=32,255 "
                   "--block 512 --model 9.0 --format $format -o run.json > direct && "
                   "shmoo plot run.json --format $format | cmp - direct || exit; done");
}

TEST(ten_million_cells_make_a_small_file)
{
    EXPECT_EXIT(0, "shmoo sweep -x threads=1:2000 -y dynamic-shared=1:5000 --model 9.0 -o run.json "
                   "&& [ $(stat -c %%s run.json) -lt 4096 ]");
    EXPECT_OUTPUT("pass (5120000) t rejected: block-threads (4880000)");
}

TEST(an_output_never_overwrites_its_input)
{
    EXPECT_EXIT(2, "cp $RECORDINGS/h100.json run.json && shmoo plot run.json -o ./run.json");
    EXPECT_EXIT(2, "shmoo diff $RECORDINGS/h100.json run.json -o run.json");
    EXPECT_EXIT(2, "shmoo run --baseline run.json -o run.json");
    EXPECT_EXIT(2, "shmoo run --model run.json -o run.json");
    EXPECT_EXIT(2, "shmoo repro --model run.json -o run.json");
    EXPECT_EXIT(2, "shmoo diff . . -o run.json");
    EXPECT_EXIT(2, "touch allow && shmoo diff run.json run.json --allow allow -o allow");
    EXPECT_EXIT(0, "cmp run.json $RECORDINGS/h100.json");
}
