/* A library that we did not write: cuRAND, from the toolkit or from $CURAND_LIBRARY. */
#include "audit/audit.h"
#include "base/file.h"
#include "gpu/context.h"
#include "inspect/inspect.h"
#include "tests/support/support.h"

#include <glob.h>

static int attribute_of(CUlibrary library, const char *name, CUfunction_attribute attribute)
{
    CUkernel kernel;
    CUfunction function;
    int value;
    ck_assert_int_eq(driver.cuLibraryGetKernel(&kernel, library, name), 0);
    ck_assert_int_eq(driver.cuKernelGetFunction(&function, kernel), 0);
    ck_assert_int_eq(driver.cuFuncGetAttribute(&value, attribute, function), 0);
    return value;
}

static size_t compare_cubin(const char *path, const Setup *gpu)
{
    Error error = {0};
    FoundKernels kernels;
    Bytes image;
    CUlibrary library;
    /* Some cubins hold only data. */
    if (!inspect_file(path, &(InspectRequest){0}, &kernels, &error))
        EXPECT_IN(error.message, "does not contain device code with a kernel");
    ck_assert(file_read(path, GIB, &image, &error));
    ck_assert_int_eq(driver.cuLibraryLoadData(&library, image.data, NULL, NULL, 0, NULL, NULL, 0),
                     0);
    for (const FoundKernel *kernel = kernels.list; kernel < kernels.list + kernels.count;
         kernel++) {
        AuditRow audit = audit_kernel(gpu, kernel, (Question){launch_smallest()});
        ck_assert_int_eq(
            audit.largest_block,
            attribute_of(library, kernel->name, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK));
        ck_assert_int_eq(audit.needs.regs,
                         attribute_of(library, kernel->name, CU_FUNC_ATTRIBUTE_NUM_REGS));
        ck_assert_int_eq(audit.needs.static_shared_bytes,
                         attribute_of(library, kernel->name, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES));
        ck_assert_int_eq(audit.needs.local_bytes,
                         attribute_of(library, kernel->name, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES));
    }
    size_t count = kernels.count;
    driver.cuLibraryUnload(library);
    free(image.data);
    found_release(&kernels);
    return count;
}

TEST(an_audit_of_curand_agrees_with_the_drivers_attributes)
{
    static Channel channel = {.selector = "0", .api = API_DRIVER};
    static Context context;
    context.channel = &channel;
    ck_assert_msg(context_open(&context, &channel.error), "%s", channel.error.message);

    EXPECT_EXIT(0, "cuobjdump -xelf sm_%ld. ${CURAND_LIBRARY:-$CUDA_HOME/lib64/libcurand.so}",
                channel.setup.device.capability);

    glob_t cubins;
    ck_assert_int_eq(glob("*.cubin", 0, NULL, &cubins), 0);
    size_t count = 0;
    for (size_t i = 0; i < cubins.gl_pathc; i++)
        count += compare_cubin(cubins.gl_pathv[i], &channel.setup);
    globfree(&cubins);
    ck_assert_uint_gt(count, 100);
    printf("%zu cuRAND kernels agree\n", count);
}
