# SPDX-License-Identifier: MIT
# shellcheck shell=sh
# shellcheck disable=SC2154 # $gpu is the test's
#
# For shell tests in the guest: a client of the driver of GPU number $gpu, which runs empty batches
# and keeps its contexts until it is stopped. It takes file descriptors 3 and 4.

start_submitter()
{
	node=$(basename "$(printf /sys/bus/pci/devices/0000:00:%02x.0 $((gpu + 2)))"/drm/renderD*)
	rm -f requests replies
	mkfifo requests replies
	submit "/dev/dri/$node" <requests >replies &
	submitter=$!
	exec 3>requests 4<replies
}

stop_submitter()
{
	exec 3>&- 4<&-
	wait "$submitter"
}

# submit_in CONTEXT
submit_in()
{
	echo "$1" >&3
	read -r reply <&4
	equal "done" "$reply"
}
