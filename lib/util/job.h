/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Work for the other CPUs, begun in the order of the calls. A job must touch nothing
 * that its owner uses before the job has ended.
 */
#ifndef UTIL_JOB_H
#define UTIL_JOB_H

struct job;

struct job *job_start(void (*work)(void *), void *argument);
/* Both free the job, and take NULL. The first does the work if nobody else has. */
void job_finish(struct job *job);
void job_cancel(struct job *job);

#endif
