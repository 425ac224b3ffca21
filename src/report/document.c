#include "report/document.h"

#include "base/escape.h"
#include "base/json.h"
#include "base/memory.h"

#include <string.h>

enum {
    MOST_TEXT_PICTURES = 4,
    ALARM_BYTES = 140,
    SCREEN_WIDTH = 80
};

void document_add_section(Document *document, const char *heading, SectionStyle style, Table table)
{
    if (table.count)
        *ARRAY_PUSH(document->sections, document->section_count) =
            (Section){escape_copy(heading), style, table};
}

void document_add_line(Document *document, const char *heading, SectionStyle style,
                       const char *line)
{
    Table table = {.alignment = "l"};
    table_add(&table, line);
    document_add_section(document, heading, style, table);
}

TestCase *document_add_case(Document *document, const char *suite, const char *name,
                            Verdict conclusion, const char *message)
{
    TestCase *test = ARRAY_PUSH(document->cases, document->case_count);
    *test = (TestCase){text_copy(suite), text_copy(name), text_copy(message), conclusion};
    return test;
}

void document_release(Document *document)
{
    FOR_EACH (section, document->sections, document->section_count) {
        free(section->heading);
        table_release(&section->table);
    }
    for (size_t i = 0; i < document->case_count; i++) {
        free(document->cases[i].suite);
        free(document->cases[i].name);
        free(document->cases[i].message);
    }
    overview_release(&document->overview);
    free(document->sections);
    free(document->cases);
    free(document->pictures.list);
    json_decref(document->json);
    *document = (Document){0};
}

static void write_section(FILE *out, const Section *section)
{
    fprintf(out, "== %s ==\n", section->heading);
    if (section->style == SECTION_TABLE || section->style == SECTION_FACTS) {
        table_print(&section->table, out, "  ");
    } else {
        for (size_t i = 0; i < section->table.count; i++) {
            AUTO_FREE char *indented = text_replace(section->table.entries[i], "\n", "\n      ");
            fprintf(out, "  %s\n", indented);
        }
    }
    fputc('\n', out);
}

void overview_write_text(FILE *out, const Overview *overview)
{
    fputs("== Summary ==\n", out);
    table_print(&overview->opening, out, "  ");
    table_print(&overview->table, out, "  ");
    FOR_EACH (line, overview->closing.entries, overview->closing.count)
        text_write_within(out, "  ", *line, SCREEN_WIDTH);
}

void overview_release(Overview *overview)
{
    table_release(&overview->opening);
    table_release(&overview->table);
    table_release(&overview->closing);
}

char *document_first_alarm(const Document *document)
{
    const char *first = NULL;
    size_t count = 0;
    FOR_EACH (section, document->sections, document->section_count) {
        if (section->style == SECTION_ALARM) {
            first = first ? first : section->table.entries[0];
            count += section->table.count;
        }
    }
    if (!first)
        return NULL;
    int length = (int)strcspn(first, "\n");
    char *text = text_format("%.*s%s", length > ALARM_BYTES ? ALARM_BYTES : length, first,
                             length > ALARM_BYTES ? "..." : "");
    if (count > 1)
        text_append(&text, " (and %zu more)", count - 1);
    escape_controls(text);
    return text;
}

void document_write_text(FILE *out, const Document *document, const AsciiStyle *style)
{
    FOR_EACH (section, document->sections, document->section_count)
        write_section(out, section);
    size_t count = document->pictures.count;
    for (size_t i = 0; i < count && i < MOST_TEXT_PICTURES; i++)
        ascii_plot(out, &document->pictures.list[i], style);
    if (count > MOST_TEXT_PICTURES)
        fprintf(out, "'%s' draws all %zu planes.\n\n", document->all_pictures_command, count);
    if (document->overview.opening.count) {
        overview_write_text(out, &document->overview);
        AUTO_FREE char *alarm = document_first_alarm(document);
        if (alarm)
            text_write_within(out, "  ! ", alarm, SCREEN_WIDTH);
    }
    fprintf(out, "Result = %s\n", verdict_name(document->conclusion));
}

void document_write_json(FILE *out, const Document *document)
{
    const Rows *rows = &document->rows;
    if (!rows->key) {
        json_print_new(json_incref(document->json), out);
        return;
    }
    AUTO_FREE char *head = memory_require(json_dumps(document->json, JSON_INDENT(1)));
    fprintf(out, "%.*s,\n \"%s\": [", (int)(strlen(head) - strlen("\n}")), head, rows->key);
    for (size_t i = 0; i < rows->count && !ferror(out); i++) {
        json_t *row = rows->make(rows->source, i);
        AUTO_FREE char *text = memory_require(json_dumps(row, 0));
        fprintf(out, "%s\n  %s", i ? "," : "", text);
        json_decref(row);
    }
    fputs("\n ]\n}\n", out);
}
