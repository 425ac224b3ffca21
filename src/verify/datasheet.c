#include "verify/datasheet.h"

#include "base/json.h"
#include "base/memory.h"
#include "kernels/repro.h"
#include "launch/flags.h"
#include "model/documented.h"
#include "plots/outcomes.h"
#include "report/observations.h"
#include "report/summary.h"
#include "results/store.h"
#include "verify/limit_tables.h"
#include "verify/overview.h"
#include "verify/verify.h"
#include <string.h>

static void add_fact(Table *table, const char *name, const char *value)
{
    if (*value)
        TABLE_ROW(table, name, value);
}

static Table setup_table(const Setup *setup)
{
    const Device *device = &setup->device;
    Table table = {.alignment = "ll"};
    add_fact(&table, "SMs", value_text_or(device->reported.of[LIMIT_SM_COUNT], "").text);
    add_fact(&table, "toolchain", setup_toolchain_text(setup).text);
    if (!setup->predicted) {
        add_fact(&table, "kernel driver", setup->kernel_driver);
        add_fact(&table, "device",
                 phrase("%s, %s", setup_device_name(setup).text, device->uuid).text);
        add_fact(&table, "memory",
                 phrase("%s MiB, %s free",
                        value_text_or(number_to_mib(device->total_memory_bytes), "unknown").text,
                        value_text_or(number_to_mib(device->free_memory_bytes), "unknown").text)
                     .text);
        add_fact(&table, "host CPU", setup->details.cpu);
        add_fact(&table, "kernel module", setup->details.kernel_module);
        add_fact(&table, "VBIOS", setup->details.vbios);
        add_fact(&table, "ECC", setup->details.ecc);
        add_fact(&table, "module loading", setup->details.module_loading);
        for (int i = 0; i < VARIABLE_COUNT; i++)
            add_fact(&table, variable_names[i], setup->details.variables[i]);
        add_fact(&table, "mode",
                 phrase("%s compute mode%s%s%s", device->compute_mode, device->mig ? ", MIG" : "",
                        device->mps ? ", MPS" : "", device->watchdog ? ", display watchdog" : "")
                     .text);
    }
    add_fact(&table, "written", phrase("%s by shmoo %s", setup->date, setup->shmoo).text);
    return table;
}

static char *limit_repro(const LimitCheck *check, const Setup *setup)
{
    bool remarkable =
        check->agreement == AGREEMENT_ALLOWS_LESS || check->agreement == AGREEMENT_ALLOWS_MORE;
    if (!remarkable || !check->has_example)
        return text_copy("");
    return repro_command(&check->example, setup, setup->api);
}

static char *limit_text(const LimitCheck *check, const Setup *setup)
{
    AUTO_FREE char *repro = limit_repro(check, setup);
    char *text = text_format("%s: %s", check->title.text, agreement_names[check->agreement]);
    const struct {
        const char *words;
        int64_t value;
    } figures[] = {{"measured", check->measured},
                   {"documented", check->documented},
                   {"reported", check->reported}};
    const char *separator = "; ";
    FOR_EACH (figure, figures, COUNT_OF(figures)) {
        if (figure->value != UNKNOWN) {
            text_append(&text, "%s%s %ld", separator, figure->words, figure->value);
            separator = ", ";
        }
    }
    text_append(&text, "%s%s%s%s", *check->why.text ? "\n" : "", check->why.text,
                *repro ? "\n" : "", repro);
    return text;
}

static size_t example_count(const Finding *finding)
{
    return finding->count < FINDING_EXAMPLES ? finding->count : FINDING_EXAMPLES;
}

static Phrase example_text(const Example *example, const Quantity *quantity)
{
    Sample sample = example->sample;
    if (!quantity)
        return cell_text(example->cell);
    Phrase text = phrase("%s %s", number_text(sample.value).text, quantity->unit);
    if (!isnan(sample.sm))
        text = phrase("%s on SM %s, and up to %s on others", text.text, number_text(sample.sm).text,
                      number_text(sample.value + sample.spread).text);
    return phrase("%s; the driver says %s%s%s", text.text, number_text(sample.reported).text,
                  isnan(example->predicted) ? "" : ", the model ",
                  number_text(example->predicted).text);
}

/* The command that shows its first launch again. */
static char *finding_repro(const Finding *finding, const Setup *setup)
{
    const Launch *launch = &finding->examples[0].launch;
    if (!finding->quantity)
        return repro_command(launch, setup, finding->api);
    AUTO_FREE char *flags = flags_text(launch);
    return text_format("shmoo sweep -x threads=%ld %s%s--measure %s", launch->block.x, flags,
                       *flags ? " " : "", finding->quantity->name);
}

