/* Aligned columns of text. */
#pragma once

#include <stddef.h>
#include <stdio.h>

/* `alignment` has one letter a column, 'l' or 'r'. The rest starts zeroed. */
typedef struct {
    const char *alignment;
    char **entries;
    size_t count;
} Table;

/* A table with its row of headings. */
#define TABLE(alignment, ...) table_with_row(alignment, (const char *[]){__VA_ARGS__})
/* Adds one row: a string for each column. */
#define TABLE_ROW(table, ...) table_add_row(table, (const char *[]){__VA_ARGS__})

Table table_with_row(const char *alignment, const char *const *entries);
void table_add(Table *table, const char *entry);
__attribute__((format(printf, 2, 3))) void table_add_format(Table *table, const char *format, ...);
void table_add_row(Table *table, const char *const *entries);
void table_print(const Table *table, FILE *out, const char *indent);
void table_release(Table *table);
