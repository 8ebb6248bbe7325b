# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Downloads from any Debian suite and architecture, through a private apt state:
# no root is needed and nothing is installed.

# The machine's own mirror; elsewhere than on Debian, debootstrap's default.
debian_mirror() {
	local mirror=${DEBIAN_MIRROR:-}
	# shellcheck disable=SC2016
	[[ $mirror ]] || mirror=$(env -u APT_CONFIG apt-get indextargets \
		--format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
	[[ $mirror ]] || mirror=$(sed -n 's/^DEF_MIRROR="\(.*debian\)"$/\1/p' \
		/usr/sbin/debootstrap)
	[[ $mirror ]] || die "found no Debian mirror; set DEBIAN_MIRROR to one."
	echo "${mirror%/}"
}

debian_security_mirror() {
	local mirror
	# shellcheck disable=SC2016
	mirror=$(env -u APT_CONFIG apt-get indextargets --format '$(REPO_URI)' \
		'Label: Debian-Security' | sed -n 1p)
	echo "${mirror:-$(debian_mirror)-security}"
}

# use_suite SUITE ARCH: makes apt-get and apt-cache look there, in this script.
use_suite() {
	local state=$CACHE/apt/$1-$2 base=${1%-backports} mirror security
	local key='[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]'

	mirror=$(debian_mirror) && security=$(debian_security_mirror) || exit
	lock "$state"
	suite_lock=$LOCK
	mkdir -p "$state"/{lists/partial,cache/archives/partial,empty}
	: >"$state/status"
	{
		echo "deb $key $mirror $base main"
		echo "deb $key $security $base-security main"
		[[ $1 == "$base" ]] || echo "deb $key $mirror $1 main"
	} >"$state/sources.list"
	cat >"$state/apt.conf" <<-EOF
		Dir::State "$state";
		Dir::State::status "$state/status";
		Dir::Cache "$state/cache";
		Dir::Etc::SourceList "$state/sources.list";
		Dir::Etc::SourceParts "$state/empty";
		Dir::Etc::PreferencesParts "$state/empty";
		APT::Architecture "$2";
		APT::Architectures { "$2"; };
		APT::Sandbox::User "$(id -un)";
		Acquire::Languages "none";
		Acquire::Retries "3";
	EOF
	[[ $1 == "$base" ]] || echo "APT::Default-Release \"$1\";" >>"$state/apt.conf"
	export APT_CONFIG=$state/apt.conf
	apt-get -qq --error-on=any update ||
		die "cannot read Debian's $1 at $mirror; set DEBIAN_MIRROR, or update debian-archive-keyring."
}

# Lets other scripts use the suite again.
leave_suite() {
	flock -u "$suite_lock"
	unset APT_CONFIG
}

# Prints the first of "a|b" that apt can install, or else the last.
first_available() {
	local name
	for name in ${1//|/ }; do
		[[ $1 == *'|'* ]] || break
		[[ $(LC_ALL=C apt-cache policy "$name") =~ Candidate:\ [0-9] ]] && break
	done
	echo "$name"
}

# Prints those dependencies of a package whose names match a pattern.
depends_on() {
	LC_ALL=C apt-cache depends "$1" | sed -n 's/^ *Depends: //p' | grep -E "$2"
}

# unpack_package DIR PACKAGE [PATTERN...]: all of it, or the files that match.
unpack_package() {
	local into=$1 package=$2 download
	shift 2
	download=$(mktemp -d "$into/download.XXXXXX")
	(cd "$download" && apt-get -qq download "$package")
	dpkg-deb --fsys-tarfile "$download"/*.deb |
		tar -C "$into" --keep-directory-symlink --wildcards -x "$@"
	rm -r "$download"
}

# unpack_packages DIR PACKAGE...: the same for many, in one download.
unpack_packages() {
	local into=$1 download archive
	shift
	download=$(mktemp -d "$into/download.XXXXXX")
	(cd "$download" && apt-get -qq download "$@")
	for archive in "$download"/*.deb; do
		dpkg-deb --fsys-tarfile "$archive" | tar -C "$into" --keep-directory-symlink -x
	done
	rm -r "$download"
}
