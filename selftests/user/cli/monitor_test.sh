#!/bin/sh
# SPDX-License-Identifier: MIT
# The monitor's sensors, file and HTTP server, in namespaces whose /sys and network are made up.
if [ ! "${IN_NAMESPACES:-}" ] && unshare -rmn true 2>/dev/null; then
	IN_NAMESPACES=1 exec unshare -rmn "$0"
fi
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/monitor.sh
. selftests/support/monitor.sh

[ "${IN_NAMESPACES:-}" ] || skip_all "this user cannot make namespaces"
mount -t tmpfs none /sys
busybox ip link set lo up

after_test()
{
	rm -rf /sys/bus /sys/class
}

# put FILE TEXT...: files of the GPU, each replaced in one step.
put()
{
	while [ $# -gt 0 ]; do
		mkdir -p "$(dirname "$device/$1")"
		printf '%s\n' "$2" >/sys/new
		mv /sys/new "$device/$1"
		shift 2
	done
}

# plug SLOT: a GPU with a render node, which is awake and stays so.
plug()
{
	on "$1"
	put vendor 0x1002 device 0x744c power/control on power/runtime_status active
	ln -s ../../drivers/amdgpu "$device/driver"
	mkdir -p "/sys/class/drm/renderD$((128 + $1))"
	ln -s "$device" "/sys/class/drm/renderD$((128 + $1))/device"
}

add_sensors()
{
	hwmon=hwmon/hwmon3
	put $hwmon/name amdgpu $hwmon/temp1_input 45500 $hwmon/temp1_label edge \
		$hwmon/temp2_input -3000 $hwmon/temp3_input '' $hwmon/temp4_input N/A \
		$hwmon/power1_average 35250000 $hwmon/power1_input 99000000 $hwmon/power1_label PPT \
		$hwmon/energy1_input 7000000 $hwmon/energy1_label 'a "b" \c' \
		$hwmon/fan1_input 1200 $hwmon/freq1_input 2100000000 gpu_busy_percent 37 \
		mem_info_vram_used 4096 mem_info_vram_total 25753026560 \
		tile0/gt0/freq0/throttle/reason_thermal 1 drm/card0/gt/gt0/throttle_reason_pl1 0 \
		drm/card0/gt/gt0/throttle_reason_status 1
}

start_quick_monitor()
{
	start_monitor --interval 20ms "$@"
}

test_sensors_are_in_base_units_and_unknown_ones_are_absent()
{
	plug 0
	add_sensors
	start_quick_monitor
	grep -vE '^#|_monitor_|_time_' monitor.prom | sed "s/^gputally_//; s/gpu=\"$address\",*//" >series
	same_as series <<-'EOF'
	gpu_info{pci_id="1002:744c",driver="amdgpu",chip=""} 1
	counting{} 0
	counters_unavailable{reason="the module is not loaded, or lacks this GPU"} 1
	energy_joules_total{sensor="a \"b\" \\c"} 0
	power_watts{sensor="PPT"} 35.25
	temperature_celsius{sensor="edge"} 45.5
	temperature_celsius{sensor="amdgpu/temp2"} -3
	fan_rpm{sensor="amdgpu/fan1"} 1200
	clock_hertz{clock="core"} 2100000000
	throttled{reason="pl1"} 0
	throttled{reason="thermal"} 1
	driver_busy_ratio{part="core"} 0.37
	memory_used_bytes{region="vram"} 4096
	memory_size_bytes{region="vram"} 25753026560
	EOF
}

test_promtool_accepts_the_text()
{
	PATH=${CACHE:-}/promtool:$PATH
	command -v promtool >/dev/null || skip "promtool is not installed"
	plug 0
	add_sensors
	plug 1
	add_sensors
	start_quick_monitor
	exits 0 promtool check metrics <monitor.prom
}

test_energy_goes_on_when_the_driver_begins_again()
{
	plug 0
	put hwmon/hwmon0/name i915 hwmon/hwmon0/energy1_input 5000000
	start_quick_monitor
	put hwmon/hwmon0/energy1_input 8500000
	eventually is 3.5 energy_joules_total 'sensor="i915/energy1"'
	put hwmon/hwmon0/energy1_input 1000000
	eventually is 4.5 energy_joules_total 'sensor="i915/energy1"'
}

test_a_gpu_that_comes_later_is_found()
{
	start_quick_monitor
	contains monitor.err "no GPU yet"
	plug 3
	eventually is 0 counting
}

test_a_full_disk_leaves_the_old_file_and_is_told_once()
{
	plug 0
	mkdir disk
	mount -t tmpfs -o size=64k none disk
	ln -s disk/gpu.prom monitor.prom
	: >disk/gpu.prom
	start_quick_monitor
	eventually is 1 monitor_running
	# The monitor's temporary file may hold the last room just now.
	eventually sh -c 'cat /dev/zero >>disk/filler; grep -q "No space left" monitor.err'
	sleep 0.2
	is 0 counting
	stale=$(value monitor_intervals_total)
	rm disk/filler
	eventually exceeds "$stale" monitor_intervals_total
	stop_monitor
	grep monitor.prom monitor.err | tail -n 2 >told
	same_as told <<-EOF
	gputally: monitor.prom is left as it was: No space left on device
	gputally: monitor.prom is up to date again
	EOF
	equal "" "$(uniq -d monitor.err)"
	equal gpu.prom "$(ls disk)"
	umount disk
}

# request TEXT: sends that to the monitor, and prints the answer.
request()
{
	python3 -c 'import socket, sys
client = socket.create_connection(("127.0.0.1", 9435))
client.sendall(sys.argv[1].encode() + b"\r\n\r\n")
print(client.makefile().read())' "$1"
}

test_http_serves_loopback_only_and_only_when_asked()
{
	plug 0
	start_quick_monitor
	equal "" "$(awk '$4 == "0A"' /proc/net/tcp /proc/net/tcp6 2>/dev/null)"
	stop_monitor

	rm monitor.prom
	start_quick_monitor --listen 9435
	equal 0100007F:24DB "$(awk '$4 == "0A" { print $2 }' /proc/net/tcp)"
	request "GET /metrics HTTP/1.0" >answer
	contains answer "Content-Type: text/plain; version=0.0.4"
	contains answer "gputally_counting{gpu=\"$address\"} 0"
	request "GET /../etc/passwd HTTP/1.0" | grep " 404 "
	request "DELETE /metrics HTTP/1.0" | grep " 405 "
	refuses 1 "listening on 9435: Address already in use" gputally monitor --listen 9435
}

test_slow_and_rude_clients_stall_nothing()
{
	plug 0
	start_quick_monitor --listen localhost:9435
	python3 - <<-'EOF' &
	import os, socket, time
	requests = [b"", b"GET /met", b"\0\xff" * 20000, b"GET /metrics HTTP/1.1\r\n\r\n" * 2000,
	            b"POST /metrics HTTP/1.1\r\nContent-Length: 999999999\r\n\r\nx"]
	clients = [socket.create_connection(("127.0.0.1", 9435)) for _ in range(100)]
	for number, client in enumerate(clients):
	    client.send(requests[number % len(requests)], socket.MSG_DONTWAIT)
	open("connected", "w").close()
	while not os.path.exists("finished"):
	    time.sleep(0.05)
	EOF
	eventually test -e connected
	await_intervals 10
	: >finished
	wait $!
	request "GET /metrics HTTP/1.0" | grep "^gputally_monitor_running 1"
	stop_monitor
}

# For the full length, set MONITOR_INTERVALS=100000.
test_memory_does_not_grow()
{
	plug 0
	add_sensors
	mount -t tmpfs none .
	cd "$PWD"
	export MALLOC_TOP_PAD_=0
	start_monitor --interval 1us --listen 9435
	memory_stays_level "${MONITOR_INTERVALS:-2000}" request "GET /metrics HTTP/1.0"
	stop_monitor
	umount -l "$PWD"
}

test_bad_usage()
{
	for address in 65536 nowhere:80 ::1:80 127.0.0.1: 80x ''; do
		refuses 2 "is not a port" gputally monitor --listen "$address"
	done
	for duty in 0% 101% 50 nan%; do
		refuses 2 "is not a share" gputally monitor --duty "$duty"
	done
	refuses 2 "takes process or cgroup" gputally monitor --clients user
	refuses 1 "No such file or directory" gputally monitor -o missing/gpu.prom
	mkfifo pipe
	refuses 2 "is a named pipe" gputally monitor -o pipe
}

run_tests
