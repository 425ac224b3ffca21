/* The messages that shmoo knows, a row each. tests/inputs/messages.tsv has an example of every one.
 */
#include "inspect/messages.h"
#include "launch/codes.h"

#define COUNT "([0-9]+)"
#define HEX "(0x[0-9a-f]+)"
#define SIZE "([0-9.]+ (bytes|KiB|MiB))"
#define NAME "'([^']+)'"
#define ENTRY "[Ee]ntry function " NAME
#define OVER_MAX "\\(" HEX " bytes( \\+ 0x[0-9a-f]+ bytes system)?, " HEX " max\\)"
#define REQUIRED ",? Required: ?" COUNT ",? Hardware limit: ?" COUNT
#define WHAT "(Feature|Instruction|Modifier|Type|Directive) " NAME "( on '[^']+')?"

#define FITS_AS_DYNAMIC                                                                            \
    SUPPORT_BY_LAUNCH, "As dynamic shared memory, with the opt-in, it fits on",                    \
        "--dynamic-shared {{asked}} --optin max"
#define FITS_AS_PARAMS                                                                             \
    SUPPORT_BY_LAUNCH, "With toolkit 12.1 or later it fits on", "--params {{asked}} --ptx-isa 8.1"
#define BY_POINTER                                                                                 \
    "Copy the large argument to GPU memory, and pass a pointer to it.\n"                           \
    "Up to 32764 bytes need toolkit 12.1 or later, and a target of sm_70 or later."
#define TO_GLOBAL "Keep the most used tables __constant__, and declare the rest __device__ const."
#define SMALLER_TILES                                                                              \
    "Lower num_stages: each stage holds another copy of the tiles.\n"                              \
    "Halve a BLOCK size, or take this configuration out of @triton.autotune."
#define FEWER_WARPS "Lower num_warps, so that 32 times it is at most {{limit}}."
#define OTHER_WHEEL                                                                                \
    "Install a PyTorch wheel whose torch.cuda.get_arch_list() covers the GPU. Wheels for a newer " \
    "CUDA add new GPUs and drop old ones.\n"                                                       \
    "Build PyTorch, or the extension, with TORCH_CUDA_ARCH_LIST=\"{{version}}\"."
#define AUDIT_IT                                                                                   \
    "Run 'shmoo audit FILE --model GPU' on the program, library or wheel: it names the targets "   \
    "that are there."
#define WATCH_IT                                                                                   \
    "Run 'shmoo watch -- PROGRAM': it names the kernel, the limit and the fixes.\n"                \
    "Or run 'shmoo explain --from PROGRAM --kernel NAME --block XxYxZ --grid XxYxZ' with the "     \
    "launch's own figures."
#define CUDA_ERROR(id, code, meaning_)                                                             \
    {                                                                                              \
        id, "CUDA", CAUSE_NONE, STAGE_LAUNCH, .meaning = (meaning_), WATCH_IT,                     \
                                              .kind = MESSAGE_VAGUE, code                          \
    }

