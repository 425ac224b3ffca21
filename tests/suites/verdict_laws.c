/* The laws that every verdict keeps, on generated runs and builds. A failure names its seed. */
#include "base/json.h"
#include "base/random.h"
#include "base/verdict.h"
#include "tests/support/support.h"

enum {
    SEEDS = 24
};

static uint64_t state;

static size_t pick(size_t bound)
{
    return random_below(&state, bound);
}

#define PICK(list) ((list)[pick(COUNT_OF(list))])

static Cell rejection(void)
{
    return (Cell){OUTCOME_REJECTED, STAGE_LAUNCH, CAUSE_UNEXPLAINED, .error = 1};
}

typedef struct {
    size_t *countdown;
    Cell cell;
} Planting;

static Cell plant_once(const void *context, Launch launch, Cell cell)
{
    const Planting *planting = context;
    (void)launch;
    return cell_works(cell) && (*planting->countdown)-- == 0 ? planting->cell : cell;
}

static void damage(Results *run)
{
    Part *part = &run->parts[pick(run->part_count)];
    const Cell cells[] = {rejection(), rejection(), cell_failed(OUTCOME_WRONG, STAGE_RUN, 0),
                          cell_failed(OUTCOME_CRASHED, STAGE_RUN, 700),
                          cell_skipped(REMARK_NO_MEMORY)};
    size_t countdown = pick(3);
    switch (pick(8)) {
    case 0:
        run->complete = false;
        break;
    case 1:
        run->setup.device.reported.of[LIMIT_SM_THREADS] /= 2;
        break;
    case 3:
        run->setup.predicted = pick(2);
        break;
    case 2:
        run->setup.device.reported.of[LIMIT_GRID_Y]++;
        break;
    default:
        part_revise(part, plant_once, &(Planting){&countdown, PICK(cells)});
    }
}

/* Some parts of a real run, as a host of that name might have saved them: healthy, or damaged. */
static void write_run(const char *folder, const char *host)
{
    static const char *const parts[] = {"block/x",         "grid/y",   "grid/z",
                                        "params/bytes",    "block/xy", "shared/dynamic",
                                        "cluster/portable"};
    Results run = load_recording("h100");
    results_keep(&run, parts, pick(3) ? COUNT_OF(parts) : 2 + pick(COUNT_OF(parts) - 2));
    SET_TEXT(run.setup.host, host);
    SET_TEXT(run.setup.device.uuid, host);
    while (pick(5) < 2)
        damage(&run);
    EXPECT_EXIT(0, "mkdir -p %s", folder);
    save_results(&run, phrase("%s/%s.json", folder, host).text);
    results_release(&run);
}

static void write_log(const char *path)
{
    static const int regs[] = {24, 24, 40, 64, 72, 130};
    static const int shared_bytes[] = {0, 0, 0, 0, 4096, 4096, 60000};
    static const int targets[] = {80, 80, 80, 86, 90};
    FILE *log = fopen(path, "we");
    for (size_t count = 1 + pick(3); count > 0; count--)
        fprintf(log,
                "ptxas info    : Compiling entry function '_Z2k%zuPf' for 'sm_%d'\n"
                "ptxas info    : Used %d registers, %d bytes smem\n",
                pick(3), PICK(targets), PICK(regs), PICK(shared_bytes));
    fputs(pick(12) ? "" : "make: *** [Makefile:4: a.o] Error 1\n", log);
    fclose(log);
}

/* A build log, or a folder of PTX that may not compile and of files that cannot be read. */
static void write_build(const char *path)
{
    if (pick(3)) {
        write_log(path);
        return;
    }
    EXPECT_EXIT(0, "mkdir %s && cp $INPUTS/kernels/reqntid.ptx %s", path, path);
    if (pick(3) == 0)
        EXPECT_EXIT(0, "cp $INPUTS/kernels/too-large.ptx %s", path);
    if (pick(3) == 0)
        EXPECT_EXIT(0,
                    "ptxas -arch=sm_80 %s/reqntid.ptx -o whole && head -c 900 whole > %s/cut.cubin",
                    path, path);
}

