#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Runs guest/seats.sh, after unpacking the daemons that it needs into the cache.
# run: all @all
set -euo pipefail
# shellcheck source=../vm/common.sh
. "$(dirname "$0")/../vm/common.sh"
# shellcheck source=../vm/apt.sh
. "$VM/apt.sh"

PACKAGES=(dbus libpam-systemd openssh-client openssh-server systemd)
DAEMONS=$CACHE/daemons

# They run on this machine's libraries, so they come from its own sources.
unpack_daemons() (
	lock "$DAEMONS"
	[[ ! -e $DAEMONS/done ]] || return 0
	rm -rf "$DAEMONS"
	mkdir -p "$DAEMONS"/{root,lists/partial,cache/archives/partial}
	export APT_CONFIG=$DAEMONS/apt.conf
	printf '%s "%s";\n' Dir::State::lists "$DAEMONS/lists" Dir::Cache "$DAEMONS/cache" \
		APT::Sandbox::User "$(id -un)" >"$APT_CONFIG"
	apt-get -qq update
	for package in $(apt-get -s install --no-install-recommends "${PACKAGES[@]}" |
		sed -n 's/^Inst \([^ ]*\) (.*/\1/p'); do
		unpack_package "$DAEMONS/root" "$package"
	done
	touch "$DAEMONS/done"
)

select_kernel "$KERNEL"
if [[ $DEB_ARCH == amd64 ]]; then
	unpack_daemons >&2
	port=isa-serial,index=1 settings=(DAEMONS="$DAEMONS/root" PLAIN_PORT=ttyS1)
else
	"$VM/fetch-tree" "$SUITE" "$DEB_ARCH" "${PACKAGES[@]}" >&2 # into the guest's own /usr
	port=pci-serial settings=(PLAIN_PORT=ttyS0)
fi
exec "$VM/boot" --no-build --kernel "$KERNEL" --append console=tty2 \
	--qemu -chardev --qemu null,id=second \
	--qemu -device --qemu "$port,chardev=second" \
	-- env "${settings[@]}" ONLY="${ONLY:-}" selftests/guest/seats.sh
