#include "diff/waivers.h"

#include "base/file.h"
#include "base/memory.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

enum {
    WAIVERS_LIMIT_BYTES = 1 << 20
};

static bool matches(const char *pattern, const char *word)
{
    return !pattern || fnmatch(pattern, word, 0) == 0;
}

/* A time never comes out the same twice, so a value can also be given a bound. */
static bool matches_state(const char *pattern, State state)
{
    if (!pattern || state.type != STATE_VALUE || !strchr("<>", *pattern) || pattern[1] != '=')
        return matches(pattern, state_word(state).text);
    char *end;
    double bound = strtod(pattern + 2, &end);
    return end > pattern + 2 && !*end &&
           (*pattern == '<' ? state.value <= bound : state.value >= bound);
}

static bool check_kind(const char *pattern, const TextList *kinds, Error *error)
{
    FOR_EACH (kind, kinds->list, kinds->count)
        if (matches(pattern, *kind))
            return true;
    AUTO_FREE char *list = text_list_join(kinds, kinds->count);
    return FAIL_INPUT(error, "'%s' is not a kind of change; there are %s", pattern, list);
}

static bool parse_line(char *line, size_t number, const TextList *kinds, Waivers *waivers,
                       Error *error)
{
    Waiver waiver = {.line = number};
    size_t count = 0;
    char *rest;
    line[strcspn(line, "#")] = '\0';
    for (const char *at = line; *at; at++)
        if (!isascii((unsigned char)*at))
            return FAIL_INPUT(error,
                              "a character is not ASCII; is it a no-break space or a curly quote?");
    for (char *word = strtok_r(line, " \t", &rest); word; word = strtok_r(NULL, " \t", &rest))
        if (count++ < COUNT_OF(waiver.words))
            waiver.words[count - 1] = word;
    if (count == 0)
        return true;
    if (count != 2 && count != 4)
        return FAIL_INPUT(error,
                          "a waiver is KIND PART, or KIND PART FROM TO, with spaces between");
    if (!check_kind(waiver.words[0], kinds, error))
        return false;
    *ARRAY_PUSH(waivers->list, waivers->count) = waiver;
    return true;
}

bool waivers_load_kinds(const char *path, const TextList *kinds, Waivers *waivers, Error *error)
{
    *waivers = (Waivers){0};
    Bytes text = {0};
    if (path && !file_read_text(path, WAIVERS_LIMIT_BYTES, &text, error))
        return false;
    waivers->text = text.data;
    char *rest = text.data;
    for (size_t number = 1; rest; number++) {
        /* A line ends in LF, CRLF or CR. */
        char *line = rest;
        char *end = line + strcspn(line, "\r\n");
        rest = *end ? end + 1 + (end[0] == '\r' && end[1] == '\n') : NULL;
        *end = '\0';
        if (!parse_line(line, number, kinds, waivers, error))
            return FAIL_WITHIN(error, "%s, line %zu", path, number);
    }
    return true;
}

bool waivers_load(const char *path, Waivers *waivers, Error *error)
{
    TextList kinds = {0};
    FOR_EACH (type, change_types, CHANGE_COUNT)
        text_list_add_once(&kinds, type->name);
    bool loaded = waivers_load_kinds(path, &kinds, waivers, error);
    text_list_release(&kinds);
    return loaded;
}

bool waivers_cover(Waivers *waivers, const char *kind, const char *part, State from, State to)
{
    bool covered = false;
    FOR_EACH (waiver, waivers->list, waivers->count)
        if (matches(waiver->words[0], kind) && matches(waiver->words[1], part) &&
            matches_state(waiver->words[2], from) && matches_state(waiver->words[3], to))
            covered = waiver->used = true;
    return covered;
}

void waivers_apply(Waivers *waivers, Diff *diff)
{
    FOR_EACH (change, diff->changes, diff->change_count)
        change->waived |= waivers_cover(waivers, change_types[change->kind].name, change->id.text,
                                        change->from, change->to);
}

json_t *waivers_report_unused(const Waivers *waivers, Document *document)
{
    Table table = {.alignment = "l"};
    json_t *lines = json_array();
    for (size_t i = 0; i < waivers->count; i++) {
        if (waivers->list[i].used)
            continue;
        table_add_format(&table, "line %zu matches no change", waivers->list[i].line);
        json_array_append_new(lines, json_integer((json_int_t)waivers->list[i].line));
    }
    document_add_section(document, "Unused waivers", SECTION_LINES, table);
    return lines;
}

void waivers_release(Waivers *waivers)
{
    free(waivers->text);
    free(waivers->list);
}

Phrase waiver_line(const Change *change)
{
    const char *kind = change_types[change->kind].name;
    if (change->from.type == STATE_NONE)
        return phrase("%s %s", kind, change->id.text);
    if (change->kind == CHANGE_WORSE && quantity_is_time(change->quantity))
        return phrase(
            "%s %s * <=%s", kind, change->id.text,
            number_text(quantity_round(change->quantity,
                                       change->to.value * (100 + DEFAULT_TOLERANCE_PERCENT) / 100))
                .text);
    return phrase("%s %s %s %s", kind, change->id.text, state_word(change->from).text,
                  state_word(change->to).text);
}
