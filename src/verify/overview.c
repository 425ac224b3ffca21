#include "verify/overview.h"

#include "base/memory.h"
#include "verify/infer.h"

typedef struct {
    const char *title;
    const char *words[3];
} Row;

static const Row rows[] = {
    {"Threads per block", {"max_threads_per_block"}},
    {"Block x, y, z", {"max_block_x", "max_block_y", "max_block_z"}},
    {"Grid x, y, z", {"max_grid_x", "max_grid_y", "max_grid_z"}},
    {"Registers per thread, block, SM", {"regs_per_thread", "regs_per_block", "regs_per_sm"}},
    {"Shared bytes: default, opted in", {"smem_per_block_default", "smem_per_block_optin"}},
    {"Shared bytes per SM", {"smem_per_sm"}},
    {"Threads, blocks per SM", {"max_threads_per_sm", "max_blocks_per_sm"}},
    {"SMs, warp size", {"sm_count", "warp_size"}},
    {"Local bytes per thread", {"local_per_thread"}},
    {"Constant, parameter bytes", {"constant_bytes", "param_bytes"}},
    {"Named barriers, cluster size", {"barriers_per_block", "cluster_size"}},
    {"Kernels that run at once", {"resident_grids"}},
};

static const LimitCheck *find(const Verification *verification, const char *word)
{
    FOR_EACH (check, verification->limits, word ? verification->limit_count : 0)
        if (check->word && text_equal(check->word, word))
            return check;
    return NULL;
}

/* A row has the worst verdict among its limits. */
static void add_row(Table *table, const Row *row, const Verification *verification, bool predicted,
                    bool even_if_empty)
{
    bool has[AGREEMENT_COUNT] = {false};
    bool has_value = false;
    AUTO_FREE char *values = NULL;
    FOR_EACH (word, row->words, COUNT_OF(row->words)) {
        const LimitCheck *check = find(verification, *word);
        if (!check)
            continue;
        int64_t value = predicted ? check->documented : check->measured;
        text_append(&values, "%s%s", values ? ", " : "", value_text_or(value, "-").text);
        if (check->agreement == AGREEMENT_ALLOWS_LESS || check->agreement == AGREEMENT_ALLOWS_MORE)
            text_append(&values, " (not %ld)",
                        check->documented == value || check->documented == UNKNOWN
                            ? check->reported
                            : check->documented);
        has[check->agreement] = true;
        has_value |= value != UNKNOWN;
    }
    Agreement verdict = has[AGREEMENT_ALLOWS_LESS]   ? AGREEMENT_ALLOWS_LESS
                        : has[AGREEMENT_ALLOWS_MORE] ? AGREEMENT_ALLOWS_MORE
                        : has[AGREEMENT_NOT_TESTED]  ? AGREEMENT_NOT_TESTED
                                                     : AGREEMENT_MATCHES;
    bool is_partial = verdict == AGREEMENT_NOT_TESTED && has[AGREEMENT_MATCHES];
    if (has_value || even_if_empty)
        TABLE_ROW(table, row->title, values ? values : "-",
                  is_partial ? "partly tested" : agreement_names[verdict]);
}

static Overview start(const Verification *verification, const Setup *setup, bool with_empty_rows)
{
    Overview overview = {{"l"}, {"lrl"}, {"l"}};
    table_add(&overview.opening, setup_headline(setup).text);
    table_add(&overview.opening, setup_toolchain_text(setup).text);
    TABLE_ROW(&overview.table, "limit", setup->predicted ? "documented" : "measured", "verdict");
    size_t heading_count = overview.table.count;
    FOR_EACH (row, rows, COUNT_OF(rows))
        add_row(&overview.table, row, verification, setup->predicted, with_empty_rows);
    if (overview.table.count == heading_count)
        table_release(&overview.table);
    return overview;
}

static void add_count(TextList *parts, size_t count, const char *one, const char *several)
{
    if (count)
        TEXT_LIST_ADD(parts, text_format("%zu %s", count, count == 1 ? one : several));
}

static void add_limit_counts(Table *sentences, const Verification *verification)
{
    size_t counts[AGREEMENT_COUNT] = {0};
    size_t known = 0;
    size_t excused = 0;
    FOR_EACH (check, verification->limits, verification->limit_count)
        (*(check->known_deviation ? &known
           : check->is_excused    ? &excused
                                  : &counts[check->agreement]))++;
    TextList parts = {0};
    add_count(&parts, counts[AGREEMENT_MATCHES], "is as documented or reported",
              "are as documented or reported");
    add_count(&parts, counts[AGREEMENT_ALLOWS_LESS], "ALLOWS LESS", "ALLOW LESS");
    add_count(&parts, excused, "allows less but is excused (see Warnings)",
              "allow less but are excused (see Warnings)");
    add_count(&parts, counts[AGREEMENT_ALLOWS_MORE], "allows more", "allow more");
    add_count(&parts, known, "differs as on healthy GPUs", "differ as on healthy GPUs");
    add_count(&parts, counts[AGREEMENT_NOT_TESTED], "was not tested", "were not tested");
    AUTO_FREE char *list = text_list_join(&parts, parts.count);
    table_add_format(sentences, "Of %zu limits, %s.%s", verification->limit_count, list,
                     4 * counts[AGREEMENT_NOT_TESTED] > verification->limit_count
                         ? " This run covers only a PART of the GPU."
                         : "");
    text_list_release(&parts);
}

Overview overview_of_verification(const Verification *verification, const Setup *setup)
{
    Overview overview = start(verification, setup, true);
    size_t failing = 0;
    size_t warned = 0;
    FOR_EACH (finding, verification->findings, verification->finding_count)
        if (!finding_is_known_deviation(finding))
            *(finding->fails ? &failing : &warned) += finding->count;
    if (!setup->predicted) {
        add_limit_counts(&overview.closing, verification);
        table_add_format(&overview.closing, "Of %s, %s had an unexpected result%s.",
                         text_launches(verification->launch_count).text,
                         failing + warned ? phrase("%zu", failing + warned).text : "none",
                         warned ? phrase(" (%zu only a warning)", warned).text : "");
    }
    if (verification->incompleteness)
        table_add_format(&overview.closing, "Incomplete: %s.", verification->incompleteness);
    return overview;
}

Overview overview_of_run(const Results *results)
{
    Model judge = infer_judge(results);
    Verification limits = {0};
    limits.limits = verify_limits(results, &judge, &limits.limit_count);
    Overview overview = start(&limits, &results->setup, false);
    Tally tally = results_tally(results);
    size_t amiss = tally.faults + tally.unexplained + tally.shortfalls;
    if (!results->setup.predicted)
        add_limit_counts(&overview.closing, &limits);
    if (amiss)
        table_add_format(&overview.closing,
                         "At least %s had an UNEXPECTED result; see the notes above.",
                         text_launches(amiss).text);
    if (!results->complete)
        table_add(&overview.closing, "INCOMPLETE: not everything was measured.");
    if (!results->setup.predicted)
        table_add(&overview.closing, "For a verdict, run 'shmoo verify' on the results file.");
    verification_release(&limits);
    return overview;
}
