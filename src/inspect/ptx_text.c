#include "inspect/scan.h"

static void skip_past(View *rest, const char *end)
{
    const char *at = memmem(rest->data, rest->size, end, strlen(end));
    *rest = view_from(*rest, at ? (size_t)(at - rest->data) + strlen(end) : rest->size);
}

static bool is_separator(char character)
{
    return (unsigned char)character <= ' ' || strchr("(){},;/", character);
}

/* Takes the next word that is outside comments. It is empty at the end. */
static View take_word(View *rest)
{
    while (rest->size && is_separator(*rest->data)) {
        if (view_starts_with(*rest, "//"))
            skip_past(rest, "\n");
        else if (view_starts_with(*rest, "/*"))
            skip_past(rest, "*/");
        else
            *rest = view_from(*rest, 1);
    }
    View word = {rest->data};
    while (word.size < rest->size && !is_separator(word.data[word.size]))
        word.size++;
    *rest = view_from(*rest, word.size);
    return word;
}

static bool is_word(View word, const char *text)
{
    return word.size == strlen(text) && view_starts_with(word, text);
}

static View take_argument_of(View *rest, const char *directive)
{
    while (rest->size && !is_word(take_word(rest), directive))
        ;
    return take_word(rest);
}

static Phrase argument_of(View ptx, const char *directive)
{
    View word = take_argument_of(&ptx, directive);
    return phrase("%.*s", (int)word.size, word.data);
}

bool ptx_is_start(View head)
{
    return is_word(take_word(&head), ".version");
}

Target ptx_target(View ptx)
{
    Targets named = targets_in(argument_of(ptx, ".target").text);
    Target target = named.count ? named.list[0] : NO_TARGET;
    target.is_ptx = true;
    return target;
}

int64_t ptx_isa(View ptx)
{
    int64_t version;
    return value_parse(argument_of(ptx, ".version").text, UNIT_VERSION, &version, IGNORE_ERROR)
               ? version
               : UNKNOWN;
}

TextList ptx_entries(View ptx)
{
    TextList names = {0};
    for (View name; (name = take_argument_of(&ptx, ".entry")).size;)
        TEXT_LIST_ADD(&names, memory_require(strndup(name.data, name.size)));
    return names;
}

bool ptx_add_names(View ptx, FoundKernel like, FoundKernels *kernels, Error *error)
{
    SCOPED(TextList, text_list) names = ptx_entries(ptx);
    bool added = true;
    FOR_EACH (name, names.list, names.count) {
        like.name = *name;
        added = added && found_add(kernels, &like, error);
    }
    return added;
}
