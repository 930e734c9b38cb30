// SPDX-License-Identifier: MIT
/* Protected code on a small stack, under signals, and in a child of a process with threads. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zebrafix.h>

#define TICKS 200
#define CHILDREN 10

static _Alignas(8) volatile struct {
	sig_atomic_t ticks;
	unsigned int state;
} word;
static volatile long ticks, stop;
static volatile unsigned char pool[64];

static void on_tick(int signal)
{
	(void)signal;
	word.ticks++;
	ticks++;
}

ZEBRAFIX void work(void)
{
	for (unsigned int i = 0; ticks < TICKS; i++)
		word.state = i;
}

ZEBRAFIX void stir(void)
{
	for (int i = 0; i < 64; i++)
		pool[i] += i;
}

static __attribute__((noinline)) int large(int at)
{
	volatile char bytes[200000];

	bytes[at] = 1;
	return bytes[at];
}

ZEBRAFIX int choose(int at)
{
	return at > 99 ? large(at) : at;
}

static void *on_small_stack(void *at)
{
	while (!stop)
		stir();
	printf("chose %d\n", choose((long)at));
	return NULL;
}

int main(int argc, char **argv)
{
	struct itimerval often = { { 0, 500 }, { 0, 500 } }, never = { 0 };
	pthread_attr_t small;
	pthread_t thread;
	int hung = 0, status;

	(void)argv;
	signal(SIGALRM, on_tick);
	setitimer(ITIMER_REAL, &often, NULL);
	work();
	setitimer(ITIMER_REAL, &never, NULL);
	signal(SIGALRM, SIG_DFL);
	printf("lost %ld\n", ticks - word.ticks);

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 128 << 10);
	pthread_create(&thread, &small, on_small_stack, (void *)(long)argc);
	for (int i = 0; i < CHILDREN; i++) {
		usleep(1000);
		if (!fork()) {
			alarm(10);
			stir();
			_exit(0);
		}
		wait(&status);
		hung += WIFSIGNALED(status);
	}
	stop = 1;
	pthread_join(thread, NULL);
	printf("hung %d\n", hung);
	return 0;
}