static char *finding_text(const Finding *finding, const Setup *setup)
{
    static const char *const descriptions[ANOMALY_COUNT] = {
        [ANOMALY_FAULT] = "with a wrong result, a crash or a hang",
        [ANOMALY_HOLE] = "rejected, although larger ones work (a hole)",
        [ANOMALY_UNEXPLAINED] = "rejected, although no rule is broken (unexplained)",
        [ANOMALY_SURPLUS] = "that the rules forbid, yet the GPU allows",
        [ANOMALY_DEVIATION] = "with a known deviation",
        [ANOMALY_SHORTFALL] = "with fewer blocks resident than promised",
        [ANOMALY_EXTRA] = "with more blocks resident than promised",
        [ANOMALY_CARVEOUT] =
            "with more blocks resident than promised, as a carve-out is only a preference",
    };
    char *text = NULL;
    text_append(&text, "%s: %s %s\n", finding->id.text, text_launches(finding->count).text,
                descriptions[finding->anomaly]);
    FOR_EACH (example, finding->examples,
              finding->anomaly == ANOMALY_CARVEOUT ? 1 : example_count(finding)) {
        AUTO_FREE char *flags = flags_text(&example->launch);
        text_append(&text, "%s: %s\n", *flags ? flags : "the smallest launch",
                    example_text(example, finding->quantity).text);
    }
    AUTO_FREE char *repro = finding_repro(finding, setup);
    text_append(&text, "%s", repro);
    return text;
}

/* What was found, by how much it matters. */
typedef struct {
    Document *document;
    const Setup *setup;
    Phrase suite;
    Table failures, warnings, deviations;
} Listing;

static json_t *list_limit(Listing *listing, const LimitCheck *check)
{
    AUTO_FREE char *text = limit_text(check, listing->setup);
    AUTO_FREE char *repro = limit_repro(check, listing->setup);
    bool fails = limit_check_fails(check);
    if (check->known_deviation)
        table_add(&listing->deviations, text);
    else if (fails || check->is_excused || check->agreement == AGREEMENT_ALLOWS_MORE)
        table_add(fails ? &listing->failures : &listing->warnings, text);
    document_add_case(listing->document, listing->suite.text,
                      phrase("limit %s", check->id.text).text, fails ? VERDICT_FAIL : VERDICT_PASS,
                      text)
        ->skipped = check->agreement == AGREEMENT_NOT_TESTED;
    return json_pack(
        "{so ss? so so so so so so so sb so}", "id", json_text(check->id.text), "limit",
        check->word, "title", json_text(check->title.text), "documented",
        json_number_or_null(check->documented), "source", json_text_or_null(check->source.text),
        "reported", json_number_or_null(check->reported), "measured",
        json_number_or_null(check->measured), "verdict",
        json_keyword(agreement_names[check->agreement]), "why", json_text_or_null(check->why.text),
        "known_deviation", check->known_deviation, "repro", json_text_or_null(repro));
}

static json_t *list_finding(Listing *listing, const Finding *finding)
{
    AUTO_FREE char *text = finding_text(finding, listing->setup);
    AUTO_FREE char *repro = finding_repro(finding, listing->setup);
    Table *harmless =
        finding_is_known_deviation(finding) ? &listing->deviations : &listing->warnings;
    table_add(finding->fails ? &listing->failures : harmless, text);
    document_add_case(listing->document, listing->suite.text,
                      phrase("%s in %s", anomaly_names[finding->anomaly], finding->id.text).text,
                      finding->fails ? VERDICT_FAIL : VERDICT_PASS, text);
    json_t *examples = json_array();
    FOR_EACH (example, finding->examples, example_count(finding)) {
        AUTO_FREE char *flags = flags_text(&example->launch);
        json_array_append_new(examples,
                              json_pack("{ss so so so so}", "launch", flags, "cell",
                                        cell_to_json(example->cell), "value",
                                        json_real_or_null(example->sample.value), "reported",
                                        json_real_or_null(example->sample.reported), "sm",
                                        json_real_or_null(example->sample.sm)));
    }
    return json_pack("{ss so sI sb so ss}", "kind", anomaly_names[finding->anomaly], "id",
                     json_text(finding->id.text), "count", (json_int_t)finding->count, "fails",
                     finding->fails, "examples", examples, "repro", repro);
}

