# SPDX-License-Identifier: GPL-2.0-only
# `make rpm` builds this.
%{!?_unitdir:%global _unitdir /usr/lib/systemd/system}
%global gdbinitdir %{_sysconfdir}/gdbinit.d

Name:           vmlinux-proc
Version:        0.2.0
Release:        1%{?dist}
Summary:        The live kernel as an ELF file in /proc
License:        GPL-2.0-only
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  gcc make systemd-rpm-macros
BuildRequires:  bzip2-devel
BuildRequires:  pkgconfig(capstone) >= 4
BuildRequires:  pkgconfig(json-c) >= 0.13
BuildRequires:  pkgconfig(libbpf) >= 1.0
BuildRequires:  pkgconfig(libdw) >= 0.171
BuildRequires:  pkgconfig(libelf) >= 0.171
BuildRequires:  pkgconfig(libkmod)
BuildRequires:  pkgconfig(liblz4)
BuildRequires:  pkgconfig(liblzma)
BuildRequires:  pkgconfig(libzstd) >= 1.4
BuildRequires:  pkgconfig(lzo2)
BuildRequires:  pkgconfig(zlib)
BuildRequires:  snappy-devel
BuildRequires:  zydis-devel >= 4

%description
The vmlinux_proc module serves the code of the running kernel and its modules
as the read-only ELF file /proc/vmlinux.

%package tools
Summary:        Programs that check and save the live kernel's code
Recommends:     %{name}-dkms capstone perf
Suggests:       binutils elfutils-debuginfod-client gdb

%description tools
verify-vmlinux explains each byte that differs from the kernel on disk,
vmlinux-snapshot saves the live code, vmlinux-profile says what mitigations and
tracing cost a workload, and vmlinux-stat counts events in a kernel function. An
extension for gdb and a systemd timer, which is disabled at first, come with them.

%package dkms
Summary:        The module that serves the live kernel as /proc/vmlinux
BuildArch:      noarch
Requires:       dkms gcc make
Requires(preun): dkms
Recommends:     %{name}-tools

%description dkms
The source of the vmlinux_proc module, which DKMS builds for each kernel whose
headers are installed.

%prep
%setup -q

%build
%set_build_flags
%make_build tools

%install
make install-tools install-dkms DESTDIR=%{buildroot} PREFIX=%{_prefix} \
    UNITDIR=%{_unitdir} GDBINITDIR=%{gdbinitdir}

# Last of all, since in an upgrade the old package removes its builds after the new one is
# unpacked. Without the running kernel's headers there is nothing to build yet.
%posttrans dkms
dkms install %{name}/%{version} || :

%preun dkms
dkms remove --all %{name}/%{version} || :

%preun tools
%{?systemd_preun:%systemd_preun vmlinux-verify.timer vmlinux-verify.service vmlinux-profile.timer vmlinux-watch.service}

%postun tools
[ "$1" != 0 ] || rm -rf %{_localstatedir}/cache/vmlinux-verify \
    %{_localstatedir}/lib/prometheus/node-exporter/vmlinux.prom \
    %{_localstatedir}/lib/prometheus/node-exporter/vmlinux-profile.prom

%files tools
%license LICENSE
%doc README.md CHANGELOG.md docs/*.md docs/*.json docs/*.svg
%{_bindir}/*
%{_mandir}/man1/*
%{_datadir}/bash-completion/completions/*
%{_datadir}/%{name}
%{gdbinitdir}/vmlinux-proc.py
%{_unitdir}/vmlinux-*

%files dkms
%license LICENSE
%{_usrsrc}/%{name}-%{version}
