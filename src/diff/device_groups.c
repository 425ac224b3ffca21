#include "diff/device_groups.h"

#include "base/escape.h"
#include "base/json.h"
#include "base/memory.h"
#include "diff/compare_setups.h"
#include "diff/wording.h"

enum {
    MOST_HEALTHY_NAMES = 12 /* devices that fail are all named */
};

static bool same_change(const Change *a, const Change *b)
{
    return a->kind == b->kind && a->count == b->count && text_equal(a->id.text, b->id.text) &&
           state_equal(a->from, b->from) && state_equal(a->to, b->to) &&
           (a->count == 0 || launch_equal(&a->example, &b->example));
}

static bool same_setup(const Setup *a, const Setup *b)
{
    SetupChanges changes = setup_diff(a, b);
    free(changes.list);
    return changes.count == 0;
}

static bool same_diff(const Diff *a, const Diff *b)
{
    bool same = a->change_count == b->change_count && a->compared_nothing == b->compared_nothing;
    for (size_t i = 0; same && i < a->change_count; i++)
        same = same_change(&a->changes[i], &b->changes[i]);
    return same && same_setup(&a->older, &b->older) && same_setup(&a->newer, &b->newer);
}

/* Paths are the user's, and end up on a terminal. */
static void add_device(DeviceGroup *group, const char *name, const char *older_path,
                       const char *newer_path)
{
    *ARRAY_PUSH(group->devices, group->device_count) =
        (ComparedDevice){phrase("%s", name), older_path ? escape_copy(older_path) : NULL,
                         newer_path ? escape_copy(newer_path) : NULL};
}

static void note_setup(DeviceGroups *groups, const Setup *setup)
{
    health_check_device(&groups->health, setup);
    drivers_add(&groups->drivers, setup);
}

void device_groups_add(DeviceGroups *groups, Diff diff, const char *older_path,
                       const char *newer_path, const char *against)
{
    waivers_apply(&groups->waivers, &diff);
    note_setup(groups, &diff.newer);
    hosts_add(&groups->hosts, &diff.newer, &diff, diff_conclusion(&diff, groups->strict));
    size_t at = 0;
    while (at < groups->count && !(text_equal(groups->list[at].against, against) &&
                                   same_diff(&groups->list[at].diff, &diff)))
        at++;
    if (at == groups->count) {
        *ARRAY_PUSH(groups->list, groups->count) =
            (DeviceGroup){diff, text_copy(against), {older_path, newer_path}};
    } else {
        /* The times are the first device's alone. */
        groups->list[at].diff.timing_count = 0;
        diff_release(&diff);
    }
    add_device(&groups->list[at], setup_device_name(&diff.newer).text, older_path, newer_path);
}

void device_groups_add_unpaired(DeviceGroups *groups, const Setup *setup, const char *older_path,
                                const char *newer_path)
{
    if (newer_path)
        note_setup(groups, setup);
    hosts_add(&groups->hosts, setup, NULL, newer_path ? VERDICT_PASS : VERDICT_INCOMPLETE);
    add_device(&groups->unpaired, setup_device_name(setup).text, older_path, newer_path);
}

void device_groups_add_lone(DeviceGroups *groups, const Setup *setup, const char *path)
{
    note_setup(groups, setup);
    hosts_add(&groups->hosts, setup, NULL, VERDICT_PASS);
    add_device(&groups->lone, setup->device.name, NULL, path);
}

static void add_pair_heading(Document *document, const DeviceGroup *group)
{
    Table table = {.alignment = "lll"};
    TABLE_ROW(&table, "old", group->devices->older_path, setup_headline(&group->diff.older).text);
    TABLE_ROW(&table, "new", group->devices->newer_path, setup_headline(&group->diff.newer).text);
    document_add_section(document, "Compared", SECTION_FACTS, table);
}

static void add_group_heading(Document *document, const DeviceGroup *group, Verdict conclusion)
{
    size_t count = group->device_count;
    Table table = {.alignment = "l"};
    for (size_t i = 0; i < count; i++) {
        if (conclusion == VERDICT_PASS && i == MOST_HEALTHY_NAMES) {
            table_add_format(&table, "and %zu more", count - i);
            break;
        }
        table_add_format(&table, "%s (%s)", group->devices[i].name.text,
                         group->devices[i].newer_path);
    }
    AUTO_FREE char *heading =
        *group->against
            ? text_format("%s: %zu of %s", conclusion == VERDICT_PASS ? "Alike" : "ODD ONES OUT",
                          count, group->against)
            : text_format("%s: %zu device%s. %s", verdict_name(conclusion), count,
                          text_plural(count), setup_headline(&group->diff.newer).text);
    document_add_section(document, heading,
                         conclusion == VERDICT_FAIL ? SECTION_ALARM : SECTION_LINES, table);
}

