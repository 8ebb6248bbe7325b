# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# One verdict, whatever the mode and the form of output, and whatever damage a file has.

VERDICTS=(explained unexplained incomplete not-allowed)
FIRST_WORDS=(OK FAILED INCOMPLETE 'NOT ALLOWED')

# expect_verdict STATUS COMMAND...: in each form that the command's mode has.
expect_verdict() {
	local status=$1 verdict=${VERDICTS[$1]} metrics=(--metrics-file metrics)
	shift
	[[ " $* " != *' --'@(at|only|since|compare)' '* && ! ${NAMED:-} ]] || metrics=()
	rm -f metrics
	expect_status "$status" "$@" "${metrics[@]}"
	[[ ! ${metrics[*]} ]] || expect_match "^vmlinux_verdict\{verdict=\"$verdict\"\} 1" metrics
	# These modes print something else, and leave the verdict to the status.
	[[ " $* " == *' --'@(at|list|learn|compare)' '* ]] ||
		expect_match "^${FIRST_WORDS[status]}: " <(grep -aE '^[A-Z ]+: ' stdout | head -n 1)
	[[ " $* " != *' --learn '* ]] || return 0
	expect_status "$status" "$@" --json
	expect_jq "$verdict" .verdict
	[[ ${metrics[*]} && " $* " != *' --'@(diff|list)' '* ]] || return 0
	expect_status "$status" "$@" --metrics
	expect_match "^vmlinux_verdict\{verdict=\"$verdict\"\} 1" stdout
}

# in_turn: true for one call of each $STRIDE, so that a quick run takes a spread of them.
in_turn() {
	TURN=$((${TURN:-$(cksum <<<"${FUNCNAME[*]}" | cut -d ' ' -f 1)} + 1))
	((TURN % ${STRIDE:-1} == 0))
}

# expect_in_each_mode STATUS FILE CLEAN PLACE NAME OPTION...: the fault in FILE lies at PLACE,
# within the function or module NAME. CLEAN is a snapshot or copy from before.
expect_in_each_mode() {
	local status=$1 file=$2 clean=$3 place=$4 name=$5 run=(verify-vmlinux "${@:6}") mode
	"${run[@]}" --live "$file" --learn >learnt 2>stderr || : # a copy lists no hooks
	expect_verdict "$status" "${run[@]}" --live "$file"
	for mode in '--diff --only kprobe' --list\ {features,keys,calls,hooks,code,modules} \
		"--since $clean" "--diff --since $clean" "--compare $file" "--at $place" --strict \
		--learn '--allow learnt'; do
		[[ $mode != --@(learn|allow*|list\ hooks|list\ code) || -s learnt ]] || continue
		# shellcheck disable=SC2086
		! in_turn || expect_verdict "$status" "${run[@]}" --live "$file" $mode
	done
	! in_turn || NAMED=yes expect_verdict "$status" "${run[@]}" --live "$file" --diff "$name"
	# Whether the two differ too depends on the change.
	"${run[@]}" --live "$clean" --json --compare "$file" >stdout 2>stderr || true
	((!status)) || expect_jq false '.verdict == "explained"'
}

# survive_mutations FILE [ARGUMENT]: it holds a planted change. --live takes it, or the argument.
survive_mutations() {
	python3 -B "$TOP/selftests/host/mutate.py" "$1" $((${MUTATIONS:-240} / ${STRIDE:-1})) \
		verify-vmlinux "${DISK[@]}" --live "${2:-$1}"
}
