# SPDX-License-Identifier: MIT
# The suites with other kernels and other runners. Included by the top Makefile.

INSTALL_PATH ?= build/kselftest

.PHONY: install-kselftest test-kernel test-packages

install-kselftest: user $(RIG) $(TEST_PROGRAMS) build/selftests/ktap_helpers.sh \
		| $(KSELFTEST)/run_kselftest.sh
	selftests/kselftest/install.sh $(KSELFTEST) "$(INSTALL_PATH)"

# The kernel becomes the series "own" of a cache in build. What was built for another
# goes first: kbuild compares only times, and the new kernel may be the older one.
test-kernel: | $(KERNEL_SOURCE)
	$(if $(KERNEL),,$(error give a kernel image or build tree, as in KERNEL=~/linux))
	@[ "$$(readlink build/cache/linux-own/build)" = "$(realpath $(wildcard $(KERNEL)))" ] || \
		$(RM) -r build/*-own
	@$(RM) -r build/cache
	@selftests/rig/adopt-kernel.sh $(KERNEL) build/cache/linux-own
	@[ -d build/cache/linux-own/build ] || \
		{ echo "$(KERNEL) has no headers to build the module with" >&2; exit 1; }
	@ln -s $(abspath $(KERNEL_SOURCE)) build/cache/linux-source
	@for part in $(abspath $(wildcard $(CACHE)/linux-source-newest $(CACHE)/promtool)); do \
		ln -s $$part build/cache; \
	done
	+$(MAKE) test CACHE=$(CURDIR)/build/cache KERNELS=own

# Always in the cache's Debian 13, because one test installs the packages and a kernel.
PACKAGE_TEST_TOOLS := build-essential debhelper dh-dkms dkms lintian virtme-ng udev iproute2
# The tests of the how-to use the last.
PACKAGE_TEST_KERNELS := newest $(filter-out newest,$(KERNELS))
test-packages:
	@scripts/setup.sh $(CACHE) $(ALL_KERNELS)
	@$(IN_DEBIAN_13) -r $(CACHE) scripts/setup.sh --packages-only $(PACKAGE_TEST_TOOLS)
	+@$(IN_DEBIAN_13) -b build/debian-13 $(CACHE) \
		make test-programs deb CACHE=$(CACHE) KERNELS='$(ALL_KERNELS)'
	@$(IN_DEBIAN_13) -b build/debian-13 -t $(CACHE) \
		env CACHE=$(CACHE) KERNELS='$(PACKAGE_TEST_KERNELS)' VNG_SUITES='$(VNG_SUITES)' \
		selftests/run.sh packages
