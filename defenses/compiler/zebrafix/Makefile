# SPDX-License-Identifier: MIT
# make OUT=FOLDER puts zebrafix-cc there, with all that it needs beside it.
OUT ?= build
CLANG := clang-19
CXXFLAGS := -std=c++17 -O1 -fPIC -fvisibility-inlines-hidden -Wall -Wextra -Werror \
	-isystem $(shell llvm-config-19 --includedir)
OBJECTS := $(patsubst pass/%.cpp,$(OUT)/objects/%.o,$(wildcard pass/*.cpp))
RUNTIMES := $(OUT)/runtime-x86_64.bc $(OUT)/runtime-aarch64.bc
SCRIPTS := $(addprefix $(OUT)/,zebrafix-cc zebrafix-ld explain-link export)

all: $(SCRIPTS) $(OUT)/zebrafix.so $(OUT)/include/zebrafix.h $(RUNTIMES)

$(SCRIPTS): $(OUT)/%: %
	install -D $< $@

$(OUT)/include/zebrafix.h: include/zebrafix.h
	install -D -m 644 $< $@

# Parsing LLVM's headers once cuts the build to a third.
$(OUT)/objects/llvm.pch: pass/llvm.hpp
	@mkdir -p $(@D)
	$(CLANG) $(CXXFLAGS) -fpch-instantiate-templates -x c++-header $< -o $@

$(OUT)/objects/%.o: pass/%.cpp $(wildcard pass/*.hpp) $(OUT)/objects/llvm.pch
	$(CLANG) $(CXXFLAGS) -include-pch $(OUT)/objects/llvm.pch -c $< -o $@

$(OUT)/zebrafix.so: $(OBJECTS)
	$(CLANG) -shared -fuse-ld=lld $^ -lstdc++ -o $@

# Nothing may turn the loops of memcpy() back into a call of it, or into vector code.
$(OUT)/runtime-%.bc: runtime/runtime.c
	@mkdir -p $(@D)
	$(CLANG) --target=$*-linux-gnu -O2 -Wall -Wextra -Werror -fPIC -ffreestanding -nostdlibinc \
		-fno-vectorize -fno-slp-vectorize -fno-unroll-loops -emit-llvm -c $< -o $@