static Phrase audit_flags(void)
{
    static const char *const launches[] = {"", "", "--block 128", "--block 1024",
                                           "--regs 32 --block 1024"};
    static const char *const models[] = {"", "", "--model 8.0", "--model 8.6 --model 9.0"};
    const char *launch = PICK(launches);
    return phrase("%s %s", launch, PICK(models));
}

static Verdict verdict_of_exit(int status)
{
    ck_assert_msg(status == 0 || status == 1 || status == 3, "exit %d: %s", status, last_messages);
    if (status == 0)
        return VERDICT_PASS;
    return status == 1 ? VERDICT_FAIL : VERDICT_INCOMPLETE;
}

#define VERDICT_OF(...) verdict_of_exit(shell(__VA_ARGS__))

static void expect_no_better(Verdict verdict, Verdict floor)
{
    ck_assert_msg(verdict_worse(verdict, floor) == verdict, "%s became %s:\n%.3000s",
                  verdict_name(floor), verdict_name(verdict), last_output);
}

static void expect_formats_agree(const char *command, const char *csv_filter)
{
    Verdict verdict = VERDICT_OF("%s --format json > out.json", command);
    const char *name = verdict_name(verdict);
    EXPECT_EXIT(0,
                "jq -r '.result, ([.checks[] | select(.waived | not) | .result] | "
                "if index(\"FAIL\") then \"FAIL\" elif index(\"INCOMPLETE\") then \"INCOMPLETE\" "
                "else \"PASS\" end), ([.checks[] | [.kind, .id, .device]] | length > 0 and "
                "length == (unique | length))' out.json");
    ck_assert_str_eq(last_output, phrase("%s\n%s\ntrue\n", name, name).text);

    ck_assert_int_eq(VERDICT_OF("%s | tail -n 1", command), verdict);
    ck_assert_msg(text_starts_with(last_output, phrase("Result = %s", name).text), "%s",
                  last_output);

    ck_assert_int_eq(VERDICT_OF("%s --format junit > out.xml", command), verdict);
    EXPECT_EXIT(0, "xmllint --xpath 'concat(count(//failure) > 0, count(//failure | //error) > 0)' "
                   "out.xml && xmllint --xpath '//testcase/@name' out.xml | sort | uniq -d");
    ck_assert_str_eq(last_output, phrase("%s%s\n", verdict == VERDICT_FAIL ? "true" : "false",
                                         verdict == VERDICT_PASS ? "false" : "true")
                                      .text);
    if (csv_filter) {
        ck_assert_int_eq(VERDICT_OF("%s --format csv | %s", command, csv_filter), verdict);
        ck_assert_str_eq(last_output, phrase("%s\n", name).text);
    }
}

/* Some of the checks that do not pass, as their JSON names them. */
static void write_waivers(const char *command)
{
    VERDICT_OF("%s --format json > out.json", command);
    EXPECT_EXIT(0,
                "jq -r '.checks[] | select(.result != \"PASS\" and .kind != \"device\" and .kind "
                "!= \"baseline\") | .kind + \" \" + .id' out.json | "
                "awk 'NR <= %zu' > allow",
                pick(2) * (1 + pick(9)));
}

TEST_EACH(the_verdict_is_the_worst_of_the_checks_that_are_not_waived_in_every_format, SEEDS)
{
    state = (uint64_t)_i;
    write_run("old", "a");
    write_run("new", "a");
    write_run("new", "b");
    write_run(pick(2) ? "old" : "new", "c");
    write_build("before");
    write_build("after");
    Phrase flags = audit_flags();
    const Phrase commands[] = {
        phrase("shmoo verify new/a.json --expect sms=%zu", 132 + pick(4) / 3),
        phrase("shmoo diff old/a.json new/a.json"),
        phrase("shmoo diff old new"),
        phrase("shmoo diff new/*.json old/a.json"),
        phrase("shmoo audit before after %s", flags.text),
        phrase("shmoo audit after --baseline before %s", flags.text)};
    size_t which = (size_t)_i % COUNT_OF(commands);
    write_waivers(commands[which].text);
    expect_formats_agree(phrase("%s --allow allow", commands[which].text).text,
                         which == 0 ? "tail -n 1 | cut -d, -f11" : NULL);
}

