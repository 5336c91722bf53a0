# SPDX-License-Identifier: MIT

# The newest entry of the changelog is the one place that holds the version.
VERSION := $(shell sed -n '1s/.*(\(.*\)).*/\1/p' debian/changelog)
SOVERSION := 0

KDIR ?= /lib/modules/$(shell uname -r)/build
# Guest kernels and parts of the kernel source, as unpacked by "make setup"
CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/gputally
KERNELS ?= 6.1 6.12

CFLAGS ?= -O2 -g
# Without contraction, floating-point results do not depend on the CPU.
ALL_CFLAGS = -std=gnu11 -Wall -Wextra -Wshadow -Wmissing-prototypes -Wno-unused-parameter \
	-Wno-missing-field-initializers -ffp-contract=off $(CFLAGS)
ALL_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DVERSION='"$(VERSION)"' -Iuapi -Ilib/include \
	$(CPPFLAGS)

TOOL_PACKAGES := libdrm libdrm_amdgpu expat jansson yaml-0.1 ncursesw zlib sqlite3 yajl libtracefs
DRM_CPPFLAGS = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags libdrm libtracefs))

objects = $(patsubst %.c,build/obj/%.o,$(sort $(wildcard $(1))))
LIB_OBJECTS := $(call objects,lib/*/*.c lib/*/*/*.c)
TOOL_OBJECTS := $(call objects,tools/*.c tools/*/*.c tools/*/*/*.c)
HSA_OBJECTS := $(call objects,hsa/*.c)
# The library for ROCm programs needs the HSA runtime's headers. Without them it is left out.
HSA_LIBRARY := $(shell $(CC) $(CPPFLAGS) -E -include hsa/hsa_ext_amd.h - </dev/null >/dev/null 2>&1 && \
	echo build/libgputally-hsa.so)
EXAMPLES := $(patsubst Documentation/%.c,build/%,$(wildcard Documentation/examples/*.c))

.PHONY: user module setup clean
.DELETE_ON_ERROR:
.SECONDARY:

user: build/gputally build/libgputally.so build/libgputally.a $(HSA_LIBRARY) $(EXAMPLES)

build/obj/%.o: %.c Makefile debian/changelog
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(DRM_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

$(LIB_OBJECTS): ALL_CFLAGS += -fPIC -fno-semantic-interposition
# The library's size is limited, and its time goes into loops whose helpers are marked inline.
$(LIB_OBJECTS): ALL_CFLAGS += -fno-plt -falign-functions=1 -falign-jumps=1 -fno-inline-functions
$(LIB_OBJECTS): ALL_CPPFLAGS += -Ilib -Icommon
$(TOOL_OBJECTS): ALL_CPPFLAGS += -Itools -Ilib -Icommon
$(HSA_OBJECTS): ALL_CFLAGS += -fPIC -fvisibility=hidden -pthread
build/obj/lib/catalog/builtin.o: build/packed-sets.h

build/packed-sets.h: scripts/pack-sets.awk $(sort $(wildcard lib/catalog/sets/*/*))
	@mkdir -p $(@D)
	LC_ALL=C awk -f $^ >$@

# Relocations as a bitmap, which is 10 KiB less. That needs glibc 2.36, and a linker that knows it.
RELR = $(shell $(CC) -E -dM -include features.h - </dev/null | \
	awk '$$2 == "__GLIBC_MINOR__" && $$3 >= 36 { found = 1 } END { exit !found }' && \
	$(CC) $(LDFLAGS) -Wl,--help 2>/dev/null | grep -q pack-relative-relocs && \
	echo -Wl,-z,pack-relative-relocs)

build/libgputally.a: $(LIB_OBJECTS)
	$(RM) $@
	$(AR) rcs $@ $^

build/libgputally.so: $(LIB_OBJECTS) lib/libgputally.map
	$(CC) $(LDFLAGS) -shared -Wl,-soname,$(@F).$(SOVERSION),--version-script=lib/libgputally.map \
		-Wl,--no-undefined,--no-undefined-version,-Bsymbolic-functions $(RELR) \
		-o $@.$(SOVERSION) $(LIB_OBJECTS)
	ln -sf $(@F).$(SOVERSION) $@

# It stays loaded when the runtime shuts down, as it has handlers for fork().
build/libgputally-hsa.so: $(HSA_OBJECTS)
	$(CC) $(LDFLAGS) -shared -pthread -Wl,--no-undefined,-z,nodelete -o $@ $^

build/gputally: $(TOOL_OBJECTS) build/libgputally.a
	$(CC) $(LDFLAGS) -o $@ $^ $(shell pkg-config --libs $(TOOL_PACKAGES)) -lcsv -lm

build/examples/%: build/obj/Documentation/examples/%.o build/libgputally.a
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) -o $@ $^

# kbuild,KERNEL_BUILD_TREE,FOLDER[,FLAGS[,SOURCE]]: SOURCE is kmod unless given.
# These kernels build only beside the source, so link it in. Without BTF, pahole is not needed.
define kbuild
	@test -d $(1) || { echo "no kernel headers in $(1): install them, or set KDIR" >&2; exit 1; }
	@mkdir -p $(2) && find $(2) -type l -delete
	@cp -rs $(addprefix $(CURDIR)/,$(or $(4),kmod) uapi common) $(2)
	+$(KBUILD_WRAPPER) $(MAKE) -s -C $(1) M=$(CURDIR)/$(2)/$(notdir $(or $(4),kmod)) \
		CONFIG_DEBUG_INFO_BTF_MODULES= PAHOLE_VERSION='$$(CONFIG_PAHOLE_VERSION)' $(3) modules
endef

module:
	$(call kbuild,$(KDIR),build/module)
	cp build/module/kmod/gputally.ko build/gputally.ko

setup:
	scripts/setup.sh $(CACHE) $(KERNELS)

clean:
	$(RM) -r build

include packaging/packaging.mk
include selftests/selftests.mk
include selftests/user/fuzz/fuzz.mk
-include $(shell find build/obj -name '*.d' 2>/dev/null)
