#include "verify/expect.h"

#include "base/escape.h"
#include "base/json.h"
#include "base/memory.h"
#include "launch/value.h"

#include <ctype.h>
#include <string.h>

/* No GPU has less, so a smaller figure lacks its unit and would pass them all. */
#define LEAST_MEMORY_BYTES (64 * MIB)

typedef struct {
    bool met;
    Phrase found; /* empty if the results do not tell */
} Answer;

struct ExpectationKey {
    const char *name;
    int64_t smallest;                                               /* UNKNOWN if it takes text */
    Answer (*ask)(const Expectation *expected, const Setup *setup); /* NULL for one about hosts */
};

static const char *value_of(const Expectation *expected)
{
    return strchr(expected->text, '=') + 1;
}

/* Whole words, so that an H200 is not taken for an H20. */
static Answer ask_name(const Expectation *expected, const Setup *setup)
{
    const char *name = setup->device.name;
    const char *part = value_of(expected);
    bool met = false;
    for (const char *at = name; !met && (at = strcasestr(at, part)); at++)
        met = (at == name || !isalnum((unsigned char)at[-1])) &&
              !isalnum((unsigned char)at[strlen(part)]);
    return (Answer){met, phrase("%s", name)};
}

static Answer ask_sms(const Expectation *expected, const Setup *setup)
{
    int64_t sms = device_attribute(&setup->device, LIMIT_SM_COUNT);
    return (Answer){sms == expected->number, value_text_or(sms, "")};
}

static Answer ask_memory(const Expectation *expected, const Setup *setup)
{
    int64_t bytes = setup->device.total_memory_bytes;
    return (Answer){bytes >= expected->number,
                    bytes == UNKNOWN ? (Phrase){""} : phrase("%ld MiB", bytes / MIB)};
}

/* The version that nvidia-smi shows, or its first numbers. */
static Answer ask_driver(const Expectation *expected, const Setup *setup)
{
    const char *version = *setup->kernel_driver ? setup->kernel_driver : setup->user_driver;
    const char *start = value_of(expected);
    return (Answer){text_starts_with(version, start) && strchr(".", version[strlen(start)]),
                    phrase("%s", version)};
}

static const ExpectationKey keys[] = {
    {"devices", 1, NULL},
    {"name", UNKNOWN, ask_name},
    {"sms", 1, ask_sms},
    {"memory", LEAST_MEMORY_BYTES, ask_memory},
    {"driver", UNKNOWN, ask_driver},
};

bool expectations_add(Expectations *expectations, const char *text, Error *error)
{
    Expectation expected = {NULL, text};
    FOR_EACH (key, keys, COUNT_OF(keys))
        if (text_starts_with(text, phrase("%s=", key->name).text))
            expected.key = key;
    if (!expected.key || !*value_of(&expected))
        return FAIL_INPUT(
            error, "'%s' is not KEY=VALUE with a key of devices, name, sms, memory or driver",
            text);
    if (expected.key->smallest != UNKNOWN &&
        !value_parse(value_of(&expected), UNIT_COUNT, &expected.number, error))
        return false;
    if (expected.number < expected.key->smallest)
        return FAIL_INPUT(error, "no GPU has so little as %s%s", text,
                          expected.key->ask == ask_memory ? "; give a unit, as in 79G or 81000M"
                                                          : "");
    if (expectations->count == EXPECTATION_LIMIT)
        return FAIL_INPUT(error, "it may be given %d times at most", EXPECTATION_LIMIT);
    expectations->list[expectations->count++] = expected;
    return true;
}

void health_check_device(HealthCheck *check, const Setup *setup)
{
    Phrase device = setup_device_name(setup);
    if (!setup->predicted)
        census_add(&check->census, setup);
    for (size_t i = 0; i < check->expectations->count; i++) {
        const Expectation *expected = &check->expectations->list[i];
        if (!expected->key->ask)
            continue;
        Answer answer = setup->predicted ? (Answer){false} : expected->key->ask(expected, setup);
        if (!*answer.found.text)
            TEXT_LIST_ADD(&check->unknown[i],
                          text_format("%s: its results do not record that", device.text));
        else if (!answer.met)
            TEXT_LIST_ADD(&check->unmet[i],
                          text_format("%s has %s", device.text, answer.found.text));
    }
}

static void count_devices(const HealthCheck *check, int64_t expected, TextList *unmet)
{
    FOR_EACH (host, check->census.hosts, check->census.host_count) {
        int64_t count = (int64_t)host->devices.count + check->unmeasured;
        if (count != expected)
            TEXT_LIST_ADD(unmet, text_format("%s has %ld among those checked", host->host, count));
    }
}

static json_t *conclude_one(HealthCheck *check, size_t i, Table *table, Document *document)
{
    static const char *const words[] = {
        [VERDICT_PASS] = "met", [VERDICT_INCOMPLETE] = "not checked", [VERDICT_FAIL] = "NOT MET"};
    const Expectation *expected = &check->expectations->list[i];
    if (!expected->key->ask)
        count_devices(check, expected->number, &check->unmet[i]);
    bool is_open = check->unknown[i].count || check->census.host_count == 0 ||
                   (expected->key->ask && check->unmeasured);
    Verdict conclusion = verdict_worse(check->unmet[i].count ? VERDICT_FAIL : VERDICT_PASS,
                                       is_open ? VERDICT_INCOMPLETE : VERDICT_PASS);
    const TextList *details = conclusion == VERDICT_FAIL ? &check->unmet[i] : &check->unknown[i];

    AUTO_FREE char *given = escape_copy(expected->text);
    AUTO_FREE char *text = text_format("%s: %s", given, words[conclusion]);
    json_t *lines = json_array();
    FOR_EACH (line, details->list, details->count) {
        text_append(&text, "\n%s", *line);
        json_array_append_new(lines, json_text(*line));
    }
    table_add(table, text);
    document_add_case(document, "expectations", given, conclusion, text);
    document->conclusion = verdict_worse(document->conclusion, conclusion);
    return json_pack("{so ss so}", "expected", json_text(given), "result", verdict_name(conclusion),
                     "details", lines);
}

json_t *health_check_conclude(HealthCheck *check, Document *document)
{
    Table table = {.alignment = "l"};
    json_t *list = json_array();
    bool fails = false;
    for (size_t i = 0; i < check->expectations->count; i++) {
        json_array_append_new(list, conclude_one(check, i, &table, document));
        fails = fails || check->unmet[i].count;
    }
    document_add_section(document, "Expectations", fails ? SECTION_ALARM : SECTION_LINES, table);
    return list;
}

void health_check_release(HealthCheck *check)
{
    for (size_t i = 0; i < EXPECTATION_LIMIT; i++) {
        text_list_release(&check->unmet[i]);
        text_list_release(&check->unknown[i]);
    }
    census_release(&check->census);
}
