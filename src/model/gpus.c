#include "model/gpus.h"

#include "base/escape.h"
#include "base/template.h"
#include "launch/setup.h"
#include "launch/value.h"

#include <ctype.h>

EMBED(gpus_table, "src/model/gpus.tsv");

Gpu *known_gpus;
size_t known_gpu_count;

/* Before main(), so that threads only ever read the table. */
__attribute__((constructor)) static void read_table(void)
{
    AUTO_FREE char *copy = text_copy(strchr(gpus_table, '\n') + 1);
    for (char *rest = copy; rest && *rest;) {
        Gpu *gpu = ARRAY_PUSH(known_gpus, known_gpu_count);
        SET_TEXT(gpu->name, strsep(&rest, "\t"));
        SET_TEXT(gpu->variant, strsep(&rest, "\t"));
        value_parse(strsep(&rest, "\t"), UNIT_VERSION, &gpu->capability, IGNORE_ERROR);
        gpu->sm_count = UNKNOWN;
        value_parse(strsep(&rest, "\n"), UNIT_COUNT, &gpu->sm_count, IGNORE_ERROR);
    }
}

/* "NVIDIA A100-SXM4" becomes " a 100 sxm 4 ", so that strstr() matches whole words. */
static Phrase words_of(const char *name)
{
    static const char *const brands[] = {"nvidia", "geforce", "tesla",      "jetson", "tegra",
                                         "nvgpu",  "gpu",     "generation", "edition"};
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

/* Whether each word is one of `known`. Numbers can be let pass. */
static bool all_among(const char *words, const char *known, bool or_numbers)
{
    for (const char *at = words; at[0] && at[1]; at += 1 + strcspn(at + 1, " "))
        if (!strstr(known, phrase("%.*s", (int)strcspn(at + 1, " ") + 2, at).text) &&
            !(or_numbers && isdigit((unsigned char)at[1])))
            return false;
    return true;
}

typedef enum {
    FIT_NONE,
    FIT_PART,    /* the query is only a part of the name */
    FIT_SIBLING, /* the name, and words that mark another product on the same chip family */
    FIT_EXACT,
} Fit;

static Fit fit_of(const Gpu *gpu, const char *query)
{
    /* Any other word may mark another generation, as the M of a GTX 780M does. */
    static const char sibling_marks[] =
        "ti super laptop mobile with max q design d c e grid pcie sxm nvl hbm ac g gb mig me ";
    Phrase name = words_of(gpu->name);
    const char *place = strstr(query, name.text);
    if (!place)
        return query[1] && strstr(name.text, query) ? FIT_PART : FIT_NONE;
    Phrase rest = phrase("%.*s%s", (int)(place - query), query, place + strlen(name.text) - 1);
    Phrase known = phrase("%sgtx rtx ", words_of(gpu->variant).text);
    if (all_among(rest.text, known.text, false))
        return FIT_EXACT;
    return all_among(rest.text, phrase("%s%s", known.text, sibling_marks).text, true) ? FIT_SIBLING
                                                                                      : FIT_NONE;
}

/* "4090" is all of "RTX 4090", as "GTX 560" is not of "GTX 560 Ti". */
static bool names_whole(const Gpu *gpu, const char *query, Fit fit)
{
    Phrase name = words_of(gpu->name);
    return fit == FIT_EXACT || text_equal(name.text, phrase(" rtx%s", query).text) ||
           text_equal(name.text, phrase(" gtx%s", query).text);
}

bool gpus_find(const char *name, Gpu *gpu, Error *error)
{
    Phrase query = words_of(name);
    Fit best = FIT_PART;
    FOR_EACH (row, known_gpus, known_gpu_count)
        best = (Fit)number_max(best, fit_of(row, query.text));

    AUTO_FREE char *candidates = NULL;
    bool agree = true;
    size_t wholes = 0;
    *gpu = (Gpu){.sm_count = UNKNOWN};
    SET_TEXT(gpu->name, name);
    escape_controls(gpu->name);
    FOR_EACH (row, known_gpus, known_gpu_count) {
        if (fit_of(row, query.text) != best)
            continue;
        agree = agree && (!candidates || row->capability == gpu->capability);
        gpu->capability = row->capability;
        if (!candidates || !strstr(candidates, row->name))
            text_append(&candidates, "%s%s", candidates ? ", " : "", row->name);
        if (names_whole(row, query.text, best)) {
            gpu->sm_count =
                wholes++ == 0 || gpu->sm_count == row->sm_count ? row->sm_count : UNKNOWN;
            SET_TEXT(gpu->name, row->name);
        }
    }
    if (!candidates)
        return FAIL_INPUT(error,
                          "unknown model '%s'; give its compute capability, such as 8.6, or a "
                          "results file ('shmoo list models' names the known ones)",
                          name);
    return agree ||
           FAIL_INPUT(error, "'%s' is ambiguous; give its compute capability, or a whole name: %s",
                      name, candidates);
}
