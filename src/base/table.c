#include "base/table.h"

#include "base/escape.h"
#include "base/text.h"

void table_add(Table *table, const char *entry)
{
    *ARRAY_PUSH(table->entries, table->count) = escape_copy_lines(entry);
}

void table_add_format(Table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *entry = text_vformat(format, arguments);
    va_end(arguments);
    table_add(table, entry);
}

void table_add_row(Table *table, const char *const *entries)
{
    for (size_t column = 0; table->alignment[column]; column++)
        table_add(table, entries[column]);
}

Table table_with_row(const char *alignment, const char *const *entries)
{
    Table table = {alignment};
    table_add_row(&table, entries);
    return table;
}

static void print_row(const Table *table, char **entries, const int *widths, FILE *out)
{
    size_t used = strlen(table->alignment);
    while (used > 1 && !*entries[used - 1])
        used--;
    for (size_t column = 0; column < used; column++) {
        bool last = column + 1 == used;
        int left_width = last ? 0 : -widths[column];
        int width = table->alignment[column] == 'r' ? widths[column] : left_width;
        fprintf(out, "%*s%s", width, entries[column], last ? "\n" : "  ");
    }
}

void table_print(const Table *table, FILE *out, const char *indent)
{
    size_t columns = strlen(table->alignment);
    AUTO_FREE int *widths = memory_zeroed(columns, sizeof *widths);
    for (size_t i = 0; i < table->count; i++) {
        int length = (int)strlen(table->entries[i]);
        if (length > widths[i % columns])
            widths[i % columns] = length;
    }
    for (size_t i = 0; i < table->count; i += columns) {
        fputs(indent, out);
        print_row(table, table->entries + i, widths, out);
    }
}

void table_release(Table *table)
{
    text_list_release(&(TextList){table->entries, table->count});
    *table = (Table){table->alignment};
}
