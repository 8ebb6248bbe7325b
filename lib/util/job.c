// SPDX-License-Identifier: GPL-2.0-only
#include <pthread.h>
#include <sched.h>
#include <sys/queue.h>

#include "util/memory.h"
#include "util/util.h"

#define MAX_WORKERS 3

struct job {
	void (*work)(void *argument);
	void *argument;
	enum {
		WAITING,
		RUNNING,
		ENDED
	} state;
	TAILQ_ENTRY(job) link;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t some_job_ended = PTHREAD_COND_INITIALIZER;
static TAILQ_HEAD(, job) waiting = TAILQ_HEAD_INITIALIZER(waiting);
static int workers;

/* Called with the lock, which it drops meanwhile. */
static void run(struct job *job)
{
	TAILQ_REMOVE(&waiting, job, link);
	job->state = RUNNING;
	pthread_mutex_unlock(&lock);
	job->work(job->argument);
	pthread_mutex_lock(&lock);
	job->state = ENDED;
	pthread_cond_broadcast(&some_job_ended);
}

static void *work_until_idle(void *unused)
{
	pthread_mutex_lock(&lock);
	while (!TAILQ_EMPTY(&waiting))
		run(TAILQ_FIRST(&waiting));
	workers--;
	pthread_mutex_unlock(&lock);
	return unused;
}

/* One CPU is the caller's. */
static bool has_idle_cpu(void)
{
	cpu_set_t cpus;

	return workers < MAX_WORKERS &&
	       !sched_getaffinity(0, sizeof(cpus), &cpus) &&
	       workers < CPU_COUNT(&cpus) - 1;
}

static struct job *start(void (*work)(void *), void *argument, bool is_urgent)
{
	struct job *job = xcalloc(1, sizeof(*job));
	pthread_t thread;

	*job = (struct job){ .work = work, .argument = argument };
	pthread_mutex_lock(&lock);
	if (is_urgent)
		TAILQ_INSERT_HEAD(&waiting, job, link);
	else
		TAILQ_INSERT_TAIL(&waiting, job, link);
	if (has_idle_cpu() &&
	    !pthread_create(&thread, NULL, work_until_idle, NULL)) {
		pthread_detach(thread);
		workers++;
	}
	pthread_mutex_unlock(&lock);
	return job;
}

struct job *job_start(void (*work)(void *), void *argument)
{
	return start(work, argument, false);
}

struct job *job_start_next(void (*work)(void *), void *argument)
{
	return start(work, argument, true);
}

static void end(struct job *job, bool is_needed)
{
	if (!job)
		return;
	pthread_mutex_lock(&lock);
	if (job->state == WAITING && is_needed)
		run(job);
	else if (job->state == WAITING)
		TAILQ_REMOVE(&waiting, job, link);
	/* Rather than wait for it, get on with the next. */
	while (job->state == RUNNING)
		if (is_needed && !TAILQ_EMPTY(&waiting))
			run(TAILQ_FIRST(&waiting));
		else
			pthread_cond_wait(&some_job_ended, &lock);
	pthread_mutex_unlock(&lock);
	free(job);
}

void job_finish(struct job *job)
{
	end(job, true);
}

void job_cancel(struct job *job)
{
	end(job, false);
}