TEST_EACH(saving_an_input_and_reading_it_back_never_improves_its_verdict, SEEDS)
{
    state = 100 + (uint64_t)_i;
    write_run(".", "a");
    Verdict of_run = VERDICT_OF("shmoo verify a.json");
    expect_no_better(VERDICT_OF("shmoo plot a.json --format json > b.json && shmoo verify b.json"),
                     of_run);

    write_build("build");
    Phrase flags = audit_flags();
    Verdict of_build = VERDICT_OF("shmoo audit build %s --format json > saved.json", flags.text);
    expect_no_better(VERDICT_OF("shmoo audit saved.json"), of_build);
    expect_no_better(VERDICT_OF("shmoo audit saved.json %s", flags.text), of_build);
    ck_assert_int_ne(VERDICT_OF("shmoo audit saved.json --baseline saved.json"), VERDICT_FAIL);
    expect_no_better(
        VERDICT_OF("shmoo audit saved.json --format json > again.json; shmoo audit again.json"),
        of_build);
    /* Nor may it pass another question that the build does not. */
    Phrase other = audit_flags();
    if (strstr(other.text, "--model") &&
        VERDICT_OF("shmoo audit build %s", other.text) != VERDICT_PASS)
        ck_assert_msg(VERDICT_OF("shmoo audit saved.json %s", other.text) != VERDICT_PASS,
                      "saved with %s, it passes %s", flags.text, other.text);
}

TEST_EACH(adding_an_input_never_improves_the_verdict_and_order_does_not_matter, SEEDS)
{
    state = 200 + (uint64_t)_i;
    write_build("a");
    write_build("b");
    Phrase flags = audit_flags();
    Verdict both = VERDICT_OF("shmoo audit a b %s", flags.text);
    expect_no_better(both, VERDICT_OF("shmoo audit a %s", flags.text));
    ck_assert_int_eq(VERDICT_OF("shmoo audit b a %s", flags.text), both);

    write_run("old", "p");
    write_run("new", "p");
    Verdict of_one = VERDICT_OF("shmoo diff old new");
    write_run("old", "q");
    write_run("new", "q");
    write_run("new", "r");
    expect_no_better(VERDICT_OF("shmoo diff old new"), of_one);

    Verdict of_fleet = VERDICT_OF("shmoo diff new/{p,q,r}.json");
    /* Among the runs of a fleet, the names of the files set the order. */
    ck_assert_int_eq(VERDICT_OF("cp new/p.json z.json && shmoo diff z.json new/{r,q}.json"),
                     of_fleet);
    ck_assert_int_eq(VERDICT_OF("cp new/r.json a.json && shmoo diff new/{q,p}.json a.json"),
                     of_fleet);
}

/* Whether `newer` has a failing check that `older` has not. */
static bool fails_newly(const char *newer, const char *older)
{
    VERDICT_OF("%s --format json > newer.out", newer);
    VERDICT_OF("%s --format json > older.out", older);
    EXPECT_EXIT(0, "jq -s 'map([.checks[] | select(.result == \"FAIL\") | [.kind, .id]]) | "
                   ".[0] - .[1] | length' newer.out older.out");
    return !text_equal(last_output, "0\n");
}

TEST(what_fails_alone_still_fails_against_a_baseline_unless_it_failed_there_too)
{
    size_t runs = 0;
    size_t builds = 0;
    /* Less memory is waived, which must hide nothing else. */
    write_file("allow", "degraded device/*\n");
    for (uint64_t seed = 300; seed < 300 + 2 * SEEDS; seed++) {
        state = seed;
        EXPECT_EXIT(0, "rm -rf before after");
        write_run(".", "old");
        write_run(".", "new");
        if (fails_newly("shmoo verify new.json", "shmoo verify old.json") && ++runs)
            EXPECT_EXIT(1,
                        "jq '.device.total_memory_bytes /= 2' new.json > %lu.json && "
                        "shmoo diff old.json %lu.json --allow allow",
                        seed, seed);
        write_build("before");
        write_build("after");
        Phrase flags = audit_flags();
        if (fails_newly(phrase("shmoo audit after %s", flags.text).text,
                        phrase("shmoo audit before %s", flags.text).text) &&
            ++builds)
            EXPECT_EXIT(1, "shmoo audit after --baseline before %s --format csv", flags.text);
    }
    ck_assert_uint_ge(runs, 5);
    ck_assert_uint_ge(builds, 5);
}
