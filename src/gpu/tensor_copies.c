/* Boxes of 2D tensors, copied to shared memory through the driver's tensor maps. */
#include "gpu/group.h"

#include "kernels/generate.h"

EMBED(copy_template, "kernels/tensor_copy.ptx.in");

enum {
    BOX_WIDTH = 16,
    BOX_HEIGHT = 8,
    BOXES_PER_TENSOR = 6,
    DATA_WORDS = 512 * 512
};

/* In words. Drivers encode a tensor of under 128 KiB in another way, so they lie on both sides. */
static const struct {
    int32_t width, height, stride;
} tensors[] = {
    {16, 8, 16},     {40, 24, 64},    {64, 64, 128},   {1000, 20, 1024}, {24, 1000, 32},
    {128, 255, 128}, {128, 256, 128}, {128, 257, 128}, {100, 300, 256},  {512, 512, 512},
};

/* As the kernel addresses it. The map is bytes, as the host's list lacks its alignment. */
typedef struct {
    char map[sizeof(CUtensorMap)];
    int32_t x, y;
    uint32_t arrived;
    uint32_t words[BOX_HEIGHT][BOX_WIDTH];
    char padding[52];
} TensorBox;

_Static_assert(sizeof(TensorBox) == 704,
               "the kernel's stride, which keeps each map 64-byte aligned");

static Bytes copy_source(const Recipe *recipe)
{
    Recipe newer = *recipe;
    newer.needs.ptx_isa = 83; /* the first with a fence for a map in global memory */
    return kernel_from_template(&newer, copy_template, &(Blank){0});
}

static uint32_t data_word(int64_t index)
{
    return (uint32_t)(index + 1) * 0x9e3779b1U;
}

static CUdeviceptr upload_data(const JobGroup *group)
{
    AUTO_FREE uint32_t *data = memory_zeroed(DATA_WORDS, sizeof *data);
    for (int64_t i = 0; i < DATA_WORDS; i++)
        data[i] = data_word(i);
    CUdeviceptr address = checked_allocate(group, DATA_WORDS * sizeof *data);
    CHECKED(group, cuMemcpyHtoD, address, data, DATA_WORDS * sizeof *data);
    return address;
}

/* Three boxes lie inside the tensor, and three over its edges. A box starts on 16 bytes. */
static void place_boxes(const JobGroup *group, size_t tensor, CUdeviceptr data, TensorBox *boxes)
{
    int32_t width = tensors[tensor].width;
    int32_t height = tensors[tensor].height;
    CUtensorMap map = {0};
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): CUDA takes this address as a pointer. */
    void *address = (void *)data;
    CHECKED(group, cuTensorMapEncodeTiled, &map, CU_TENSOR_MAP_DATA_TYPE_UINT32, 2, address,
            (cuuint64_t[]){width, height},
            (cuuint64_t[]){tensors[tensor].stride * sizeof(uint32_t)},
            (cuuint32_t[]){BOX_WIDTH, BOX_HEIGHT}, (cuuint32_t[]){1, 1},
            CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE,
            CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    const int32_t corners[BOXES_PER_TENSOR][2] = {
        {0, 0},
        {(width - BOX_WIDTH) / 8 * 4, (height - BOX_HEIGHT) / 2},
        {width - BOX_WIDTH, height - BOX_HEIGHT},
        {width - 4, 0},
        {0, height - 3},
        {-4, -3}};
    for (int i = 0; i < BOXES_PER_TENSOR; i++) {
        boxes[i] = (TensorBox){.x = corners[i][0], .y = corners[i][1]};
        memcpy(boxes[i].map, &map, sizeof map);
    }
}

static void compare_box(const JobGroup *group, size_t tensor, const TensorBox *box)
{
    int64_t width = tensors[tensor].width;
    int64_t height = tensors[tensor].height;
    int64_t stride = tensors[tensor].stride;
    Phrase where = phrase("the box at %d,%d of a tensor of %ldx%ld words with a stride of %ld",
                          box->x, box->y, width, height, stride);
    checked_compare(group, true, box->arrived, "whether %s arrived", where.text);
    for (int i = 0; i < BOX_HEIGHT * BOX_WIDTH; i++) {
        int64_t x = box->x + i % BOX_WIDTH;
        int64_t y = box->y + i / BOX_WIDTH;
        bool is_inside = x >= 0 && x < width && y >= 0 && y < height;
        checked_compare(group, is_inside ? data_word(y * stride + x) : 0,
                        box->words[i / BOX_WIDTH][i % BOX_WIDTH], "word %d of %s", i, where.text);
    }
}

static void check_copies(const JobGroup *group)
{
    TensorBox boxes[COUNT_OF(tensors) * BOXES_PER_TENSOR];
    CUdeviceptr data = upload_data(group);
    for (size_t tensor = 0; tensor < COUNT_OF(tensors); tensor++)
        place_boxes(group, tensor, data, boxes + tensor * BOXES_PER_TENSOR);
    Launch launch = group->jobs->launch;
    launch.grid.x = COUNT_OF(boxes);
    if (!checked_launch(group, &launch, 0, boxes, sizeof boxes))
        return;
    for (size_t i = 0; i < COUNT_OF(boxes); i++)
        compare_box(group, i / BOXES_PER_TENSOR, &boxes[i]);
    checked_conclude(group, (Cell){OUTCOME_PASS}, "%zu boxes of tensors on both sides of 128 KiB",
                     COUNT_OF(boxes));
}

static const char *lacks_instructions(const Setup *setup)
{
    return setup->device.capability < CLUSTER_TARGET || setup->driver_cuda < 123 ||
                   setup_compiling_cuda(setup) < 123
               ? "they need compute capability 9.0 and CUDA 12.3"
               : NULL;
}

EXPERIMENT(470, "tensor-copies", "Tensor copies", .check = check_copies, .source = copy_source,
           .is_feature = true, .attribute = "tensor_map_access_supported",
           .lack = lacks_instructions);