static json_t *add_group(const DeviceGroups *groups, const DeviceGroup *group, Document *document)
{
    Verdict conclusion = diff_conclusion(&group->diff, groups->strict);
    size_t others = group->device_count - 1;
    AUTO_FREE char *suite = text_format(
        "%s%s%s", group->devices->name.text, others ? phrase(" and %zu more", others).text : "",
        group->diff.older.predicted || group->diff.newer.predicted ? " (predicted)" : "");
    if (groups->of_one_pair)
        add_pair_heading(document, group);
    else
        add_group_heading(document, group, conclusion);
    json_t *json = diff_add_to_document(document, &group->diff, groups->strict, suite);
    json_t *devices = json_array();
    FOR_EACH (device, group->devices, group->device_count)
        json_array_append_new(devices,
                              json_pack("{so so so}", "device", json_text(device->name.text), "old",
                                        json_text(device->older_path), "new",
                                        json_text(device->newer_path)));
    json_object_set_new(json, "against", json_text_or_null(group->against));
    json_object_set_new(json, "devices", devices);
    document->conclusion = verdict_worse(document->conclusion, conclusion);
    return json;
}

static json_t *add_unpaired(const DeviceGroup *unpaired, Document *document)
{
    Table table = {.alignment = "l"};
    json_t *list = json_array();
    FOR_EACH (device, unpaired->devices, unpaired->device_count) {
        bool is_new = device->newer_path != NULL;
        const char *path = is_new ? device->newer_path : device->older_path;
        Verdict conclusion = is_new ? VERDICT_PASS : VERDICT_INCOMPLETE;
        AUTO_FREE char *line = text_format("%s (%s): %s", device->name.text, path,
                                           is_new ? "has no older run" : "no longer measured");
        table_add(&table, line);
        document_add_case(document, "without a partner", device->name.text, conclusion, line)
            ->skipped = is_new;
        document->conclusion = verdict_worse(document->conclusion, conclusion);
        json_array_append_new(list,
                              json_pack("{so so ss}", "device", json_text(device->name.text),
                                        "file", json_text(path), "side", is_new ? "new" : "old"));
    }
    document_add_section(document, "Without a partner", SECTION_LINES, table);
    return list;
}

static json_t *add_lone(const DeviceGroups *groups, Document *document)
{
    static const char heading[] = "Not compared: the only one of its kind";
    Table table = {.alignment = "ll"};
    json_t *list = json_array();
    FOR_EACH (device, groups->lone.devices, groups->lone.device_count) {
        TABLE_ROW(&table, device->name.text, device->newer_path);
        document_add_case(document, "not compared", device->newer_path, VERDICT_PASS, heading)
            ->skipped = true;
        json_array_append_new(list, json_pack("{so so}", "name", json_text(device->name.text),
                                              "file", json_text(device->newer_path)));
    }
    document_add_section(document, heading, SECTION_FACTS, table);
    if (groups->count == 0 && groups->lone.device_count > 0) {
        static const char nothing[] = "No two devices are of one kind, so nothing was compared.";
        document_add_line(document, "Incomplete", SECTION_LINES, nothing);
        document_add_case(document, "not compared", "the runs have something to compare",
                          VERDICT_INCOMPLETE, nothing);
        document->conclusion = verdict_worse(document->conclusion, VERDICT_INCOMPLETE);
    }
    return list;
}

void device_groups_describe(DeviceGroups *groups, Document *document)
{
    json_t *drivers = drivers_describe(&groups->drivers, document);
    json_t *hosts = groups->of_one_pair ? json_array() : hosts_describe(&groups->hosts, document);
    json_t *expectations = health_check_conclude(&groups->health, document);
    json_t *list = json_array();
    for (int conclusion = VERDICT_FAIL; conclusion >= VERDICT_PASS; conclusion--)
        FOR_EACH (group, groups->list, groups->count)
            if (diff_conclusion(&group->diff, groups->strict) == (Verdict)conclusion)
                json_array_append_new(list, add_group(groups, group, document));
    json_t *unpaired = add_unpaired(&groups->unpaired, document);
    json_t *lone = add_lone(groups, document);
    json_t *unused = waivers_report_unused(&groups->waivers, document);
    document->all_pictures_command = "shmoo diff --format html";
    document->json =
        json_pack("{ss so so so so so so so}", "result", verdict_name(document->conclusion),
                  "drivers", drivers, "hosts", hosts, "expectations", expectations, "comparisons",
                  list, "unpaired", unpaired, "not_compared", lone, "unused_waiver_lines", unused);
}

static void release_group(DeviceGroup *group)
{
    FOR_EACH (device, group->devices, group->device_count) {
        free(device->older_path);
        free(device->newer_path);
    }
    diff_release(&group->diff);
    free(group->against);
    free(group->devices);
}

void device_groups_release(DeviceGroups *groups)
{
    FOR_EACH (group, groups->list, groups->count)
        release_group(group);
    release_group(&groups->unpaired);
    release_group(&groups->lone);
    health_check_release(&groups->health);
    drivers_release(&groups->drivers);
    hosts_release(&groups->hosts);
    free(groups->list);
    waivers_release(&groups->waivers);
}
