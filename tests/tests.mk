# The tests. Included by the Makefile.

.PHONY: test test-gpu test-programs test-sanitized test-slurm lint

TEST_ENVIRONMENT = CUDA_HOME='$(CUDA_HOME)' SHMOO_BUILD='$(abspath $(BUILD))' SHMOO_SOURCE='$(CURDIR)'
# Check is linked statically, so that the GPU tests can be copied to a node that lacks it.
CHECK_LIBRARIES = $(patsubst -lcheck%,-l:libcheck%.a,$(subst -lsubunit,-l:libsubunit.a,\
    $(shell pkg-config --static --libs check)))
test_objects = $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/support/*.c tests/$(1)/*.c))
TEST_DEVICE := $(BUILD)/tests/driver/libcuda.so.1

$(BUILD)/tests/run-suites: $(call test_objects,suites) $(LIBRARY_OBJECTS)
$(BUILD)/tests/run-gpu: $(call test_objects,gpu) $(LIBRARY_OBJECTS)
$(BUILD)/tests/run-suites $(BUILD)/tests/run-gpu:
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(CHECK_LIBRARIES) $(LIBRARIES)

$(BUILD)/tests/device/%.o: EXTRA_FLAGS := -fPIC
$(TEST_DEVICE): $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/device/*.c))
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-Bsymbolic -o $@ $^

test-programs: $(BUILD)/shmoo $(BUILD)/tests/run-suites $(BUILD)/tests/run-gpu $(TEST_DEVICE)

test: test-programs
	$(TEST_ENVIRONMENT) $(BUILD)/tests/run-suites

test-gpu: $(BUILD)/shmoo $(BUILD)/tests/run-gpu
	$(BUILD)/shmoo list devices
	$(TEST_ENVIRONMENT) $(BUILD)/tests/run-gpu

test-sanitized:
	$(MAKE) test BUILD=$(BUILD)/sanitized \
	    CFLAGS='$(CFLAGS) -O1 -fsanitize=address,undefined -fno-sanitize-recover=all'

test-slurm: $(BUILD)/shmoo $(TEST_DEVICE)
	$(TEST_ENVIRONMENT) tests/slurm

C_SOURCES = $(wildcard src/*/*.c kernels/*.c probes/*.c plots/*.c tests/*/*.c)
SHELL_SCRIPTS = $(filter-out %.cu,$(wildcard scripts/*)) tests/slurm .ci/run

lint:
	clang-format --dry-run -Werror $(C_SOURCES) $(wildcard src/*/*.h */*.h tests/*/*.h scripts/*.cu)
	printf '%s\n' $(C_SOURCES) | xargs -P "$$(nproc)" -I {} clang-tidy --quiet {} -- $(COMPILE_FLAGS)
	shellcheck $(SHELL_SCRIPTS)
