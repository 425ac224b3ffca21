/* A verification or a comparison, put into words once and then written in any format. */
#pragma once

#include "analysis/result.h"
#include "base/table.h"
#include "plots/ascii.h"

#include <jansson.h>

typedef enum {
    SECTION_TABLE, /* its first row is a heading */
    SECTION_FACTS, /* names and values */
    SECTION_LINES, /* one column; an entry may have several lines */
    SECTION_ALARM, /* the same, for what made the result fail */
} SectionStyle;

typedef struct {
    char *heading;
    SectionStyle style;
    Table table;
} Section;

/* One line of a CI server's test list. */
typedef struct {
    char *suite, *name, *message;
    Result result;
    bool skipped;
} TestCase;

/* Starts zeroed. It refers to the results behind its pictures, which must outlive it. */
typedef struct {
    Phrase title;
    Section *sections;
    size_t section_count;
    TestCase *cases;
    size_t case_count;
    Pictures pictures;
    json_t *json;
    Result result;
} Document;

/* Takes the table over. One without rows adds nothing. */
void document_add_section(Document *document, const char *heading, SectionStyle style, Table table);
void document_add_line(Document *document, const char *heading, SectionStyle style,
                       const char *line);
TestCase *document_add_case(Document *document, const char *suite, const char *name, Result result,
                            const char *message);
void document_release(Document *document);

/* Ends with the "Result =" line. */
void document_write_text(FILE *out, const Document *document, const AsciiStyle *style);
