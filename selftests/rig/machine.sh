# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2034 # the variables are for the scripts that source this
#
# What vm.sh and vng.sh have in common: their options, the guest's drivers, and QEMU's machine.

# shellcheck source=selftests/support/suites.sh
. selftests/support/suites.sh

kernel='' module='' gpus=9a49 intel_driver=default load_driver=1 guest='' out='' limit=300
files=() iommu=() cpus=(-smp 2)

# The kernel's command line leaves out work that is slow on an emulated CPU and tests nothing of
# ours. QEMU translates code anew for each address, so random mappings would make each program
# three times as slow.
append='mitigations=off no_timer_check cryptomgr.notests norandmaps nosoftlockup retain_initrd'

# parse_options ARGUMENT...: sets the variables above, and leaves the rest in ${operands[@]}.
parse_options()
{
	local option file preset OPTIND=1

	while getopts k:m:g:xGnica:A:o:s:t: option; do
		case $option in
		k) kernel=$OPTARG ;;
		m) module=$OPTARG ;;
		g) gpus=$OPTARG ;;
		x) intel_driver=xe ;;
		G) intel_driver=i915-guc ;;
		n) load_driver=0 ;;
		i) iommu=(-device 'intel-iommu,intremap=off') append+=' intel_iommu=on reboot=force' ;;
		a) files+=("$OPTARG") ;;
		A) append+=" $OPTARG" ;;
		o) out=$OPTARG ;;
		s) file=$(guest_file "$OPTARG")
		   guest=$(guest_name "$file" | cut -sd . -f 2-)
		   append+=" gputally_suite=${OPTARG%%.*} GUEST=$guest"
		   read -ra preset < <(guest_options "$file")
		   set -- "${preset[@]}" "${@:OPTIND}"; OPTIND=1 ;;
		# -c is for benchmarks. Real hosts have SSE4.2, which recordings' checksums use.
		c) cpus=(-smp 1 -icount shift=1 -cpu 'qemu64,+ssse3,+sse4.1,+sse4.2') ;;
		t) limit=$OPTARG ;;
		*) usage ;;
		esac
	done
	operands=("${@:OPTIND}")
	[[ $kernel && $module ]] || usage
}

# adopt_kernel FOLDER: lays $kernel out in FOLDER, unless it is a folder of "make setup".
adopt_kernel()
{
	[[ ! -e $kernel/release ]] || return 0
	selftests/rig/adopt-kernel.sh "$kernel" "$1"
	kernel=$1
}

# unpack_module PATH: prints the name of an unpacked copy, which is kept in the kernel's folder.
# The emulated CPU would take seconds to unpack a large module, to check its signature and its
# type information, and to look up each of its functions for ftrace. So the copy has no signature,
# no type information and no list of functions. Its code stays as it is.
unpack_module()
{
	local copy

	copy=$kernel/unpacked/$(basename "${1%.ko*}").ko
	if [[ ! $copy -nt $1 ]]; then
		mkdir -p "${copy%/*}"
		case $1 in
		*.zst) zstd -qdc <"$1" ;;
		*.gz) gzip -dc <"$1" ;;
		*) xz -dcf <"$1" ;;
		esac >"$copy.$$" || return
		objcopy -R .BTF -R __mcount_loc "$copy.$$" && mv "$copy.$$" "$copy" || return
	fi
	echo "$copy"
}

# add_stock_module ROOT NAME: adds the module after those that it needs, and prints their paths.
add_stock_module()
{
	local path

	PATH=$PATH:/usr/sbin modprobe -C /dev/null -d "$kernel" -S "$(<"$kernel/release")" \
		--show-depends "$2" | awk '$1 == "insmod" && !seen[$2]++ { print $2 }' |
		while read -r path; do
			path=$(unpack_module "$path") && cp "$path" "$1/modules" || exit
			echo "/modules/${path##*/}"
		done
}

