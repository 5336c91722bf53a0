# SPDX-License-Identifier: MIT
# A ROCm program for the guests, and its kernels. Included by selftests.mk.

ROCM_RIG := $(addprefix build/selftests/rig/rocm/,hsawork future-runtime.so \
	gfx908.hsaco gfx90a.hsaco gfx1030.hsaco)

build/selftests/rig/rocm/hsawork: $(call objects,selftests/rig/rocm/hsawork.c)
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) -o $@ $^ -lhsa-runtime64

build/selftests/rig/rocm/future-runtime.so: selftests/rig/rocm/future-runtime.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) $(LDFLAGS) -shared -fPIC -o $@ $<

build/selftests/rig/rocm/%.hsaco: selftests/rig/rocm/kernels.cl
	@mkdir -p $(@D)
	clang -target amdgcn-amd-amdhsa -mcpu=$* -mcode-object-version=4 -nogpulib -O2 -o $@ $<

# Without these, the suite is skipped.
ifneq ($(and $(HSA_LIBRARY),$(shell command -v clang),$(shell command -v ld.lld)),)
test-programs install-kselftest: $(ROCM_RIG)
endif
