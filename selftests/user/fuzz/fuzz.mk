# SPDX-License-Identifier: MIT
# The fuzzers, with their own build of the library and the command.

FUZZERS ?= $(patsubst selftests/user/fuzz/%_fuzzer.c,%,$(wildcard selftests/user/fuzz/*_fuzzer.c))
FUZZ_SECONDS ?= 600
FUZZ_CC ?= clang
SANITIZERS := -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all

fuzz_objects = $(patsubst build/obj/%,build/obj/fuzz/%,$(1))

.PHONY: fuzz

build/obj/fuzz/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(FUZZ_CC) $(ALL_CPPFLAGS) $(DRM_CPPFLAGS) -Ilib -Itools -Icommon $(ALL_CFLAGS) -w -O1 \
		-UNDEBUG $(SANITIZERS) -MMD -MP -c -o $@ $<

build/obj/fuzz/lib/catalog/builtin.o: build/packed-sets.h

FUZZ_SUPPORT := $(patsubst %,build/obj/fuzz/selftests/user/fuzz/%.o,input gpus results script)
COMMAND_OBJECTS := $(filter-out %/main.o,$(TOOL_OBJECTS))
FUZZ_PROGRAMS := $(FUZZERS:%=build/fuzz/%)
# For "make test", which cannot afford that build. They have the ordinary objects, so of
# the sanitizers' checks only those of the heap and of libc's calls.
REPLAYERS := $(FUZZERS:%=build/replay/%)

$(FUZZ_PROGRAMS): build/fuzz/%: build/obj/fuzz/selftests/user/fuzz/%_fuzzer.o \
	$(call fuzz_objects,$(LIB_OBJECTS))
$(REPLAYERS): build/replay/%: build/obj/fuzz/selftests/user/fuzz/%_fuzzer.o $(LIB_OBJECTS)
build/fuzz/commands: $(call fuzz_objects,$(COMMAND_OBJECTS))
build/replay/commands: $(COMMAND_OBJECTS)
build/fuzz/commands build/replay/commands: build/obj/fuzz/selftests/user/fuzz/exits.o
build/%/commands: FUZZ_LIBS = $(shell pkg-config --libs $(TOOL_PACKAGES)) -lcsv -lm \
	$(patsubst %,-Xlinker --wrap=%,exit fopen64 open_memstream fclose fdopen gzdopen gzclose \
		sqlite3_open_v2 sqlite3_close mmap64 munmap)

$(FUZZ_PROGRAMS) $(REPLAYERS): $(FUZZ_SUPPORT)
	@mkdir -p $(@D)
	$(FUZZ_CC) $(SANITIZERS) -o $@ $^ $(FUZZ_LIBS)

test-programs: $(REPLAYERS)

fuzz: $(FUZZERS:%=fuzz-%)

fuzz-%: build/fuzz/% build/selftests/peers/igt/fake-recorder
	@selftests/user/fuzz/run.sh $* $(FUZZ_SECONDS)
