#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# What the Makefile finds out before it compiles: the kernel's compiler and the libraries.
# run: quick -
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"

TOP=$(realpath "$(dirname "$0")/../..")
GCC=(CC_IS_GCC=y GCC_VERSION=910200)
CLANG=(CC_IS_CLANG=y CLANG_VERSION=910100 AS_IS_LLVM=y)

# kernel_with OPTION=VALUE...: its kbuild prints the variables that it is given.
kernel_with() {
	mkdir -p kernel/include/config
	printf 'CONFIG_%s\n' "$@" >kernel/include/config/auto.conf
	# shellcheck disable=SC2016
	echo 'modules: ; @echo $(foreach v,CC LD LLVM LLVM_IAS,$(if $(filter command,$(origin $v)),$v=$($v)))' \
		>kernel/Makefile
}

# install_only PROGRAM...: they, and what the Makefile runs, are all that bin/ has.
install_only() {
	local program
	rm -rf bin
	mkdir bin
	for program in echo make sed sh uname; do ln -s "$(type -P "$program")" bin; done
	for program; do ln -s /bin/true "bin/$program"; done
}

make_module() {
	env -i PATH="$PWD/bin" make -s -C "$TOP" module KDIR="$PWD/kernel" "$@"
}

expect_variables() {
	expect_status 0 make_module "${@:2}"
	expect_equal "$1" "$(<stdout)" "kbuild's variables"
}

test_gcc_of_the_kernels_version() {
	install_only gcc gcc-91 x86_64-linux-gnu-gcc-91
	kernel_with "${GCC[@]}" 'CC_VERSION_TEXT="x86_64-linux-gnu-gcc-91 (Ubuntu 91.2.0) 91.2.0"'
	expect_variables CC=x86_64-linux-gnu-gcc-91
	kernel_with "${GCC[@]}" 'CC_VERSION_TEXT=gcc (GCC) 91.2.0'
	expect_variables CC=gcc-91
	expect_variables '' CROSS_COMPILE=aarch64-linux-gnu-
	expect_variables 'CC=ccache gcc' CC='ccache gcc'
	install_only gcc
	expect_variables ''
}

test_llvm_for_a_thinlto_kernel() {
	kernel_with "${CLANG[@]}" LD_IS_LLD=y LTO_CLANG_THIN=y
	install_only clang clang-91 ld.lld llvm-ar
	expect_variables 'CC=clang LD=ld.lld LLVM=1 LLVM_IAS=1'
	install_only {clang,ld.lld,llvm-ar}{,-91}
	expect_variables 'CC=clang-91 LD=ld.lld-91 LLVM=-91 LLVM_IAS=1'
	expect_variables 'CC=clang-91 LD=ld.lld-91 LLVM=-91 LLVM_IAS=1' CC=clang LD=ld.lld LLVM=1
	expect_variables LLVM=/opt/llvm/ LLVM=/opt/llvm/
	install_only gcc clang
	expect_status 2 make_module
	expect_match 'built with Clang 91: install clang, lld and llvm' stderr
}

test_clang_with_gnu_binutils() {
	kernel_with CC_IS_CLANG=y CLANG_VERSION=910100 AS_IS_GNU=y
	install_only clang
	expect_variables 'CC=clang LLVM_IAS=0'
}

check_libraries() {
	make -s -C "$TOP" -f tools/Makefile O="$PWD/objects" "$@"
}

test_each_old_or_missing_library_is_named() {
	expect_status 0 check_libraries libraries
	mkdir Zydis pc
	echo '#define ZYDIS_VERSION (ZyanU64)0x0003000200010000' >Zydis/Zydis.h
	find /usr/{lib,share} -maxdepth 3 -name '*.pc' ! -name 'lib[bk][pm][fo]*' -exec ln -sft pc {} +
	printf '%s\n' 'Name: libbpf' 'Description: old' 'Version: 0.5.0' >pc/libbpf.pc
	PKG_CONFIG_LIBDIR=$PWD/pc expect_status 2 check_libraries CPPFLAGS="-I$PWD" BIN="$PWD" programs
	expect_match '^libbpf is version 0.5.0; 1.0 or later' stderr
	expect_match '^Zydis is version 3; 4 or later' stderr
	expect_match '^libkmod is missing' stderr
	expect_match 'apt install libkmod-dev libbpf-dev libzydis-dev$' stderr
	[[ ! -e objects ]] || fail "the compiler ran"
}

test_every_list_has_every_library() {
	local name debian fedora arch file
	while read -r name _ debian fedora arch; do
		for file in debian/control selftests/packages/{check,guest/base}.list docs/install.md; do
			expect_match "(^| )$debian\b" "$TOP/$file"
		done
		expect_match " $fedora\b" "$TOP/docs/install.md"
		expect_match " $arch\b" "$TOP/docs/install.md"
		expect_match "^BuildRequires: +(pkgconfig\($name\)|$fedora)" "$TOP/packaging/vmlinux-proc.spec"
	done < <(grep -v '^#' "$TOP/tools/libraries.list")
}

test_help_names_every_target() {
	local target
	expect_status 0 make -s -C "$TOP" help
	grep -oP '^(?!all:|help:)[a-z-]+(?=:)' "$TOP/Makefile" | while read -r target; do
		expect_match " ${target}([ ,]|$)" stdout
	done
}

run_tests
