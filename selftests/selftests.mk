# SPDX-License-Identifier: MIT
# The rig, the tests and the linters. Included by the top Makefile.

KERNEL_SOURCE := $(CACHE)/linux-source
KSELFTEST := $(KERNEL_SOURCE)/tools/testing/selftests
XE_UAPI := $(KERNEL_SOURCE)/include/uapi/drm

TEST_SOURCES := $(wildcard selftests/*/*_test.c selftests/*/*/*_test.c)
TEST_PROGRAMS := $(TEST_SOURCES:%.c=build/%)
SUPPORT_OBJECTS := $(call objects,selftests/support/*.c selftests/rig/channel.c)
RIG := build/selftests/rig/gpu-model build/selftests/rig/modelctl \
	build/selftests/rig/submit build/selftests/rig/amdwork build/gputally \
	build/selftests/rig/frame-profiler
GUEST_MODULES := $(KERNELS:%=build/module-%/kmod/gputally.ko)
SHIMS := $(KERNELS:%=build/module-%/kmod/amdgpu_shim.ko)

.PHONY: bench demo demo-programs test test-all test-debug test-newest test-programs promises lint FORCE

# In "make setup test", the build must wait for the packages, and should then use every CPU.
ifneq ($(filter setup,$(MAKECMDGOALS)),)
.NOTPARALLEL:
AFTER_SETUP := in-parallel-
in-parallel-%: FORCE
	@echo building
	+@$(MAKE) -s -j$(shell nproc) $*
endif

$(CACHE)/%:
	@echo "$@ is missing: run \"make setup\"" >&2; exit 1

build/module-%/kmod/gputally.ko: FORCE | $(CACHE)/linux-%
	$(call kbuild,$(CACHE)/linux-$*/build,build/module-$*)

# The newest kernel's headers need the compiler and the C library of Debian 13.
IN_DEBIAN_13 := scripts/in-debian-13.sh
ifeq ($(shell bash -c '. scripts/debian.sh; debian_release'),12)
build/module-newest/% build/lint-newest: KBUILD_WRAPPER = $(IN_DEBIAN_13) $(CACHE)

test-newest:
	@$(IN_DEBIAN_13) -r $(CACHE) scripts/setup.sh --packages-only
	@scripts/setup.sh $(CACHE) newest
	+@$(IN_DEBIAN_13) -b build/debian-13 $(CACHE) make test CACHE=$(CACHE) KERNELS=newest
else
test-newest:
	@scripts/setup.sh $(CACHE) newest
	+@$(MAKE) test KERNELS=newest
endif

# shim,SERIES,FOLDER[,FLAGS]
shim = $(call kbuild,$(CACHE)/linux-$(1)/build,$(2),$(3),selftests/rig/amdgpu)

# Beside gputally.ko, where vm.sh looks for it. It has its own folder to be built in.
build/module-%/kmod/amdgpu_shim.ko: FORCE | $(CACHE)/linux-%
	$(call shim,$*,build/shim-$*)
	@install -D -m 644 build/shim-$*/amdgpu/$(@F) $@

AMD_CLIENTS := build/selftests/rig/amdwork build/selftests/user/queries/amd_test
$(AMD_CLIENTS): build/obj/selftests/rig/amd_client.o
$(AMD_CLIENTS): private RIG_LIBS = $(shell pkg-config --libs libdrm_amdgpu)

build/selftests/rig/amdwork: $(call objects,selftests/rig/amdwork.c)
build/selftests/rig/gpu-model: $(call objects,selftests/rig/model/*.c selftests/rig/model/*/*.c)
build/selftests/rig/modelctl: $(call objects,selftests/rig/modelctl.c selftests/rig/channel.c)
build/selftests/rig/submit: $(call objects,selftests/rig/submit.c) build/selftests/support.a
$(addprefix build/selftests/rig/,gpu-model modelctl submit amdwork):
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) -o $@ $^ $(RIG_LIBS)

build/selftests/rig/gpu-model: | build/selftests/rig/without-kvm.so
build/selftests/rig/without-kvm.so: selftests/rig/without-kvm.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -shared -fPIC -o $@ $<

# The example again, with xe's header even where the system's kernel headers are too old for it.
build/selftests/rig/frame-profiler: $(wildcard Documentation/examples/frame-profiler*) \
		build/libgputally.a | $(KERNEL_SOURCE)
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(DRM_CPPFLAGS) -idirafter $(XE_UAPI)/.. $(ALL_CFLAGS) $(LDFLAGS) \
		-o $@ $(filter-out %.h,$^)

