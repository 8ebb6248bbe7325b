# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Follows the kernel's allocations through its kmem tracepoints.

KMEM=/sys/kernel/tracing/instances/footprint

start_counting() {
	local event
	[[ ! -d $KMEM ]] || rmdir $KMEM
	mkdir $KMEM
	echo 0 >$KMEM/tracing_on
	echo 1 >$KMEM/options/sym-offset
	# Early in a boot, every hashed pointer prints alike.
	echo 0 >$KMEM/options/hash-ptr
	echo 16384 >$KMEM/buffer_size_kb
	for event in kmalloc kmem_cache_alloc mm_page_alloc; do
		echo stacktrace >$KMEM/events/kmem/$event/trigger
	done
	printf 'kmem:%s\n' kmalloc kmem_cache_alloc mm_page_alloc kfree kmem_cache_free \
		mm_page_free >$KMEM/set_event
}

# counted COMMAND...
counted() {
	echo 1 >$KMEM/tracing_on
	"$@"
	echo 0 >$KMEM/tracing_on
}

# bytes_held MODULE: what was allocated in its code, or in any module's init function,
# which has no name by now, and is not freed. Pages count unless a slab counts them.
# Since Linux 6.18 the slab allocator stocks up on sheaves in any caller; those are its own.
bytes_held() {
	awk -v module="[$1]" '
		function field(name) { return match($0, " " name "=[^ ]*") ? substr($0, RSTART, RLENGTH) : "" }
		function number(name) { return substr(field(name), length(name) + 3) }
		function settle() {
			if (ours && key != "" && (key ~ /ptr/ || mapped)) held[key] = size
			ours = mapped = 0
		}
		/^ => / { ours += $3 == module || $2 ~ /^do_one_initcall\+/; mapped += /__vmalloc_node_range/; next }
		{ settle() }
		/<stack trace>/ { cpu = $2; key = last_key[cpu]; size = last_size[cpu]; next }
		/ kmalloc: call_site=(__pcs_replace|[_a-z]*sheaf)/ { last_key[$2] = ""; next }
		/ (kmalloc|kmem_cache_alloc): / { last_key[$2] = field("ptr"); last_size[$2] = number("bytes_alloc") }
		/ mm_page_alloc: / { last_key[$2] = field("pfn"); last_size[$2] = 4096 * 2 ^ number("order") }
		/ (kfree|kmem_cache_free): / { delete held[field("ptr")] }
		/ mm_page_free: / { delete held[field("pfn")] }
		END { settle(); for (key in held) total += held[key]; print total + 0 }' $KMEM/trace
}

# make_copies COUNT: vp_sample under other names of the same length, in this folder.
make_copies() {
	strip -g -o original "$TEST_MODULES/vp_sample.ko"
	perl -e 'local $/; $module = <STDIN>; for (1 .. $ARGV[0]) {
		$name = sprintf "vp_c%05d", $_; open OUT, ">$name.ko"; print OUT $module =~ s/vp_sample/$name/gr }' \
		"$1" <original
}
