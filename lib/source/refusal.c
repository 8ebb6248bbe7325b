// SPDX-License-Identifier: GPL-2.0-only
#include <limits.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "source/source.h"
#include "util/util.h"

#define MODULE_DIR "/sys/module/vmlinux_proc"

/* The kernel gives the initial namespaces these inode numbers. */
#define INITIAL_USER_NAMESPACE 0xeffffffd
#define INITIAL_PID_NAMESPACE 0xeffffffc

static bool first_line_has(const char *path, const char *text)
{
	FILE *file = fopen(path, "re");
	char line[128];
	bool found;

	if (!file)
		return false;
	found = fgets(line, sizeof(line), file) && strstr(line, text);
	fclose(file);
	return found;
}

static bool in_other_namespace(const char *link, ino_t initial)
{
	struct stat status;

	return !stat(link, &status) && status.st_ino != initial;
}

/* The file may be missing, or be reached through a link or another mount. */
static bool is_module_file(const char *path)
{
	char real[PATH_MAX];
	struct statfs mount;

	if (starts_with(path, "/proc/vmlinux"))
		return true;
	return realpath(path, real) && starts_with(basename(real), "vmlinux") &&
	       !statfs(real, &mount) && mount.f_type == PROC_SUPER_MAGIC;
}

static const char *explain_absence(const char *path)
{
	if (access(MODULE_DIR, F_OK))
		return "the vmlinux_proc module is not loaded. Load it as root: modprobe vmlinux_proc";
	if (access("/proc/vmlinux", F_OK))
		return "vmlinux_proc is loaded, but this mount of /proc hides its files. Run this outside the sandbox";
	if (access(path, F_OK))
		return "there is no such file. vmlinux_proc serves /proc/vmlinux, /proc/vmlinux.exec and /proc/vmlinux.core";
	return "vmlinux_proc was reloaded meanwhile. Try again";
}

static const char *explain_seat(void)
{
	if (first_line_has(MODULE_DIR "/parameters/access", "root"))
		return "vmlinux_proc has access=root, which admits no console user. Run this as root, or join the group in the module's gid= parameter";
	if (first_line_has(MODULE_DIR "/parameters/access", "session"))
		return "vmlinux_proc has access=session, and your terminal is not the foreground or serial console. Run this there or as root, or join the group in the module's gid= parameter";
	return "you are not logged in at the foreground or serial console. Log in there, run this as root, or join the group in the module's gid= parameter";
}

static const char *explain_denial(const char *path)
{
	if (in_other_namespace("/proc/self/ns/user", INITIAL_USER_NAMESPACE))
		return "this process is in a user namespace, as in a container. Run it on the host";
	if (in_other_namespace("/proc/self/ns/pid", INITIAL_PID_NAMESPACE))
		return "this process is in a PID namespace, as in a container. Run it on the host";
	if (!geteuid())
		return "this process has uid 0 but may not use CAP_SYS_RAWIO. Run it as root with that capability";
	if (!strcmp(basename(path), "vmlinux.core"))
		return "it holds the kernel's variables, which only root may see. Run this as root, or read /proc/vmlinux";
	if (first_line_has("/proc/sys/kernel/kptr_restrict", "2"))
		return "kernel.kptr_restrict is 2, which admits only root. Run this as root, or set it to 1";
	return explain_seat();
}

static const char *explain_lockdown(void)
{
	if (first_line_has("/sys/kernel/security/lockdown", "[none]") ||
	    first_line_has("/sys/kernel/security/lockdown", "[integrity]"))
		return "a security module or a sandbox forbids it. Look in the audit log";
	return "the kernel is in lockdown=confidentiality, which refuses root too. Boot with lockdown=integrity";
}

const char *explain_no_way_in(int error)
{
	if (!access(MODULE_DIR, F_OK))
		return explain_absence("/proc/vmlinux.exec");
	if (error == ENOENT)
		return "the vmlinux_proc module is not loaded, and there is no /proc/kcore. Load it as root: modprobe vmlinux_proc";
	if (geteuid())
		return "the vmlinux_proc module is not loaded. Either run this with sudo, which needs no module, or load it as root: modprobe vmlinux_proc";
	if (first_line_has("/sys/kernel/security/lockdown",
			   "[confidentiality]"))
		return explain_lockdown();
	return "the vmlinux_proc module is not loaded, and /proc/kcore is refused, as without CAP_SYS_RAWIO. Run this as root on the host, or in a container that has that capability";
}

const char *explain_refusal(const char *path, int error)
{
	if (!strcmp(path, "/proc/kcore") && (error == EACCES || error == EPERM))
		return geteuid() ?
			       "only root may read it. Run this with sudo, or load vmlinux_proc and leave out --live" :
			       "it needs CAP_SYS_RAWIO, and a kernel that is not in lockdown=confidentiality";
	if (!is_module_file(path) && error == ENOENT)
		return "No such file or directory. Check the path";
	if (!is_module_file(path) && error == EACCES && geteuid())
		return "Permission denied. Run this with sudo, or ask for a copy";
	if (!is_module_file(path))
		return strerror(error);
	if (error == ENOENT)
		return explain_absence(path);
	if (error == EACCES)
		return explain_denial(path);
	if (error == EPERM)
		return explain_lockdown();
	if (error == EIO)
		return "vmlinux_proc was unloaded meanwhile, or part of the kernel's memory is unreadable. Check that it is loaded, and try again";
	return strerror(error);
}
