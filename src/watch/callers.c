#include "watch/callers.h"

#include "base/memory.h"
#include "inspect/symbols.h"

#include <string.h>

static const Address *find(const AddressBook *book, const Frame *frame)
{
    FOR_EACH (known, book->list, book->count)
        if (known->offset == frame->offset && text_equal(known->module, frame->module))
            return known;
    return NULL;
}

/* All the new addresses of a module at once, because a large library is slow to open. */
static void learn_module(AddressBook *book, const Event *event, const char *module)
{
    size_t first = book->count;
    FOR_EACH (frame, event->frames, event->frame_count)
        if (text_equal(frame->module, module) && !find(book, frame))
            *ARRAY_PUSH(book->list, book->count) = (Address){text_copy(module), frame->offset};
    if (book->count > first)
        addresses_look_up(book->list + first, book->count - first);
}

static void add_frame(Callers *callers, const Address *address, const Frame *frame)
{
    FOR_EACH (place, address->places, address->place_count)
        *ARRAY_PUSH(callers->list, callers->count) =
            (Caller){frame, text_copy(place->function), place->source};
    if (address->place_count == 0)
        *ARRAY_PUSH(callers->list, callers->count) =
            (Caller){frame, symbols_demangle(frame->symbol), ""};
}

static bool is_cudas(const Caller *caller, const Event *event)
{
    return strstr(caller->function, event->call) || strstr(caller->function, "__device_stub_") ||
           strstr(caller->source, "/cuda_runtime.h:");
}

static size_t first_of_the_program(const Callers *callers, const Event *event)
{
    size_t first = 0;
    for (size_t i = 0; i + 1 < callers->count; i++)
        first = is_cudas(&callers->list[i], event) ? i + 1 : first;
    /* The host function that nvcc makes of a kernel has the kernel's name. */
    AUTO_FREE char *kernel = symbols_demangle(event->kernel);
    bool is_stub =
        first + 1 < callers->count && *kernel && text_equal(callers->list[first].function, kernel);
    return first + is_stub;
}

static bool is_the_systems(const Caller *caller)
{
    const char *module = basename(caller->frame->module);
    return text_starts_with(module, "libc.so") || text_starts_with(module, "libc-") ||
           text_starts_with(module, "libpthread") || text_starts_with(module, "libstdc++") ||
           strstr(caller->source, "/include/c++/") || text_equal(caller->function, "_start");
}

Callers callers_find(AddressBook *book, const Event *event)
{
    Callers callers = {0};
    FOR_EACH (frame, event->frames, event->frame_count) {
        learn_module(book, event, frame->module);
        add_frame(&callers, find(book, frame), frame);
    }
    size_t first = first_of_the_program(&callers, event);
    size_t kept = 0;
    for (size_t i = 0; i < callers.count; i++) {
        if (i >= first && !is_the_systems(&callers.list[i]))
            callers.list[kept++] = callers.list[i];
        else
            free(callers.list[i].function);
    }
    callers.count = kept;
    return callers;
}

void callers_release(Callers *callers)
{
    for (size_t i = 0; i < callers->count; i++)
        free(callers->list[i].function);
    free(callers->list);
}

void address_book_release(AddressBook *book)
{
    for (size_t i = 0; i < book->count; i++)
        address_release(&book->list[i]);
    free(book->list);
}
