// SPDX-License-Identifier: GPL-2.0-only
#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/moduleparam.h>
#include <linux/pid_namespace.h>
#include <linux/security.h>

#include "module/compat.h"
#include "module/compat_tty.h"
#include "perm_console.h"
#include "module/regions.h"

#define MAX_SERIAL_CONSOLES 16
#define NO_GROUP ((gid_t)-1)

enum access_mode {
	ACCESS_SEAT,
	ACCESS_SESSION,
	ACCESS_ROOT,
};

static const char *const access_names[] = {
	[ACCESS_SEAT] = "seat",
	[ACCESS_SESSION] = "session",
	[ACCESS_ROOT] = "root",
};

static enum access_mode access_mode = ACCESS_SEAT;
static gid_t reader_gid = NO_GROUP;
static const int *kptr_restriction __ro_after_init;

static int set_access(const char *text, const struct kernel_param *param)
{
	int mode = sysfs_match_string(access_names, text);

	if (mode < 0) {
		pr_err("access= takes seat, session or root\n");
		return -EINVAL;
	}
	WRITE_ONCE(access_mode, mode);
	return 0;
}

static int get_access(char *text, const struct kernel_param *param)
{
	return sprintf(text, "%s\n", access_names[access_mode]);
}

static const struct kernel_param_ops access_ops = {
	.set = set_access,
	.get = get_access,
};
module_param_cb(access, &access_ops, NULL, 0644);
MODULE_PARM_DESC(
	access,
	"Who counts as the user at the console: seat (default), session, or root for nobody");

static int set_gid(const char *text, const struct kernel_param *param)
{
	gid_t gid = NO_GROUP;

	if (!sysfs_streq(text, "none") &&
	    (kstrtouint(text, 10, &gid) || gid == NO_GROUP)) {
		pr_err("gid= takes a group's number (see getent group NAME), or none\n");
		return -EINVAL;
	}
	WRITE_ONCE(reader_gid, gid);
	return 0;
}

static int get_gid(char *text, const struct kernel_param *param)
{
	if (reader_gid == NO_GROUP)
		return sprintf(text, "none\n");
	return sprintf(text, "%u\n", reader_gid);
}

static const struct kernel_param_ops gid_ops = {
	.set = set_gid,
	.get = get_gid,
};
module_param_cb(gid, &gid_ops, NULL, 0644);
MODULE_PARM_DESC(gid,
		 "Number of a group whose members may read (default: none)");

static kgid_t reader_group(void)
{
	return KGIDT_INIT(READ_ONCE(reader_gid));
}

/*
 * A terminal has no owner, but the nodes of its open files do: login and logind
 * open one as root, then give it to the user. The node stays the user's after a
 * logout, so neither a file that was hung up nor one that the user opened counts.
 * Nor does one that root only writes messages to, as syslog and wall do.
 * Nor does /dev/tty, /dev/tty0 or /dev/console, whose owner says nothing.
 */
static bool hands_over(struct file *file, dev_t terminal, kuid_t user)
{
	const struct inode *node = file_inode(file);

	return node->i_rdev == terminal && uid_eq(node->i_uid, user) &&
	       uid_eq(file->f_cred->fsuid, GLOBAL_ROOT_UID) &&
	       (file->f_mode & FMODE_READ) && !tty_hung_up_p(file);
}

static bool is_logged_in(kuid_t user, dev_t terminal)
{
	struct tty_struct *tty = tty_kopen_shared(terminal);
	struct tty_file_private *open;
	bool found = false;

	if (IS_ERR_OR_NULL(tty))
		return false;
	spin_lock(&tty->files_lock);
	list_for_each_entry(open, &tty->tty_files, list) {
		found = hands_over(open->file, terminal, user);
		if (found)
			break;
	}
	spin_unlock(&tty->files_lock);
	tty_kref_put(tty);
	return found;
}

/* Leaves out virtual terminals: console=tty2 does not put tty2 in front. */
static unsigned int find_serial_consoles(dev_t *terminals)
{
	struct console *console;
	unsigned int count = 0;

	console_list_lock();
	console_lock();
	for_each_console(console) {
		struct tty_driver *driver = NULL;
		int index;

		if (console->device)
			driver = console->device(console, &index);
		if (driver && driver->type != TTY_DRIVER_TYPE_CONSOLE &&
		    count < MAX_SERIAL_CONSOLES)
			terminals[count++] =
				MKDEV(driver->major, driver->minor_start) +
				index;
	}
	console_unlock();
	console_list_unlock();
	return count;
}

static bool sits_at(kuid_t user, const struct grant *grant, dev_t terminal)
{
	if (READ_ONCE(access_mode) != ACCESS_SEAT &&
	    terminal != grant->terminal)
		return false;
	return terminal && is_logged_in(user, terminal);
}

static bool is_at_console(kuid_t user, const struct grant *grant)
{
	dev_t serial[MAX_SERIAL_CONSOLES];
	unsigned int count;

	/* A terminal that waits for a login belongs to uid 0. */
	if (uid_eq(user, GLOBAL_ROOT_UID))
		return false;
	if (sits_at(user, grant, foreground_terminal()))
		return true;
	for (count = find_serial_consoles(serial); count--;)
		if (sits_at(user, grant, serial[count]))
			return true;
	return false;
}

static dev_t controlling_terminal(void)
{
	struct tty_struct *tty = get_current_tty();
	dev_t terminal = tty ? tty_devnum(tty) : 0;

	tty_kref_put(tty);
	return terminal;
}

/* Container runtimes hide /proc/kcore, but know nothing of our files. */
static bool in_container(void)
{
	return current_user_ns() != &init_user_ns ||
	       task_active_pid_ns(current) != &init_pid_ns;
}

int perm_open(struct file *file, struct grant *grant)
{
	kgid_t group = reader_group();

	/* Lacking a capability is no offence here, so it is not audited. */
	*grant = (struct grant){
		.variables = ns_capable_noaudit(&init_user_ns, CAP_SYS_RAWIO),
		.perfmon = ns_capable_noaudit(&init_user_ns, CAP_PERFMON),
		.group = in_group_p(group) ? group : INVALID_GID,
		.terminal = controlling_terminal(),
	};
	if (!grant->variables && in_container())
		return -EACCES;
	return perm_read(file, grant);
}

static int check_grant(struct file *file, const struct grant *grant)
{
	if (grant->variables)
		return 0;
	/* A restriction that cannot be read may be in force. */
	if (!kptr_restriction || READ_ONCE(*kptr_restriction) >= 2)
		return -EACCES;
	if (grant->perfmon ||
	    (gid_valid(grant->group) && gid_eq(grant->group, reader_group())))
		return 0;
	if (READ_ONCE(access_mode) == ACCESS_ROOT)
		return -EACCES;
	return is_at_console(file->f_cred->fsuid, grant) ? 0 : -EACCES;
}

/* Older kernels log each refusal by lockdown, so a stranger must not get that far. */
int perm_read(struct file *file, const struct grant *grant)
{
	return check_grant(file, grant) ?: security_locked_down(LOCKDOWN_KCORE);
}

int __init perm_init(void)
{
	if (CODE_ONLY)
		return 0;
	kptr_restriction = (const int *)kernel_symbol_address("kptr_restrict");
	return kptr_restriction ? compat_tty_init() : -ENODEV;
}
