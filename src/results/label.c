#include "results/label.h"

#include "base/escape.h"

#include <stdlib.h>

Label label_new(const char *probe, const char *name, const char *title)
{
    return (Label){escape_copy(probe), escape_copy(name), escape_copy(title)};
}

void label_release(Label *label)
{
    free(label->probe);
    free(label->name);
    free(label->title);
}

bool label_equal(const Label *a, const Label *b)
{
    return text_equal(a->probe, b->probe) && text_equal(a->name, b->name);
}

Phrase label_id(const Label *label)
{
    return phrase("%s/%s", label->probe, label->name);
}
