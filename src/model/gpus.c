#include "model/gpus.h"

#include "base/memory.h"
#include "base/template.h"
#include "launch/setup.h"
#include "launch/value.h"

#include <ctype.h>
#include <string.h>

EMBED(gpus_table, "src/model/gpus.tsv");

static Gpu *rows;
static size_t row_count;

/* Before main(), so that threads only ever read the table. */
__attribute__((constructor)) static void read_table(void)
{
    AUTO_FREE char *copy = text_copy(strchr(gpus_table, '\n') + 1);
    for (char *rest = copy; rest && *rest;) {
        Gpu *gpu = ARRAY_PUSH(rows, row_count);
        Error ignored = {0};
        SET_TEXT(gpu->name, strsep(&rest, "\t"));
        SET_TEXT(gpu->variant, strsep(&rest, "\t"));
        value_parse(strsep(&rest, "\t"), UNIT_VERSION, &gpu->capability, &ignored);
        gpu->sm_count = UNKNOWN;
        value_parse(strsep(&rest, "\n"), UNIT_COUNT, &gpu->sm_count, &ignored);
    }
}

const Gpu *gpus_all(size_t *count)
{
    *count = row_count;
    return rows;
}

/* "NVIDIA A100-SXM4" becomes " a 100 sxm 4 ", so that strstr() matches whole words. */
static Phrase words_of(const char *name)
{
    static const char *const brands[] = {"nvidia", "geforce", "tesla", "jetson"};
    Phrase words = phrase(" ");
    while (*name) {
        int (*same_kind)(int) = isdigit((unsigned char)*name) ? isdigit : isalpha;
        Phrase word = {""};
        for (size_t i = 0; same_kind((unsigned char)*name) && i + 1 < sizeof word.text; i++)
            word.text[i] = (char)tolower((unsigned char)*name++);
        if (!*word.text)
            name++;
        else if (text_find(brands, COUNT_OF(brands), word.text) < 0)
            words = phrase("%s%s ", words.text, word.text);
    }
    return words;
}

static int count_words_in(const char *words, const char *within)
{
    int count = 0;
    for (const char *at = words; at[0] && at[1]; at += 1 + strcspn(at + 1, " "))
        count += strstr(within, phrase("%.*s", (int)strcspn(at + 1, " ") + 2, at).text) != NULL;
    return count;
}

/* How well a row's name stands in the query: the longest name wins, then the closest variant. */
static int fit(const Gpu *gpu, const char *query)
{
    Phrase name = words_of(gpu->name);
    /* "4090" alone is taken for "RTX 4090". */
    const char *number = strchr(name.text + 1, ' ');
    bool bare = number && isdigit((unsigned char)number[1]) &&
                (text_starts_with(name.text, " rtx ") || text_starts_with(name.text, " gtx "));
    if (bare && text_equal(number, query))
        return 1;
    /* An M after the number marks a laptop part, often of another generation. */
    if (!strstr(query, name.text) || strstr(query, phrase("%sm ", name.text).text))
        return 0;
    return 16 * (int)strlen(name.text) + count_words_in(words_of(gpu->variant).text, query);
}

/* A word that marks another product of the family, with another SM count. */
static bool names_a_sibling(const Gpu *gpu, const char *query)
{
    static const char marks[] = " ti super laptop mobile max mig ";
    return count_words_in(marks, query) > count_words_in(marks, words_of(gpu->name).text);
}

static bool fail_with_candidates(const char *name, const char *query, Error *error)
{
    Phrase candidates = {""};
    for (const Gpu *gpu = rows; query[1] && gpu < rows + row_count; gpu++)
        if (strstr(words_of(gpu->name).text, query) && !strstr(candidates.text, gpu->name))
            candidates = phrase("%s%s%s", candidates.text, *candidates.text ? ", " : "", gpu->name);
    if (*candidates.text)
        return FAIL_INPUT(error,
                          "'%s' is ambiguous; give its compute capability, or a whole name: %s",
                          name, candidates.text);
    return FAIL_INPUT(error,
                      "unknown model '%s'; give its compute capability, such as 8.6, or a results "
                      "file ('shmoo list models' names the known ones)",
                      name);
}

bool gpus_find(const char *name, Gpu *gpu, Error *error)
{
    size_t count;
    const Gpu *all = gpus_all(&count);
    Phrase query = words_of(name);
    int best = 0;
    FOR_EACH (row, all, count) {
        int score = fit(row, query.text);
        if (score > best) {
            best = score;
            *gpu = *row;
        } else if (best > 0 && score == best && row->sm_count != gpu->sm_count) {
            gpu->sm_count = UNKNOWN;
        }
    }
    if (best == 0)
        return fail_with_candidates(name, query.text, error);
    if (names_a_sibling(gpu, query.text))
        gpu->sm_count = UNKNOWN;
    return true;
}
