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

static bool same_diff(const Diff *a, const Diff *b)
{
    bool same = a->change_count == b->change_count && !a->compared_count == !b->compared_count;
    for (size_t i = 0; same && i < a->change_count; i++)
        same = same_change(&a->changes[i], &b->changes[i]);
    return same && setups_agree(&a->older, &b->older) && setups_agree(&a->newer, &b->newer);
}

static void release_group(DeviceGroup *group)
{
    FOR_EACH (device, group->devices, group->device_count) {
        free(device->older_path);
        free(device->newer_path);
    }
    diff_release(&group->diff);
    json_decref(group->changes);
    free(group->against);
    free(group->devices);
}

static DeviceGroup *join_group(DeviceGroups *groups, DeviceGroup *group)
{
    FOR_EACH (known, groups->list, groups->count) {
        if (known->verdict == group->verdict && text_equal(known->against, group->against) &&
            same_diff(&known->diff, &group->diff)) {
            /* The times are the first device's alone. */
            known->diff.timing_count = 0;
            release_group(group);
            return known;
        }
    }
    DeviceGroup *added = ARRAY_PUSH(groups->list, groups->count);
    *added = *group;
    return added;
}

void device_groups_add(DeviceGroups *groups, DeviceGroup group, const ListedGpu *gpu,
                       const char *older_path, const char *newer_path)
{
    DeviceGroup *joined = join_group(groups, &group);
    *ARRAY_PUSH(joined->devices, joined->device_count) =
        (ComparedDevice){gpu, text_copy(older_path), text_copy(newer_path)};
}

static void add_pair_heading(Document *document, const DeviceGroup *group)
{
    Table table = {.alignment = "lll"};
    AUTO_FREE char *older = escape_copy(group->devices->older_path);
    AUTO_FREE char *newer = escape_copy(group->devices->newer_path);
    TABLE_ROW(&table, "old", older, setup_headline(&group->diff.older).text);
    TABLE_ROW(&table, "new", newer, setup_headline(&group->diff.newer).text);
    document_add_section(document, "Compared", SECTION_FACTS, table);
}

static void add_group_heading(Document *document, const DeviceGroup *group)
{
    size_t count = group->device_count;
    bool passes = group->verdict == VERDICT_PASS;
    size_t shown = passes && count > MOST_HEALTHY_NAMES ? MOST_HEALTHY_NAMES : count;
    Table table = {.alignment = "l"};
    FOR_EACH (device, group->devices, shown) {
        AUTO_FREE char *path = escape_copy(device->newer_path);
        table_add_format(&table, "%s (%s)", device->gpu->label.text, path);
    }
    if (shown < count)
        table_add_format(&table, "and %zu more", count - shown);
    AUTO_FREE char *heading =
        *group->against
            ? text_format("%s: %zu of %s", passes ? "Alike" : "ODD ONES OUT", count, group->against)
            : text_format("%s: %zu device%s. %s", verdict_name(group->verdict), count,
                          text_plural(count), setup_headline(&group->diff.newer).text);
    document_add_section(document, heading,
                         group->verdict == VERDICT_FAIL ? SECTION_ALARM : SECTION_LINES, table);
}

static json_t *describe_group(const DeviceGroup *group, bool of_one_pair, Document *document)
{
    json_t *devices = json_array();
    FOR_EACH (device, group->devices, group->device_count)
        json_array_append_new(devices,
                              json_pack("{so so so}", "device", json_text(device->gpu->label.text),
                                        "old", json_text(device->older_path), "new",
                                        json_text(device->newer_path)));
    json_t *json =
        json_pack("{ss so so sO}", "result", verdict_name(group->verdict), "against",
                  json_text_or_null(group->against), "devices", devices, "changes", group->changes);
    (of_one_pair ? add_pair_heading : add_group_heading)(document, group);
    diff_describe_setup(&group->diff, document, json);
    if (of_one_pair)
        document->lead_count = document->section_count;
    diff_describe_rest(&group->diff, group->verdict, document, json);
    return json;
}

json_t *device_groups_describe(const DeviceGroups *groups, bool of_one_pair, Document *document)
{
    json_t *list = json_array();
    FOR_EACH (verdict, verdicts_worst_first, VERDICT_COUNT)
        FOR_EACH (group, groups->list, groups->count)
            if (group->verdict == *verdict)
                json_array_append_new(list, describe_group(group, of_one_pair, document));
    return list;
}

void device_groups_release(DeviceGroups *groups)
{
    FOR_EACH (group, groups->list, groups->count)
        release_group(group);
    free(groups->list);
}
