/* A report, put into words once and then written in any format. */
#pragma once

#include "base/table.h"
#include "base/verdict.h"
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
    Verdict conclusion;
    bool skipped;
} TestCase;

/* Flat objects with the same keys, made one at a time, as a large library has too many to hold. A
 * value may be a list of shmoo's own words. */
typedef struct {
    const char *key;
    size_t count;
    json_t *(*make)(const void *source, size_t index);
    const void *source;
} Rows;

/* What fits one screen. A page opens with it, and a text ends with it. */
typedef struct {
    Table opening, table, closing; /* the first and the last are one column of sentences */
    size_t picture_count;          /* the first so many belong beside it */
} Overview;

/* Starts zeroed. What is behind its pictures and rows must outlive it. */
typedef struct {
    Phrase title;
    Overview overview; /* there is none if it has no opening */
    Section *sections;
    size_t section_count;
    TestCase *cases;
    size_t case_count;
    Pictures pictures;
    const char *all_pictures_command; /* for a text that shows only the first few */
    json_t *json;
    Rows rows; /* what CSV holds and, if they have a key, the last member of the JSON */
    Verdict conclusion;
} Document;

/* Takes the table over. One without rows adds nothing. */
void document_add_section(Document *document, const char *heading, SectionStyle style, Table table);
void document_add_line(Document *document, const char *heading, SectionStyle style,
                       const char *line);
TestCase *document_add_case(Document *document, const char *suite, const char *name,
                            Verdict conclusion, const char *message);
void document_release(Document *document);

/* The first thing that made it fail, for beside its overview. The caller frees it; NULL if none. */
char *document_first_alarm(const Document *document);

void overview_write_text(FILE *out, const Overview *overview);
void overview_release(Overview *overview);

/* Ends with the "Result =" line. */
void document_write_text(FILE *out, const Document *document, const AsciiStyle *style);

void document_write_json(FILE *out, const Document *document);

/* One page that needs no other file. Its pictures are drawn by gnuplot. */
bool document_write_html(FILE *out, const Document *document, Error *error);
/* A failure is <failure>, and what could not be measured <error>. The rest pass or skip. */
void document_write_junit(FILE *out, const Document *document);
