#include "verify/limit_tables.h"

#include "base/json.h"
#include "base/memory.h"
#include "launch/value.h"

static Phrase verdict_text(const LimitCheck *check)
{
    const char *verdict = agreement_names[check->agreement];
    if (check->known_deviation)
        return phrase("%s (known deviation)", verdict);
    return *check->why.text ? phrase("%s (%s)", verdict, check->why.text) : phrase("%s", verdict);
}

static bool is_extent(const LimitCheck *check)
{
    return text_starts_with(check->id.text, "arrays/");
}

Table limits_table(const Verification *verification)
{
    Table table = {.alignment = "lrlrrl"};
    TABLE_ROW(&table, "limit", "documented", "source", "reported", "measured", "verdict");
    FOR_EACH (check, verification->limits, verification->limit_count)
        if (!is_extent(check))
            TABLE_ROW(&table, check->title.text, value_text_or(check->documented, "unknown").text,
                      check->source.text, value_text_or(check->reported, "-").text,
                      value_text_or(check->measured, "-").text, verdict_text(check).text);
    return table;
}

Table extents_table(const Verification *verification)
{
    Table table = {.alignment = "lrrl"};
    FOR_EACH (check, verification->limits, verification->limit_count) {
        if (!is_extent(check) || check->measured == UNKNOWN)
            continue;
        if (table.count == 0)
            TABLE_ROW(&table, "extent", "reported", "created", "verdict");
        TABLE_ROW(&table, check->title.text, value_text_or(check->reported, "-").text,
                  value_text_or(check->measured, "-").text, verdict_text(check).text);
    }
    return table;
}

json_t *limits_add_not_covered(Document *document, const Verification *verification)
{
    static const char *const never[] = {"device-side launches", "tensor memory",
                                        "cubemaps and mipmaps",
                                        "whether arithmetic and memory are correct"};
    json_t *list = json_array();
    AUTO_FREE char *untested = NULL;
    AUTO_FREE char *others = NULL;
    bool has_extents = false;
    FOR_EACH (check, verification->limits, verification->limit_count) {
        has_extents |= is_extent(check) && check->measured != UNKNOWN;
        if (check->word && check->agreement == AGREEMENT_NOT_TESTED) {
            text_append(&untested, "%s%s", untested ? "; " : "", check->title.text);
            json_array_append_new(list, json_text(check->title.text));
        }
    }
    if (!has_extents) {
        text_append(&untested, "%sTexture and surface extents", untested ? "; " : "");
        json_array_append_new(list, json_string("Texture and surface extents"));
    }
    FOR_EACH (topic, never, COUNT_OF(never)) {
        text_append(&others, "%s%s", others ? "; " : "", *topic);
        json_array_append_new(list, json_string(*topic));
    }
    Table table = {.alignment = "l"};
    if (untested)
        table_add_format(&table,
                         "In this run: %s. The table of limits marks any others as not tested.",
                         untested);
    table_add_format(&table, "In any run: %s.", others);
    document_add_section(document, "Not covered", SECTION_LINES, table);
    return list;
}
