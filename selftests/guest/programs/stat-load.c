// SPDX-License-Identifier: GPL-2.0-only
/*
 * stat-load WORK N: makes known numbers of calls, for vmlinux-stat to count.
 * No other program in the guest calls the functions that the tests probe.
 */
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sem.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/memory.h"

#define FAULTS_PER_CALL 3
#define PAGE 4096

static long amount;
static int semaphore;

static void pin(pid_t task, int cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	if (sched_setaffinity(task, sizeof(cpus), &cpus))
		err(1, "sched_setaffinity");
}

static char *fresh_pages(size_t count)
{
	char *pages = mmap(NULL, count * PAGE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (pages == MAP_FAILED)
		err(1, "mmap");
	return pages;
}

/* Faults that belong to no call. */
static void fault_in_user_space(void)
{
	volatile char *page = fresh_pages(1);

	*page = 1;
	munmap((char *)page, PAGE);
}

static void calls(void)
{
	for (long i = 0; i < amount; i++)
		getpriority(PRIO_PROCESS, 0);
}

/* Each getresuid() writes to three untouched pages. */
static void faults(void)
{
	for (long i = 0; i < amount; i++) {
		char *pages = fresh_pages(FAULTS_PER_CALL);

		syscall(SYS_getresuid, pages, pages + PAGE, pages + 2 * PAGE);
		munmap(pages, FAULTS_PER_CALL * PAGE);
		fault_in_user_space();
	}
}

static pthread_t *start_threads(long count, void *(*run)(void *))
{
	pthread_t *threads = xcalloc(count, sizeof(*threads));

	for (long i = 0; i < count; i++)
		if (pthread_create(&threads[i], NULL, run, NULL))
			errx(1, "pthread_create");
	return threads;
}

static void join_threads(pthread_t *threads, long count)
{
	while (count--)
		pthread_join(threads[count], NULL);
	free(threads);
}

static void *fault_in_thread(void *unused)
{
	faults();
	return unused;
}

/* Four processes of three generations, with two busy threads each. */
static void family(void)
{
	bool child = !fork();

	child |= !fork();
	join_threads(start_threads(2, fault_in_thread), 2);
	while (wait(NULL) > 0)
		;
	if (child)
		_exit(0);
}

/* One fault inside the call, as it reads the untouched half of its argument. */
static void *sleep_on_semaphore(void *unused)
{
	char *pages = fresh_pages(2);
	struct sembuf *take = (struct sembuf *)(pages + PAGE) - 1;

	take->sem_op = -1;
	/* The second operation, all zeros, waits for the value 0. */
	take->sem_num = 1;
	if (syscall(SYS_semop, semaphore, take, 2))
		err(1, "semop");
	return unused;
}

/* All are asleep at once, on one CPU with a thread that faults meanwhile. */
static void sleepers(void)
{
	pthread_t *threads;

	pin(0, 0);
	semaphore = semget(IPC_PRIVATE, 2, 0600);
	threads = start_threads(amount, sleep_on_semaphore);
	while (semctl(semaphore, 1, GETNCNT) < amount)
		usleep(1000);
	for (int i = 0; i < 500; i++)
		fault_in_user_space();
	usleep(200000);
	semctl(semaphore, 1, SETVAL, (int)amount);
	join_threads(threads, amount);
	semctl(semaphore, 0, IPC_RMID);
}

/* After the first, each call starts on one CPU and returns on the other. */
static void migrate(void)
{
	for (long i = 1; i <= amount; i++)
		pin(0, i % 2);
}

static const struct {
	const char *name;
	void (*run)(void);
} works[] = {
	{ "calls", calls },	  { "faults", faults },	  { "family", family },
	{ "sleepers", sleepers }, { "migrate", migrate },
};

int main(int argc, char **argv)
{
	for (size_t i = 0; argc == 3 && i < ARRAY_SIZE(works); i++)
		if (!strcmp(argv[1], works[i].name)) {
			amount = strtol(argv[2], NULL, 10);
			works[i].run();
			return 0;
		}
	errx(2, "usage: stat-load WORK N");
}
