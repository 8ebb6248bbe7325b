# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
# The capture that most tests share, in $SAMPLE.
#   copy      cp /proc/vmlinux, with nothing traced
#   snapshot  root's snapshot, with tracers, probes and keys switched on
# shellcheck source=capture.sh
. "$(dirname "${BASH_SOURCE[0]}")/capture.sh"

sample() {
	boot "${@:2}" -- bash -ec '. selftests/ktap.sh; . selftests/verify.sh; save_sample'
}

# use_sample NAME [OPTION of vm/boot...]: another name is another boot.
use_sample() {
	capture saving sample "$@"
	SAMPLE=$CAPTURE
}
