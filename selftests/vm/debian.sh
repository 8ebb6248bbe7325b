# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Unpacks packages of any Debian suite and architecture. No root is needed, and nothing is
# installed.

# own_mirror LABEL: prints nothing on a machine that is not Debian.
own_mirror() {
	# shellcheck disable=SC2016
	apt-get indextargets --format '$(REPO_URI)' "Label: $1" 2>/dev/null |
		sed -n 's,/$,,; /^http/{p;q}' || true
}

# use_suite SUITE ARCH: the machine's own mirror serves it, or else debootstrap's default.
use_suite() {
	ARCHIVE=("$CACHE/indexes" "$1" "$2")
	: "${DEBIAN_MIRROR:=$(own_mirror Debian)}"
	: "${DEBIAN_MIRROR:=$(sed -n 's/^DEF_MIRROR="\(.*debian\)"$/\1/p' "$(type -P debootstrap)")}"
	[[ $DEBIAN_MIRROR ]] || die "found no Debian mirror; set DEBIAN_MIRROR to one."
	: "${DEBIAN_SECURITY_MIRROR:=$(own_mirror Debian-Security)}"
	export DEBIAN_MIRROR DEBIAN_SECURITY_MIRROR=${DEBIAN_SECURITY_MIRROR:-${DEBIAN_MIRROR%/}-security}
}

debian() {
	"$VM/debian.py" "${ARCHIVE[@]}" "$@"
}

# depends_on PACKAGE REGEX: those of its dependencies that match.
depends_on() {
	debian depends "$1" | grep -E "$2"
}

# deb_member FILE control|data: prints that archive, uncompressed.
deb_member() {
	ar p "$1" "$(ar t "$1" | grep "^$2\.tar")" | zstd -qdcf
}

# unpack_packages DIR PACKAGE... [-- PATTERN...]: all their files, or those that match.
# Prints each package's entry for dpkg's status file.
unpack_packages() {
	local into=$1 packages=() download archive
	while shift && (($#)) && [[ $1 != -- ]]; do packages+=("$1"); done
	download=$(mktemp -d "$into/download.XXXXXX")
	debian download "$download" "${packages[@]}"
	for archive in "$download"/*.deb; do
		deb_member "$archive" data |
			tar -C "$into" --keep-directory-symlink --wildcards -xp "$@"
		deb_member "$archive" control | tar -xO ./control
		printf 'Status: install ok installed\n\n'
	done
	rm -r "$download"
}
