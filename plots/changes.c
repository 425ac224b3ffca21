#include "plots/changes.h"

#include "analysis/pairing.h"
#include "analysis/setup_diff.h"
#include "base/escape.h"
#include "base/json.h"
#include "base/memory.h"
#include "launch/flags.h"
#include "plots/change_words.h"

enum {
    MOST_HEALTHY_NAMES = 12 /* devices that fail are all named */
};

static bool same_change(const Change *a, const Change *b)
{
    return a->kind == b->kind && a->count == b->count && text_equal(a->id, b->id) &&
           text_equal(a->from, b->from) && text_equal(a->to, b->to) &&
           (a->count == 0 || flags_equal(&a->example, &b->example));
}

static bool same_setup(const Setup *a, const Setup *b)
{
    size_t count;
    free(setup_diff(a, b, &count));
    return count == 0;
}

static bool same_diff(const Diff *a, const Diff *b)
{
    bool same = a->change_count == b->change_count;
    for (size_t i = 0; same && i < a->change_count; i++)
        same = same_change(&a->changes[i], &b->changes[i]);
    return same && same_setup(&a->old, &b->old) && same_setup(&a->new, &b->new);
}

/* Paths are the user's, and end up on a terminal. */
static json_t *path_to_json(const char *path)
{
    AUTO_FREE char *copy = escape_copy(path);
    return json_text(copy);
}

void changes_add(Changes *changes, Diff diff, const char *old_path, const char *new_path,
                 const char *against)
{
    json_t *device =
        json_pack("{so so so}", "device", json_text(pairing_device_name(&diff.new).text), "old",
                  path_to_json(old_path), "new", path_to_json(new_path));
    waivers_apply(changes->waivers, &diff);
    for (size_t i = 0; i < changes->group_count; i++) {
        ChangeGroup *group = &changes->groups[i];
        if (text_equal(group->against, against) && same_diff(&group->diff, &diff)) {
            json_array_append_new(group->devices, device);
            diff_release(&diff);
            return;
        }
    }
    *ARRAY_PUSH(changes->groups, changes->group_count) =
        (ChangeGroup){diff, text_copy(against), json_pack("[o]", device)};
}

void changes_add_unpaired(Changes *changes, const char *device, const char *path, bool is_new)
{
    if (!changes->unpaired)
        changes->unpaired = json_array();
    json_array_append_new(changes->unpaired,
                          json_pack("{so so ss}", "device", json_text(device), "file",
                                    path_to_json(path), "side", is_new ? "new" : "old"));
}

static const char *field_of(json_t *list, size_t index, const char *key)
{
    return json_string_value(json_object_get(json_array_get(list, index), key));
}

static void add_pair_heading(Document *document, const ChangeGroup *group)
{
    Table table = {.alignment = "lll"};
    TABLE_ROW(&table, "old", field_of(group->devices, 0, "old"),
              setup_headline(&group->diff.old).text);
    TABLE_ROW(&table, "new", field_of(group->devices, 0, "new"),
              setup_headline(&group->diff.new).text);
    document_add_section(document, "Compared", SECTION_FACTS, table);
}

static void add_group_heading(Document *document, const ChangeGroup *group, Result result)
{
    size_t count = json_array_size(group->devices);
    bool in_fleet = *group->against;
    Table table = {.alignment = "l"};
    for (size_t i = 0; i < count; i++) {
        if (result == RESULT_PASS && i == MOST_HEALTHY_NAMES) {
            table_add(&table, phrase("and %zu more", count - i).text);
            break;
        }
        AUTO_FREE char *line = text_format("%s (%s)", field_of(group->devices, i, "device"),
                                           field_of(group->devices, i, "new"));
        table_add(&table, line);
    }
    Phrase heading = phrase("%s: %zu device%s. %s", result_name(result), count, text_plural(count),
                            setup_headline(&group->diff.new).text);
    if (in_fleet)
        heading = phrase("%s: %zu of %s", result == RESULT_PASS ? "Alike" : "ODD ONES OUT", count,
                         group->against);
    document_add_section(document, heading.text,
                         result == RESULT_FAIL ? SECTION_ALARM : SECTION_LINES, table);
}

static json_t *add_group(const Changes *changes, const ChangeGroup *group, Document *document)
{
    Result result = diff_result(&group->diff, changes->strict);
    size_t others = json_array_size(group->devices) - 1;
    Phrase suite = phrase("%s", field_of(group->devices, 0, "device"));
    if (others)
        suite = phrase("%s and %zu more", suite.text, others);
    if (group->diff.old.predicted || group->diff.new.predicted)
        suite = phrase("%s (predicted)", suite.text);
    if (changes->of_one_pair)
        add_pair_heading(document, group);
    else
        add_group_heading(document, group, result);
    json_t *json = change_words_add(document, &group->diff, changes->strict, suite.text);
    json_object_set_new(json, "against", json_text_or_null(group->against));
    json_object_set(json, "devices", group->devices);
    document->result = result_worse(document->result, result);
    return json;
}

static void add_unpaired(json_t *unpaired, Document *document)
{
    Table table = {.alignment = "l"};
    for (size_t i = 0; i < json_array_size(unpaired); i++) {
        bool is_new = text_equal(field_of(unpaired, i, "side"), "new");
        Result result = is_new ? RESULT_PASS : RESULT_INCOMPLETE;
        AUTO_FREE char *line = text_format("%s (%s): %s", field_of(unpaired, i, "device"),
                                           field_of(unpaired, i, "file"),
                                           is_new ? "has no older run" : "no longer measured");
        table_add(&table, line);
        document_add_case(document, "without a partner", field_of(unpaired, i, "device"), result,
                          line)
            ->skipped = is_new;
        document->result = result_worse(document->result, result);
    }
    document_add_section(document, "Without a partner", SECTION_LINES, table);
}

static json_t *add_unused_waivers(const Waivers *waivers, Document *document)
{
    Table table = {.alignment = "l"};
    json_t *lines = json_array();
    for (size_t i = 0; i < waivers->count; i++) {
        if (waivers->list[i].used)
            continue;
        table_add(&table, phrase("line %zu matches no change", waivers->list[i].line).text);
        json_array_append_new(lines, json_integer((json_int_t)waivers->list[i].line));
    }
    document_add_section(document, "Unused waivers", SECTION_LINES, table);
    return lines;
}

void changes_finish(Changes *changes, Document *document)
{
    json_t *groups = json_array();
    for (int result = RESULT_FAIL; result >= RESULT_PASS; result--)
        for (size_t i = 0; i < changes->group_count; i++)
            if (diff_result(&changes->groups[i].diff, changes->strict) == (Result)result)
                json_array_append_new(groups, add_group(changes, &changes->groups[i], document));
    add_unpaired(changes->unpaired, document);
    json_t *unused = add_unused_waivers(changes->waivers, document);
    document->json = json_pack(
        "{ss so so so}", "result", result_name(document->result), "comparisons", groups, "unpaired",
        changes->unpaired ? changes->unpaired : json_array(), "unused_waiver_lines", unused);

    for (size_t i = 0; i < changes->group_count; i++) {
        diff_release(&changes->groups[i].diff);
        free(changes->groups[i].against);
        json_decref(changes->groups[i].devices);
    }
    free(changes->groups);
}