/* clang-format off */
const MessageType message_types[] = {
    {"static-shared", "ptxas or nvlink", CAUSE_SHARED_MEMORY, STAGE_COMPILE,
     "too much shared data", ENTRY " uses too much shared data " OVER_MAX, "ka+l",
     "{{kernel}} declares {{asked}} bytes of static shared memory, and the most is {{limit}}.",
     "Make the __shared__ arrays smaller.\n"
     "Declare them extern __shared__, pass the size at launch, and first raise "
     "cudaFuncAttributeMaxDynamicSharedMemorySize with cudaFuncSetAttribute.",
     FITS_AS_DYNAMIC},
    {"params", "ptxas", CAUSE_PARAMS, STAGE_COMPILE,
     "too much parameter space", ENTRY " uses too much parameter space " OVER_MAX, "ka+l",
     "The parameters of {{kernel}} take {{asked}} bytes, and the most is {{limit}}.",
     BY_POINTER, FITS_AS_PARAMS},
    {"formal-params", "nvcc", CAUSE_PARAMS, STAGE_COMPILE,
     "space overflowed", "Formal parameter space overflowed \\(" COUNT " bytes required, max " COUNT
     " bytes allowed\\)( in function ([^ ]+))?", "al-k",
     "The parameters of {{kernel}} take {{asked}} bytes, and the most is {{limit}}.",
     BY_POINTER, FITS_AS_PARAMS},
    {"formal-params-old", "nvcc", CAUSE_PARAMS, STAGE_COMPILE,
     "space overflowed", "Formal parameter space overflowed \\(" COUNT " bytes max\\)"
     "( in function ([^ ]+))?", "l-k",
     "The parameters of {{kernel}} take more than {{limit}} bytes, the most for this compiler.",
     BY_POINTER},
    {"file-constant", "ptxas or nvlink", CAUSE_CONSTANT_MEMORY, STAGE_COMPILE,
     "global constant data", "File uses too much global constant data " OVER_MAX, "a+l",
     "The file has {{asked}} bytes of __constant__ data, and the most is {{limit}}.",
     TO_GLOBAL "\n"
     "Split the file. Each has its own limit, unless they are linked with -rdc=true.",
     SUPPORT_BY_LAUNCH, "It fits on", "--constant {{asked}}"},
    {"kernel-constant", "ptxas", CAUSE_CONSTANT_MEMORY, STAGE_COMPILE,
     "too much constant data", ENTRY " uses too much constant data \\((bank [0-9]+, )?" HEX
     " bytes, " HEX " max\\)", "k-al",
     "{{kernel}} has {{asked}} bytes of constant data in one bank, and the most is {{limit}}.",
     TO_GLOBAL, SUPPORT_BY_LAUNCH, "It fits on", "--constant {{asked}}"},
    {"local", "ptxas", CAUSE_LOCAL_MEMORY, STAGE_COMPILE,
     "too much local data", ENTRY " uses too much local data " OVER_MAX, "ka+l",
     "{{kernel}} has {{asked}} bytes of local arrays in each thread, and the most is {{limit}}.",
     "Allocate the large arrays with cudaMalloc, and give each thread its slice."},
    {"callee-registers", "ptxas or nvlink", CAUSE_REGISTERS, STAGE_COMPILE,
     "with max regcount of", ENTRY " with max regcount of " COUNT " calls function " NAME
     " with regcount of " COUNT, "kloa",
     "{{kernel}} may use {{limit}} registers, by its launch bounds or a cap. It calls {{other}}, "
     "which was compiled apart and uses {{asked}}.",
     "Compile the file of {{other}} with -maxrregcount={{limit}}; it may then spill.\n"
     "Loosen the kernel's __launch_bounds__: {{asked}} registers allow {{threads_for_asked}} "
     "threads on an SM.\n"
     "Let the function be inlined: define it in the same file, or link with -dlto."},
    {"too-few-registers", "ptxas", CAUSE_REGISTERS, STAGE_COMPILE,
     "Insufficient registers", "Insufficient registers \\(" COUNT "\\) to compile instruction at "
     "line [0-9]+ in function ([^ ]+)\\. Try to compile with register target of " COUNT, "lka",
     "One instruction of {{kernel}} needs {{asked}} registers, and its launch bounds or a cap "
     "allow {{limit}}.",
     "Declare and launch at most {{threads_for_asked}} threads a block (in Triton, num_warps x 32), "
     "and lift any -maxrregcount below {{asked}}.\n"
     "Use a smaller tile, so that the accumulator takes fewer registers."},
    {"register-allocation", "ptxas", CAUSE_REGISTERS, STAGE_COMPILE,
     "Register allocation failed", "Register allocation failed with register count of '" COUNT "'",
     "l", "The kernel cannot be compiled with {{limit}} registers, even by spilling.",
     "Raise -maxrregcount, or declare a smaller block in __launch_bounds__."},
    {"newer-instruction", "ptxas", CAUSE_NO_KERNEL_IMAGE, STAGE_COMPILE,
     "requires .target", WHAT " requires \\.target (sm_[0-9]+[af]?) or higher", "-o-t",
     "{{other}} exists only from {{targets}} on, and the build is for an older target.",
     "Build with -arch={{targets}} or later, and drop the older -gencode flags.\n"
     "For older GPUs, guard that code with #if __CUDA_ARCH__ >= {{target_number}}0.",
     SUPPORT_FROM_TARGET, "It exists on"},
    {"other-instruction", "ptxas", CAUSE_NO_KERNEL_IMAGE, STAGE_COMPILE,
     "supported on .target", WHAT " not supported on \\.target '(sm_[0-9]+[af]?)'", "-o-t",
     "{{other}} does not exist for {{targets}}.",
     "If the GPU has it, build for its target with the suffix 'a', such as -gencode "
     "arch=compute_90a,code=sm_90a. wgmma exists only there; tcgen05 on 10.x and 11.0, not on 12.x.\n"
     "Guard that code with __CUDA_ARCH__, and give other targets another path."},
    {"newer-isa", "ptxas", CAUSE_NO_KERNEL_IMAGE, STAGE_COMPILE,
     "requires PTX ISA", WHAT " requires PTX ISA \\.version ([0-9]+\\.[0-9])", "-o-v",
     "{{other}} needs PTX ISA {{version}}, and the PTX declares an older .version.",
     "Build with toolkit {{cuda_for_isa}} or later, or raise .version in PTX that you write."},
    {"unsupported-isa", "ptxas", CAUSE_NO_KERNEL_IMAGE, STAGE_COMPILE,
     "Unsupported .version", "Unsupported \\.version ([0-9]+\\.[0-9]); current version is " NAME,
     "vo", "The PTX is of ISA {{version}}, and this ptxas or driver knows only {{other}}.",
     "Use a ptxas and a driver for CUDA {{cuda_for_isa}} or later.\n"
     "Make the PTX with an older toolkit."},
    {"unknown-target", "nvcc or ptxas", CAUSE_NO_KERNEL_IMAGE, STAGE_COMPILE,
     "gpu", "Unsupported gpu architecture " NAME "|Value " NAME " is not defined for option "
     "'gpu-(name|architecture)'", "tt",
     "This toolkit is too old or too new to know the target {{targets}}.",
     "Use a toolkit that takes {{target_gencode}}. Triton and JAX carry their own ptxas: update them.\n"
     "Drop that target. Plain PTX of an earlier one also runs on later GPUs."},
    {"min-blocks", "ptxas", CAUSE_LAUNCH_BOUNDS, STAGE_COMPILE,
     "is out of range", "Value of (threads per SM|minnctapersm) for entry ([^ ]+) is out of range",
     "-k",
     "The minimum of blocks in the launch bounds of {{kernel}} is ignored: so many do not fit on "
     "one SM. The kernel is built, but its registers are not capped for that occupancy.\n"
     "An SM of capability {{gpu}} holds {{sm_threads}} threads, in at most {{sm_blocks}} blocks.",
     "Lower the second figure of __launch_bounds__ for this target, with #if __CUDA_ARCH__.",
     .kind = MESSAGE_WARNING},

    {"triton-shared", "Triton", CAUSE_SHARED_MEMORY, STAGE_LOAD,
     "out of resource", "out of resource: (shared memory|triton_[^ ,]+)" REQUIRED, "-al",
     "This configuration needs {{asked}} bytes of shared memory, and a block on that GPU can have "
     "{{limit}}.",
     SMALLER_TILES, SUPPORT_BY_LAUNCH, "That much fits on", "--dynamic-shared {{asked}} --optin max"},
    {"triton-tensor-memory", "Triton", CAUSE_TENSOR_MEMORY, STAGE_LOAD,
     "out of resource", "out of resource: tensor memory" REQUIRED, "al",
     "This configuration needs {{asked}} columns of tensor memory, and an SM has {{limit}}. "
     "No GPU has more.",
     "Halve BLOCK_N or BLOCK_M: each accumulator of tl.dot is kept there.\n"
     "Lower num_stages, or turn warp_specialize off, so that accumulators are not held twice."},
    {"triton-threads", "Triton", CAUSE_REGISTERS, STAGE_LOAD,
     "out of resource", "out of resource: threads,? Required: ?" COUNT ",? Hardware limit: ?"
     "([0-9]{1,3})\\b", "al",
     "num_warps asks for {{asked}} threads a block, and this kernel's registers allow {{limit}}.",
     FEWER_WARPS},
    {"triton-block", "Triton", CAUSE_BLOCK_THREADS, STAGE_LOAD,
     "out of resource", "out of resource: threads,? Required: ?" COUNT ",? Hardware limit: ?(1024)",
     "al", "num_warps asks for {{asked}} threads a block, and no GPU takes over {{limit}}.",
     FEWER_WARPS},
    {"tvm-shared", "TVM", CAUSE_SHARED_MEMORY, STAGE_CONFIGURE,
     "allowed dynamic shared", "Failed to set the allowed dynamic shared memory size to " COUNT, "a",
     "The kernel asks for {{asked}} bytes of dynamic shared memory, and the GPU refused.\n"
     "A block on capability {{gpu}} can have {{gpu_shared}}, less the kernel's static arrays.",
     "Use smaller tiles or fewer pipeline stages (in TileLang: block_M, block_N, num_stages).\n"
     "Tune again for this GPU, with max_shared_memory_per_block set in the target.",
     SUPPORT_BY_LAUNCH, "That much fits on", "--dynamic-shared {{asked}} --optin max"},

    {"julia-threads", "CUDA.jl", CAUSE_REGISTERS, STAGE_LAUNCH,
     "exceeds kernel limit", "Number of threads per block exceeds kernel limit \\(" COUNT " > " COUNT
     "\\)", "al",
     "The block has {{asked}} threads, and this kernel can have {{limit}}. Unless maxthreads set "
     "that, registers did: {{limit}} threads fit with up to {{regs_for_limit}} each.",
     "Launch at most {{limit}} threads: launch_configuration(kernel.fun).threads gives a size.\n"
     "Compile with @cuda maxregs={{regs_for_asked}}; it may then spill."},
    {"julia-registers", "CUDA.jl", CAUSE_REGISTERS, STAGE_LAUNCH,
     "register count exceeds", "Block register count exceeds device limit \\(" COUNT
     " regs/thread \\* " COUNT " threads/block", "la",
     "The block has {{asked}} threads of {{limit}} registers, and only {{threads_for_limit}} such "
     "threads fit.",
     "Launch at most {{threads_for_limit}} threads: launch_configuration(kernel.fun).threads gives "
     "a size.\n"
     "Compile with @cuda maxregs={{regs_for_asked}}; it may then spill."},
    {"julia-block", "CUDA.jl", CAUSE_BLOCK_DIM, STAGE_LAUNCH,
     "exceeds device limit", "Number of threads (in [xyz]-dimension|per block) exceeds device limit "
     "\\(" COUNT " > " COUNT "\\)", "oal",
     "There are {{asked}} threads {{other}}, and the most is {{limit}}, on any current GPU.",
     "Use threads=min(n, 256), and blocks=cld(n, threads) for the rest."},
    {"julia-grid", "CUDA.jl", CAUSE_GRID_DIM, STAGE_LAUNCH,
     "exceeds device limit", "Number of blocks in ([xyz])-dimension exceeds device limit \\(" COUNT
     " > " COUNT "\\)", "oal",
     "The grid's {{other}} is {{asked}}, and the most is {{limit}}, on any current GPU.",
     "Put the long dimension in x, or let each block loop over several."},
    {"julia-shared", "CUDA.jl", CAUSE_SHARED_MEMORY, STAGE_LAUNCH,
     "Amount of dynamic shared", "Amount of dynamic shared memory exceeds (device|kernel) limit \\("
     SIZE " > " SIZE "\\)", "-a-l",
     "shmem is {{asked}} bytes, and the kernel may have {{limit}}.",
     "Lower shmem.\n"
     "Opt in: attributes(kernel.fun)[CUDA.FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES] = {{asked}}.",
     FITS_AS_DYNAMIC},

    {"torch-targets", "PyTorch", CAUSE_NO_KERNEL_IMAGE, STAGE_LOAD,
     "supports CUDA capabilities", "(with CUDA capability (sm_[0-9]+) is not compatible[^_]*)?"
     "supports CUDA capabilities(( (sm|compute)_[0-9]+[af]?)+)", "-vt",
     "This PyTorch has code for {{targets}}. The GPU is {{its_target}}.",
     OTHER_WHEEL, SUPPORT_BY_TARGETS, "This PyTorch runs on"},
    {"torch-list", "PyTorch", CAUSE_NO_KERNEL_IMAGE, STAGE_LOAD,
     "which is of compute", "which is of compute capability \\(CC\\) ([0-9]+\\.[0-9])"
     "(\\. The following list[^:]*:(( - [0-9.]+ which supports hardware CC [^-A-Z]*[0-9}])+))?", "v-b",
     "This PyTorch was not built for the GPU, which is {{its_target}}.",
     OTHER_WHEEL, SUPPORT_BY_TARGETS, "This PyTorch runs on"},
    {"torch-capability", "PyTorch", CAUSE_NO_KERNEL_IMAGE, STAGE_LOAD,
     "which is of cuda", "which is of cuda capability ([0-9]+\\.[0-9])", "v",
     "This PyTorch was not built for the GPU, which is {{its_target}}.", OTHER_WHEEL},

    {"no-kernel-image", "CUDA", CAUSE_NO_KERNEL_IMAGE, STAGE_LOAD,
     .meaning = "The program, or a library that it uses, has neither native code nor PTX for the GPU.",
     AUDIT_IT "\n"
     "For capability {{gpu}}, build it with {{gencode}}.",
     .error = CODE_NO_KERNEL_IMAGE},
    {"ptx-too-new", "CUDA", CAUSE_NO_KERNEL_IMAGE, STAGE_LOAD,
     .meaning = "There is no native code for the GPU, and the PTX is from a toolkit that is newer "
     "than the driver.",
     "Update the driver, until nvidia-smi shows the toolkit's CUDA version or a later one.\n"
     "Build native code, which an older driver of the same major version loads.\n"
     "For capability {{gpu}}, build it with {{gencode}}.",
     .error = CODE_PTX_TOO_NEW},
    CUDA_ERROR("out-of-resources", CODE_OUT_OF_RESOURCES,
               "The block's threads need more registers than a block can have. The message gives "
               "neither figure."),
    CUDA_ERROR("invalid-configuration", CODE_INVALID_CONFIGURATION,
               "The block or the grid is too large, or has a side of zero."),
    CUDA_ERROR("invalid-value", CODE_INVALID_VALUE,
               "Any CUDA call can give this. From a launch, it means that a size is over a limit."),
    {"invalid-function", "CUDA", CAUSE_NO_KERNEL_IMAGE, STAGE_LOAD,
     .meaning = "The kernel has no code for the GPU, or the pointer that was launched is no kernel's.",
     AUDIT_IT, .kind = MESSAGE_VAGUE, CODE_INVALID_FUNCTION},
    {"invalid-image", "CUDA", CAUSE_NO_KERNEL_IMAGE, STAGE_LOAD,
     .meaning = "The module is damaged, is for another GPU, or is from a toolkit of a later major "
     "version than the driver.",
     AUDIT_IT, .kind = MESSAGE_VAGUE, CODE_INVALID_IMAGE},
    
    CUDA_ERROR("invalid-ptx", CODE_INVALID_PTX,
               "The driver could not compile the PTX: it is faulty, or is over a limit."),
    CUDA_ERROR("cooperative", CODE_COOPERATIVE_TOO_LARGE,
               "The grid has more blocks than the GPU can hold at once."),
    CUDA_ERROR("cluster", CODE_INVALID_CLUSTER_SIZE,
               "The cluster is too large, does not divide the grid, or is not the declared one."),
};
/* clang-format on */

const size_t message_type_count = COUNT_OF(message_types);