TEST_CPPFLAGS := -isystem $(KSELFTEST) -Iselftests
TEST_OBJECTS := $(call objects,$(TEST_SOURCES) selftests/support/*.c)
$(TEST_OBJECTS): ALL_CPPFLAGS += $(TEST_CPPFLAGS)
# What the harness's macros set off.
$(TEST_OBJECTS): ALL_CFLAGS += -Wno-sign-compare -Wno-shadow -Wno-clobbered -Wno-missing-prototypes
$(TEST_OBJECTS): | $(KERNEL_SOURCE)
build/obj/selftests/rig-checks/standin/%.o build/obj/selftests/support/gem_xe.o: \
	ALL_CPPFLAGS += -idirafter $(XE_UAPI)

build/obj/selftests/user/lib/cards_test.o: ALL_CPPFLAGS += $(DRM_CPPFLAGS) -Ilib -Icommon

build/selftests/support.a: $(SUPPORT_OBJECTS)
	@mkdir -p $(@D)
	$(AR) rcs $@ $^

build/selftests/%_test: build/obj/selftests/%_test.o build/selftests/support.a build/libgputally.a
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^) -lm $(RIG_LIBS) -lexpat
build/selftests/user/cli/digits_test: build/obj/tools/output/digits.o

IGT_PROGRAMS := $(patsubst %.c,build/%,$(wildcard selftests/peers/igt/*.c))
IGT_OBJECTS := $(call objects,selftests/peers/igt/support/*.c)
$(IGT_PROGRAMS): build/%: build/obj/%.o $(IGT_OBJECTS) build/libgputally.a
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) -o $@ $^ -lexpat
test-programs: $(IGT_PROGRAMS)
build/selftests/user/simd/paths_test: $(IGT_OBJECTS)

# With no C library, so that it needs no 32-bit packages.
build/selftests/module/survival/client32: selftests/module/survival/client32.c uapi/linux/gputally.h
	@mkdir -p $(@D)
	$(CC) -m32 -O1 -Wall -ffreestanding -fno-stack-protector -fno-pic -nostdlib -static -Iuapi \
		-idirafter /usr/include/$(shell $(CC) -print-multiarch) -e run -o $@ $<
test-programs: build/selftests/module/survival/client32

# A guest is given only files that have a fixed path.
build/selftests/user/monitor/prometheus:
	@mkdir -p $(@D)
	ln -sf $(abspath $(CACHE))/promtool/prometheus $@
test-programs: build/selftests/user/monitor/prometheus

BENCH_PROGRAMS := build/selftests/bench/host build/selftests/bench/pace
BENCH_OBJECTS := $(call objects,selftests/bench/*.c)
$(BENCH_OBJECTS): ALL_CPPFLAGS += -Iselftests
build/selftests/bench/host: $(filter-out %/pace.o,$(BENCH_OBJECTS)) $(IGT_OBJECTS) build/libgputally.a
build/selftests/bench/pace: $(call objects,selftests/bench/pace.c selftests/rig/channel.c)
$(BENCH_PROGRAMS):
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) -o $@ $^ -lm -lexpat
test-programs: $(BENCH_PROGRAMS)

build/selftests/ktap_helpers.sh: | $(KERNEL_SOURCE)
	install -D -m 644 $(KSELFTEST)/kselftest/ktap_helpers.sh $@

test-programs: user $(RIG) $(TEST_PROGRAMS) build/selftests/ktap_helpers.sh $(GUEST_MODULES) \
	$(SHIMS)

test: $(AFTER_SETUP)test-programs
	@CACHE='$(CACHE)' KERNELS='$(KERNELS)' selftests/run.sh $(SUITE)

ALL_KERNELS := $(filter-out newest,$(KERNELS)) newest
test-all:
	@scripts/setup.sh $(CACHE) $(ALL_KERNELS)
	+@$(MAKE) test KERNELS='$(ALL_KERNELS)' WHOLE_MATRIX=1

promises: build/libgputally.so
	{ echo '# SPDX-License-Identifier: MIT'; echo '# Written by "make promises".'; \
		selftests/compat/describe.py . $<; } >build/promises
	mv build/promises selftests/compat/promises

test-debug:
	scripts/debug-kernel.sh $(CACHE)/linux-debug selftests/rig/debug.config
	+$(MAKE) test KERNELS=debug

# demo_on,PCI_ID,CHIP_NAME
demo_on = selftests/rig/vm.sh -k $(CACHE)/linux-$(lastword $(KERNELS)) \
	-m $(lastword $(GUEST_MODULES)) -g $(1) \
	$(addprefix -a ,$(wildcard selftests/rig/demo*) build/selftests/rig/amdwork) \
	'sh selftests/rig/demo.sh "$(2)"'

demo-programs: $(lastword $(GUEST_MODULES)) $(RIG) $(lastword $(SHIMS))

demo: $(AFTER_SETUP)demo-programs
	@$(call demo_on,9a49,Tiger Lake)
	@$(call demo_on,64a0,Lunar Lake)
	@$(call demo_on,1002:687f,Vega10)

bench: $(BENCH_PROGRAMS) $(RIG) build/module-$(lastword $(KERNELS))/kmod/gputally.ko \
		build/module-$(lastword $(KERNELS))/kmod/amdgpu_shim.ko
	@CACHE='$(CACHE)' KERNEL='$(lastword $(KERNELS))' selftests/bench/run.sh $(PARTS)

STRICT_KBUILD := W=1 C=2 KCFLAGS=-Werror CF=-Wsparse-error
build/lint-%: FORCE | $(CACHE)/linux-%
	$(call kbuild,$(CACHE)/linux-$*/build,$@,$(STRICT_KBUILD))
	$(call shim,$*,$@,$(STRICT_KBUILD))

lint: export FLAGS = $(ALL_CPPFLAGS) $(DRM_CPPFLAGS) -Ilib -Itools -Icommon -Iselftests \
	$(ALL_CFLAGS)
lint: $(KERNELS:%=build/lint-%) $(LIB_OBJECTS) | $(KERNEL_SOURCE)
	@KERNEL_SOURCE='$(KERNEL_SOURCE)' scripts/lint.sh

include selftests/rig/rocm/rocm.mk
include selftests/kselftest/kselftest.mk
