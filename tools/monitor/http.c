// SPDX-License-Identifier: MIT
/*
 * The HTTP server. It runs in libmicrohttpd's thread, and only copies the text that was last
 * published, so no client can delay the monitor or make it touch a GPU.
 *
 * libmicrohttpd is loaded only for --listen. It brings a TLS library with it, which would
 * otherwise slow the start of every command, and double the monitor's memory.
 */
#include <dlfcn.h>
#include <microhttpd.h>
#include <netdb.h>
#include <pthread.h>
#include <string.h>

#include "monitor.h"

#define LIBRARY			"libmicrohttpd.so.12"
#define LOOPBACK		"127.0.0.1"
#define MAX_CONNECTIONS		64
#define IDLE_TIMEOUT_SECONDS	10
#define PLAIN_TEXT		"text/plain; charset=utf-8"
#define PROMETHEUS_TEXT		"text/plain; version=0.0.4; charset=utf-8"

#define LOAD(name)	(mhd.name = (typeof(mhd.name))dlsym(library, "MHD_" #name))

static struct {
	typeof(MHD_start_daemon) *start_daemon;
	typeof(MHD_stop_daemon) *stop_daemon;
	typeof(MHD_create_response_from_buffer) *create_response_from_buffer;
	typeof(MHD_add_response_header) *add_response_header;
	typeof(MHD_queue_response) *queue_response;
	typeof(MHD_destroy_response) *destroy_response;
} mhd;

static int listener = -1;
static struct MHD_Daemon *server;

/* Held only to copy or to replace the text. */
static pthread_mutex_t published_lock = PTHREAD_MUTEX_INITIALIZER;
static char *published;

static void load_library(void)
{
	void *library = dlopen(LIBRARY, RTLD_NOW);

	if (!library || !LOAD(start_daemon) || !LOAD(stop_daemon) ||
	    !LOAD(create_response_from_buffer) || !LOAD(add_response_header) ||
	    !LOAD(queue_response) || !LOAD(destroy_response))
		errx(1, "--listen needs libmicrohttpd: %s", dlerror());
}

static struct MHD_Response *response_with(const char *text)
{
	return mhd.create_response_from_buffer(strlen(text), (void *)text, MHD_RESPMEM_MUST_COPY);
}

static enum MHD_Result answer(void *unused, struct MHD_Connection *connection, const char *url,
			      const char *method, const char *version, const char *body,
			      size_t *body_size, void **state)
{
	unsigned int status = MHD_HTTP_OK;
	struct MHD_Response *response;
	enum MHD_Result result;

	if (strcmp(method, MHD_HTTP_METHOD_GET) != 0 && strcmp(method, MHD_HTTP_METHOD_HEAD) != 0) {
		status = MHD_HTTP_METHOD_NOT_ALLOWED;
		response = response_with("Only GET and HEAD are served.\n");
	} else if (strcmp(url, "/metrics") != 0) {
		status = MHD_HTTP_NOT_FOUND;
		response = response_with("gputally's series are at /metrics.\n");
	} else {
		pthread_mutex_lock(&published_lock);
		response = response_with(published);
		pthread_mutex_unlock(&published_lock);
	}
	if (!response)
		return MHD_NO;

	mhd.add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE,
				status == MHD_HTTP_OK ? PROMETHEUS_TEXT : PLAIN_TEXT);
	if (status == MHD_HTTP_METHOD_NOT_ALLOWED)
		mhd.add_response_header(response, MHD_HTTP_HEADER_ALLOW, "GET, HEAD");
	result = mhd.queue_response(connection, status, response);
	mhd.destroy_response(response);
	return result;
}

/* Returns the socket address for "[ADDRESS:]PORT", to freeaddrinfo(). It asks no name server. */
static struct addrinfo *parse_address(const char *text)
{
	const struct addrinfo hints = {
		.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM,
	};
	const char *colon = strrchr(text, ':'), *port = colon ? colon + 1 : text;
	int size = colon ? (int)(colon - text) : 0;
	bool has_brackets = size >= 2 && *text == '[' && text[size - 1] == ']';
	struct addrinfo *address;
	char host[NI_MAXHOST];

	snprintf(host, sizeof(host), "%.*s", size - 2 * has_brackets, text + has_brackets);
	if (!size || !strcasecmp(host, "localhost"))
		snprintf(host, sizeof(host), LOOPBACK);
	if (!*port || port[strspn(port, "0123456789")] || strtoul(port, NULL, 10) > UINT16_MAX ||
	    (strchr(host, ':') && !has_brackets) || getaddrinfo(host, port, &hints, &address))
		errx(EXIT_USAGE,
		     "\"%s\" is not a port, or a numeric address and a port, as in 9435, 0.0.0.0:9435 or [::1]:9435",
		     text);
	return address;
}

/* Claims the port now, or exits. Clients are answered from the first http_publish() on. */
void http_listen(const char *text)
{
	struct addrinfo *address = parse_address(text);
	char host[NI_MAXHOST], port[NI_MAXSERV];
	bool is_ipv6 = address->ai_family == AF_INET6;

	load_library();
	listener = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (listener < 0 ||
	    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) ||
	    bind(listener, address->ai_addr, address->ai_addrlen) ||
	    listen(listener, MAX_CONNECTIONS))
		err(1, "listening on %s", text);

	/* For port 0, the kernel has chosen one. */
	if (!getsockname(listener, address->ai_addr, &address->ai_addrlen) &&
	    !getnameinfo(address->ai_addr, address->ai_addrlen, host, sizeof(host), port,
			 sizeof(port), NI_NUMERICHOST | NI_NUMERICSERV))
		warnx("serving http://%s%s%s:%s/metrics", is_ipv6 ? "[" : "", host,
		      is_ipv6 ? "]" : "", port);
	freeaddrinfo(address);
}

void http_publish(const char *text)
{
	char *copy = must(strdup(text));

	pthread_mutex_lock(&published_lock);
	free(published);
	published = copy;
	pthread_mutex_unlock(&published_lock);
	if (server)
		return;

	server = mhd.start_daemon(MHD_USE_AUTO_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL, answer,
				  NULL, MHD_OPTION_LISTEN_SOCKET, listener,
				  MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS,
				  MHD_OPTION_CONNECTION_TIMEOUT, IDLE_TIMEOUT_SECONDS,
				  MHD_OPTION_END);
	if (!server)
		errx(1, "libmicrohttpd could not start its server");
}

void http_stop(void)
{
	if (server)
		mhd.stop_daemon(server);
}
