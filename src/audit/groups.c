#include "audit/groups.h"

#include "base/memory.h"
#include "inspect/symbols.h"

#include <search.h>
#include <string.h>

enum {
    MOST_GROUPS = 12,
    MOST_NAMES = 3
};

struct Group {
    char *text;
    const char **symbols;
    size_t count;
};

static int by_text(const void *a, const void *b)
{
    return strcmp(((const Group *)a)->text, ((const Group *)b)->text);
}

void groups_add(Groups *groups, const char *symbol, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Group key = {text_vformat(format, arguments)};
    va_end(arguments);
    Group **place = memory_require(tsearch(&key, &groups->index, by_text));
    if (*place == &key) {
        *place = memcpy(memory_take(sizeof key), &key, sizeof key);
        groups->list = memory_grow(groups->list, groups->count, sizeof(Group *));
        groups->list[groups->count++] = *place;
    } else {
        free(key.text);
    }
    Group *group = *place;
    if (group->count == 0 || !text_equal(group->symbols[group->count - 1], symbol))
        *ARRAY_PUSH(group->symbols, group->count) = symbol;
}

static void add_entry(Table *table, const Group *group, bool all)
{
    Bytes text;
    FILE *out = text_stream(&text);
    size_t shown = all || group->count <= MOST_NAMES + 1 ? group->count : MOST_NAMES;
    fputs(group->text, out);
    FOR_EACH (symbol, group->symbols, shown) {
        AUTO_FREE char *name = all ? symbols_demangle(*symbol) : symbols_brief(*symbol);
        fprintf(out, "\n- %s", name);
    }
    if (shown < group->count)
        fprintf(out, "\n- and %zu more", group->count - shown);
    fclose(out);
    table_add(table, text.data);
    free(text.data);
}

static void release_group(void *pointer)
{
    Group *group = pointer;
    free(group->text);
    free(group->symbols);
    free(group);
}

void groups_add_rest(Table *table, size_t count)
{
    for (size_t column = 1; count && column < strlen(table->alignment); column++)
        table_add(table, "");
    if (count)
        table_add_format(table, "and %zu more; --all lists everything", count);
}

Table groups_finish(Groups *groups, bool all)
{
    Table table = {.alignment = "l"};
    size_t shown = all || groups->count < MOST_GROUPS ? groups->count : MOST_GROUPS;
    for (size_t i = 0; i < shown; i++)
        add_entry(&table, groups->list[i], all);
    groups_add_rest(&table, groups->count - shown);
    tdestroy(groups->index, release_group);
    free(groups->list);
    return table;
}
