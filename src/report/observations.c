#include "report/observations.h"

#include "launch/codes.h"
#include "launch/flags.h"

static void add_reservation(Table *table, const Observation *observation, const Setup *setup)
{
    const int64_t *facts = observation->detail.facts;
    int64_t growth = facts[FACT_STACK_AFTER] - setup->device.stack_bytes;
    int64_t taken = facts[FACT_FREE_BEFORE] - facts[FACT_FREE_AFTER];
    Cell cell = observation->detail.cell;
    Phrase rate = value_text_or(growth > 0 && taken > 0 ? taken / growth : UNKNOWN, "-");
    TABLE_ROW(table, observation->label.title, value_text_or(facts[FACT_REGS], "-").text,
              value_text_or(facts[FACT_LOCAL], "-").text,
              value_text_or(number_to_mib(facts[FACT_FREE_BEFORE]), "-").text,
              value_text_or(number_to_mib(facts[FACT_FREE_AFTER]), "-").text,
              value_text_or(number_to_mib(facts[FACT_FREE_AFTER_REPEAT]), "-").text, rate.text,
              cell_works(cell) ? "" : cell_text(cell).text);
}

static Phrase answer_text(const Observation *observation, const Setup *setup)
{
    Cell cell = observation->detail.cell;
    int64_t seen = observation->detail.facts[FACT_SEEN_DYNAMIC_SHARED];
    if (cell.remark == REMARK_TRUNCATED && seen != UNKNOWN)
        return phrase("no error; the kernel sees %s (known deviation)",
                      value_text_or(seen, "-").text);
    if (cell.outcome != OUTCOME_REJECTED)
        return cell_text(cell);
    if (!cell.error)
        return phrase("a %s error", stage_names[cell.stage]);
    return phrase("%s (%d) at %s", code_name(cell.error, part_api(observation, setup)).text,
                  cell.error, stage_names[cell.stage]);
}

static Table reservations_table(const Observation *list, size_t count, const Setup *setup)
{
    Table table = {.alignment = "lrrrrrrl"};
    /* It is all readings, and a prediction has none. */
    if (setup->predicted)
        return table;
    TABLE_ROW(&table, "launch", "registers", "local bytes", "MiB free before", "after one launch",
              "after two", "bytes taken per local byte", "");
    FOR_EACH (observation, list, count)
        add_reservation(&table, observation, setup);
    return table;
}

static Table errors_table(const Observation *list, size_t count, const Setup *setup)
{
    Table table = {.alignment = "lll"};
    TABLE_ROW(&table, "bad launch", "from", "answer");
    FOR_EACH (observation, list, count) {
        const char *title = observation->label.title;
        bool continues = observation > list && text_equal(observation[-1].label.title, title);
        TABLE_ROW(&table, continues ? "" : title, api_names[part_api(observation, setup)],
                  answer_text(observation, setup).text);
        /* The two APIs mostly log the same line, which is shown once. */
        const char *log = observation->detail.log;
        if (*log &&
            (observation + 1 == list + count || !text_equal(observation[1].detail.log, log)))
            TABLE_ROW(&table, "", "message", log);
    }
    return table;
}

static Table outcomes_table(const Observation *list, size_t count, const Setup *setup)
{
    Table table = {.alignment = "lll"};
    TABLE_ROW(&table, "what", "launch", setup_source(setup));
    FOR_EACH (observation, list, count) {
        AUTO_FREE char *flags = flags_text(&observation->base);
        Sample sample = part_sample(observation, 0);
        Phrase answer = isnan(sample.value) ? cell_text(observation->detail.cell)
                                            : sample_text(observation->quantity, sample);
        if (observation->quantity && isnan(sample.value) && cell_works(observation->detail.cell))
            answer = phrase("skipped");
        if (observation->readback_count)
            answer = phrase("%s; %s", answer.text, readback_text(observation->readbacks).text);
        TABLE_ROW(&table, observation->label.title, observation->base.experiment ? "" : flags,
                  answer.text);
    }
    return table;
}

/* Any other probe gets a table of outcomes. */
static const struct {
    const char *probe, *heading;
    Table (*make)(const Observation *list, size_t count, const Setup *setup);
} layouts[] = {
    {"local", "GPU memory that local memory reserves", reservations_table},
    {"errors", "What each API says about a bad launch", errors_table},
    {"declarations", "What a kernel declares", outcomes_table},
    {"residency", "SMs", outcomes_table},
    {"concurrency", "Concurrency", outcomes_table},
    {"cost", "Start-up times", outcomes_table},
    {"memory", "GPU memory taken", outcomes_table},
};

bool observations_next_table(const Results *results, ObservationTable *next)
{
    const Observation *list = results_first(results, PART_OBSERVATION) + next->shown;
    size_t left = results_count(results, PART_OBSERVATION) - next->shown;
    size_t count = 0;
    while (count < left && text_equal(list[count].label.probe, list->label.probe))
        count++;
    if (count == 0)
        return false;
    next->shown += count;
    FOR_EACH (layout, layouts, COUNT_OF(layouts)) {
        if (text_equal(layout->probe, list->label.probe)) {
            next->heading = phrase("%s", layout->heading);
            next->table = layout->make(list, count, &results->setup);
            return true;
        }
    }
    next->heading = phrase("Observations of the %s probe", list->label.probe);
    next->table = outcomes_table(list, count, &results->setup);
    return true;
}