static Table conclusion_table(const Verification *verification, const Results *results)
{
    Table table = {.alignment = "l"};
    if (verification->incompleteness)
        table_add_format(&table, "Incomplete: %s.", verification->incompleteness);
    if (!verification->documented)
        table_add_format(
            &table,
            "No limits are documented for this compute capability, so the launches are compared "
            "with a model inferred from these results. Anything that they leave open is taken from "
            "compute capability %s.",
            value_text(documented_nearest(results->setup.device.capability)->capability,
                       UNIT_VERSION)
                .text);
    if (!results->setup.predicted)
        table_add_format(&table, "%s compared with the model.",
                         text_launches(verification->launch_count).text);
    summary_add_notes(&table, results);
    return table;
}

void datasheet_add_setup(Document *document, const Setup *setup, const char *heading)
{
    document_add_section(document, heading, SECTION_FACTS, setup_table(setup));
}

json_t *datasheet_add_verification(Document *document, const Results *results,
                                   const Verification *verification)
{
    const Setup *setup = &results->setup;
    Listing listing = {document,
                       setup,
                       phrase("%s: %s", setup_device_name(setup).text, setup_headline(setup).text),
                       {"l"},
                       {"l"},
                       {"l"}};
    json_t *limits = json_array();
    json_t *findings = json_array();
    FOR_EACH (limit, verification->limits, verification->limit_count)
        json_array_append_new(limits, list_limit(&listing, limit));
    FOR_EACH (finding, verification->findings, verification->finding_count)
        json_array_append_new(findings, list_finding(&listing, finding));
    const char *incompleteness = verification->incompleteness ? verification->incompleteness : "";
    document_add_case(document, listing.suite.text, "everything was measured",
                      *incompleteness ? VERDICT_INCOMPLETE : VERDICT_PASS, incompleteness);

    document_add_section(document, "Findings", SECTION_ALARM, listing.failures);
    document_add_section(document, "Warnings", SECTION_LINES, listing.warnings);
    document_add_section(document, "Known deviations", SECTION_LINES, listing.deviations);
    document_add_section(document, "Limits", SECTION_TABLE, limits_table(verification));
    document_add_section(document, "Texture and surface extents", SECTION_TABLE,
                         extents_table(verification));
    document_add_section(document, "Notes", SECTION_LINES, conclusion_table(verification, results));
    json_t *not_covered = limits_add_not_covered(document, verification);
    document->conclusion = verdict_worse(document->conclusion, verification->conclusion);

    json_t *json =
        json_pack("{ss so so sI so so so}", "result", verdict_name(verification->conclusion),
                  "incomplete", json_text_or_null(incompleteness), "setup", setup_to_json(setup),
                  "launches", (json_int_t)verification->launch_count, "limits", limits, "findings",
                  findings, "not_covered", not_covered);
    return json;
}

/* Returns how many there are. */
static size_t lead_with_shmoos(Pictures *pictures)
{
    static const char *const leading[] = {"registers/threads", "residency/regs"};
    size_t count = 0;
    FOR_EACH (id, leading, COUNT_OF(leading)) {
        for (size_t i = count; i < pictures->count; i++) {
            Picture picture = pictures->list[i];
            if (!text_equal(label_id(&picture.sweep->label).text, *id))
                continue;
            memmove(pictures->list + count + 1, pictures->list + count,
                    (i - count) * sizeof picture);
            pictures->list[count++] = picture;
        }
    }
    return count;
}

Document datasheet_make(const Results *results)
{
    const Setup *setup = &results->setup;
    Verification verification = verify_results(results);
    Document document = {.title = phrase("%sCUDA launch limits%s%s",
                                         setup->predicted ? "Predicted " : "",
                                         *setup->device.name ? " of " : "", setup->device.name),
                         .overview = overview_of_verification(&verification, setup),
                         .pictures = outcome_pictures(results)};
    if (!setup->predicted)
        table_add_format(&document.overview.opening, "Device %s, %s, at %s",
                         setup_device_name(setup).text, setup->device.uuid, setup->date);
    Table plain_planes = summary_take_plain_planes(&document.pictures);
    document.overview.picture_count = lead_with_shmoos(&document.pictures);
    document.json = datasheet_add_verification(&document, results, &verification);
    verification_release(&verification);
    datasheet_add_setup(&document, setup, "GPU and host");
    if (setup->predicted)
        document_add_section(&document, "Predicted limits", SECTION_TABLE, summary_limits(results));
    ObservationTable observed = {0};
    while (observations_next_table(results, &observed))
        document_add_section(&document, observed.heading.text, SECTION_TABLE, observed.table);
    document_add_section(&document, PLAIN_PLANES_HEADING, SECTION_TABLE, plain_planes);
    return document;
}