# add_driver ROOT NAME PARAMETERS: prints what to give insmod, a line for each module.
add_driver()
{
	if [[ $2 == *_shim ]]; then
		cp "$(dirname "$module")/$2.ko" "$1/modules" && echo "/modules/$2.ko $3"
	else
		add_stock_module "$1" "$2" | sed "\$s|\$| $3|"
	fi
}

# gather_modules ROOT: fills ROOT/lib/firmware and ROOT/modules. There, the file "order" has what
# to give insmod at boot, and DRIVER.order the same for each of the GPUs' drivers alone.
gather_modules()
{
	local drivers driver parameters

	mkdir -p "$1/lib/firmware" "$1/modules"
	drivers=$(selftests/rig/drivers/prepare.sh "$(<"$kernel/release")" "$1/lib/firmware" \
		"$intel_driver" "$gpus")
	while read -r driver parameters; do
		[[ $driver ]] || continue
		# A driver that is not to be loaded may be missing.
		add_driver "$1" "$driver" "$parameters" >>"$1/modules/${driver%_shim}.order" ||
			((load_driver == 0))
	done <<<"$drivers"
	cp "$module" "$1/modules/gputally.ko"
	[[ $load_driver == 0 || ! $drivers ]] ||
		awk '!seen[$1]++' "$1"/modules/*.order >"$1/modules/order"
	echo /modules/gputally.ko >>"$1/modules/order"
}

# qemu_command PCI_IDS MEMORY_SIZE: sets ${qemu[@]} to the start of the command line. With a thread
# for each CPU, QEMU drops concurrent accesses to the proxy device.
qemu_command()
{
	qemu=(build/selftests/rig/gpu-model "$1"
	      env LD_PRELOAD=build/selftests/rig/without-kvm.so qemu-system-x86_64
	      -accel 'tcg,thread=single' -cpu qemu64 -machine memory-backend=ram
	      -object "memory-backend-memfd,id=ram,size=$2,share=on")
}

# Prints the kernel's messages in LOG, but for complaints that the rig itself brings about:
# - No real machine has two integrated GPUs, so a newer i915 gives the PMU of each the same name.
# - The amdgpu of Linux 6.1 calls it an error that it was told to leave a block alone.
# - That amdgpu also warns as it suspends or resumes any GPU that has no display, and as it lets
#   go of an MI200 that has no RAS. Warnings of several CPUs can be interleaved.
# - While it resets a Navi31, that amdgpu reads every register as 0, and so times out on a
#   semaphore if a client exits meanwhile.
# - The amdgpu of Linux 7.3 unlocks KFD at each unbinding, even of a GPU that KFD did not take,
#   and warns of the count at the next resume.
# - The model of MI200 has no EEPROM with the board's serial number.
# - A test has provoked the complaints, with expecting_complaints(). Even then, a report of KASAN
#   or UBSAN is printed.
kernel_messages()
{
	sed -e '/ERROR\* disabled ip block/d' -e '/amdgpu_fru_get_product_info/d' \
	    -e '/gmc_v11_0_flush_gpu_tlb .*Timeout waiting for/d' \
	    -e '/expected complaints begin/,/expected complaints end/{/KASAN:\|UBSAN:/!d}' \
	    -e '/^rig-/d' -e "\|duplicate filename '/devices/i915'|,\|</TASK>|d" "$1" |
		awk '/WARNING:.* (drm_kms_helper_poll_(en|dis)able|amdgpu_irq_put)\+/ { excused++; next }
		     /WARNING:.* kgd2kfd_resume_process/ { excused++; next }
		     /Call Trace:/ && excused { excused--; next }
		     { print }'
}

# check_console LOG: fails on what a healthy kernel never prints.
check_console()
{
	local alarms='WARNING:|BUG[: ]|corruption|Oops|Call Trace:|Kernel panic|blocked for more than'

	alarms+='|\*ERROR\*|wedged|UBSAN:|unreferenced object|usage count underflow'
	alarms+='|Unbalanced pm_runtime'
	grep -aE -m 3 -A 25 "$alarms" <(kernel_messages "$1") | sed 's/^/#   /' >&2 || return 0
	echo "# the guest's kernel complained" >&2
	return 1
}
