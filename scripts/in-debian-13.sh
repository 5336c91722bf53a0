#!/bin/bash
# SPDX-License-Identifier: MIT
#
# Usage: in-debian-13.sh [-b BUILD] [-r|-t] CACHE COMMAND...
#
# Runs COMMAND in CACHE/debian-13, a Debian 13 with its backports, which is made on first use.
# COMMAND sees the current folder, CACHE and $VENDOR_DATA at their usual paths. The mounts are
# in a namespace of their own, so several commands can run at once, and none leaves a mount.
#   -b BUILD  COMMAND sees the folder BUILD as ./build, to keep Debian 13's programs apart
#   -r        run as root
#   -t        run as root, with THROWAWAY_SYSTEM=1, and throw away all changes outside /tmp
set -euo pipefail
# shellcheck source=scripts/debian.sh
. "$(dirname "$0")/debian.sh"
PATH=$PATH:/usr/sbin

# Enough to build a module for the newest kernel. "make setup", run inside, adds the rest.
base_packages=(gcc make libc6-dev libelf1t64 libdw1t64 libssl3t64 sparse)

# attach FOLDER MOUNT_POINT: if there is a folder $changes, what is written goes there instead.
attach()
{
	local layer

	mkdir -p "$2"
	if [[ $changes ]]; then
		layer=$(mktemp -dp "$changes")
		mkdir "$layer"/{upper,work}
		mount -t overlay -o "lowerdir=$1,upperdir=$layer/upper,workdir=$layer/work" overlay "$2"
	else
		mount --bind "$1" "$2"
	fi
}

# enter SYSTEM BUILD THROW_AWAY USER SHARED_FOLDERS COMMAND...: as root, in the new namespace.
enter()
{
	local system=$1 build=$2 throw_away=$3 user=$4 shared=$5 root=$1/mnt/root folder
	local changes=${throw_away:+$system/mnt}

	shift 5
	mount -t tmpfs tmpfs "$system/mnt"
	attach "$system" "$root"
	for folder in /dev /proc /sys /tmp /etc/hosts /etc/resolv.conf; do
		[[ ! -e $folder ]] || mount --rbind "$folder" "$root$folder"
	done
	while read -r folder; do
		[[ ! -d $folder ]] || attach "$folder" "$root$folder"
	done <<<"$shared"
	[[ ! $build ]] || attach "$build" "$root$PWD/build"
	exec chroot --userspec="$user" "$root" env -C "$PWD" LC_ALL=C.UTF-8 \
		PATH=/usr/sbin:/usr/bin THROWAWAY_SYSTEM="$throw_away" "$@"
}

# run_in SYSTEM BUILD THROW_AWAY USER COMMAND...
run_in()
{
	local sudo=() shared

	((EUID == 0)) || sudo=(sudo '--preserve-env=MAKEFLAGS,VENDOR_DATA')
	shared=$(printf '%s\n' "$PWD" "$cache" "${VENDOR_DATA:-}" \
		"$(git rev-parse --path-format=absolute --git-common-dir 2>/dev/null)" | sort -u)
	"${sudo[@]}" unshare --mount bash -ec "$(declare -f attach enter); enter \"\$@\"" bash \
		"${@:1:4}" "$shared" "${@:5}"
}

bootstrap()
{
	local partial=$root.partial proxy=${http_proxy:-}

	echo "making a Debian 13 in $root"
	install_packages debootstrap
	find_mirrors
	eval "$(apt-config shell proxy Acquire::http::Proxy)"
	as_root rm -rf "$partial"
	as_root env http_proxy="$proxy" unshare --mount \
		debootstrap --variant=minbase trixie "$partial" "$mirror" >/dev/null
	as_root touch "$partial/etc/hosts"
	echo "deb $mirror trixie-backports main" |
		as_root tee -a "$partial/etc/apt/sources.list" >/dev/null
	# What this system's apt needs in order to reach the mirror.
	apt-config dump | sed -nE '/^Acquire::(https?::|Check-)/p' |
		as_root tee "$partial/etc/apt/apt.conf.d/50host" >/dev/null
	echo force-unsafe-io | as_root tee "$partial/etc/dpkg/dpkg.cfg.d/no-sync" >/dev/null
	run_in "$partial" '' '' 0:0 bash -ec \
		". scripts/debian.sh; install_packages ${base_packages[*]}; apt-get clean" >/dev/null
	as_root mv "$partial" "$root"
}

build='' throw_away='' user=$EUID:$(id -g)
while getopts b:tr option; do
	case $option in
	b) mkdir -p "$OPTARG" build; build=$(realpath "$OPTARG") ;;
	t) throw_away=1 user=0:0 ;;
	r) user=0:0 ;;
	*) exit 2 ;;
	esac
done
shift $((OPTIND - 1))
mkdir -p "$1"
cache=$(realpath -s "$1")
root=$cache/debian-13
shift
[[ ! ${VENDOR_DATA:-} ]] || VENDOR_DATA=$(realpath -e "$VENDOR_DATA")

if [[ ! -d $root ]]; then
	{ flock 9; [[ -d $root ]] || bootstrap; } 9>"$root.lock"
fi
run_in "$root" "$build" "$throw_away" "$user" "$@"
