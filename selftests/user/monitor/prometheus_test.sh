#!/bin/sh
# SPDX-License-Identifier: MIT
# A real Prometheus scrapes the monitor over the guest's loopback, and answers the dashboard.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/monitor.sh
. selftests/support/monitor.sh

prometheus=$top/build/selftests/user/monitor/prometheus
[ -x "$prometheus" ] || skip_all "there is no Prometheus: run \"make setup\""

# ask QUERY: prints the value of each series of the answer.
ask()
{
	wget -qO answer --post-data "query=$(jq -rn --arg query "$1" '$query | @uri')" \
		http://127.0.0.1:9090/api/v1/query 2>/dev/null &&
		jq -r '.data.result[].value[1]' answer
}

has_data()
{
	ask "$1" | grep -q '^[0-9]'
}

# The models have no sensors for power, so the Vega10 is given a hwmon device that is made up.
fake_hwmon()
{
	mkdir -p sensors/hwmon/hwmon0
	echo amdgpu >sensors/hwmon/hwmon0/name
	for file in power1_average energy1_input temp1_input; do
		echo 42000 >sensors/hwmon/hwmon0/$file
	done
	echo 50 >sensors/gpu_busy_percent
	for file in vendor device power misc drm driver mem_info_vram_used; do
		if [ -d "$device/$file" ]; then mkdir sensors/$file; else : >sensors/$file; fi
		mount --bind "$device/$file" sensors/$file
	done
	mount --rbind sensors "$device"
}

start_prometheus()
{
	cat >prometheus.yml <<-EOF
	scrape_configs: [{job_name: gputally, scrape_interval: 2s, static_configs: [{targets: ["127.0.0.1:9435"]}]}]
	EOF
	"$prometheus" --config.file prometheus.yml --storage.tsdb.path data \
		--web.listen-address 127.0.0.1:9090 2>prometheus.err &
	eventually grep -q "ready to receive" prometheus.err
}

# increase() extrapolates to the edges of its window. This sets $window to run from the first
# scrape to the last, so that the result is exact.
choose_window()
{
	ask 'gputally_monitor_running[1h]' >/dev/null
	window=$(jq -r '.data.result[0].values | [first[0], last[0]] |
			"[\((.[1] - .[0]) * 1000 | round)ms] @ \(.[1])"' answer)
}

# increase_is EXPECTED NAME
increase_is()
{
	near "$1" "$(ask "increase(gputally_$2{gpu=\"$address\"}$window)")"
}

test_increase_gives_the_workload_and_every_panel_has_data()
{
	ip link set lo up
	echo 1 >/sys/module/gputally/parameters/amd_banked
	keep_gpus_awake
	on 1
	set -- "$device"/drm/renderD*
	amdwork "/dev/dri/${1##*/}" 'dispatch 1 1000' 'sh sleep 3600' &
	fake_hwmon
	start_monitor --interval 500ms --listen 9435 --clients process --traffic
	await_counting
	model window 1
	model run 1000 GRBM:2=1 SQ:26=1 TCC:41=1 TCC:29=1
	on 0
	prime_intel

	start_prometheus
	eventually has_data 'count_over_time(gputally_busy_cycles_total[1h]) > 1'
	intel_work vs=1
	modelctl @1 run 2000000 GRBM:2=500000 GRBMSE:6=250000 SQ:26=1 TCC:41=1000
	eventually has_data 'count(increase(gputally_busy_cycles_total[1h]) > 1000) == 2'

	choose_window
	increase_is 163840000 core_cycles_total
	increase_is 122880000 busy_cycles_total
	increase_is "2621440 / 19200000 * 0.75" busy_seconds_total
	increase_is "2621440 / 19200000 * 0.625" shader_busy_seconds_total
	on 1
	increase_is 2000000 core_cycles_total
	increase_is 500000 busy_cycles_total
	increase_is $((16 * 64 * 1000)) memory_read_bytes_total
	has_data "increase(gputally_shader_busy_seconds_total{gpu=\"$address\"}$window) > 0"

	jq -r '.panels[].targets[].expr' "$top/packaging/grafana-dashboard.json" |
		sed 's/[$]__rate_interval/1h/g; s/[$]gpu/.*/g' >queries
	[ "$(wc -l <queries)" -ge 12 ]
	while read -r query; do
		has_data "$query" || fail "no data for $query: $(cat answer)"
	done <queries
}

run_tests
