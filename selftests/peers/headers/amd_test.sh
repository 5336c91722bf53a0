#!/bin/sh
# SPDX-License-Identifier: MIT
# Our AMD registers, events and PCI ids against the kernel's own headers.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh

amd=$CACHE/linux-source/drivers/gpu/drm/amd
export LC_ALL=C

# theirs GENERATION: "NAME VALUE" for each register, as an absolute offset, and for each mask.
theirs()
{
	case $1 in
	8) set -- gca/gfx_8_0_d gca/gfx_8_0_sh_mask vega10 ;;
	9) set -- gc/gc_9_0_offset gc/gc_9_0_sh_mask vega10 ;;
	10) set -- gc/gc_10_3_0_offset gc/gc_10_3_0_sh_mask sienna_cichlid ;;
	# gfx11 has no table of bases in Linux.
	11) set -- gc/gc_11_0_0_offset gc/gc_11_0_0_sh_mask sienna_cichlid ;;
	esac
	perl -ne 'my ($name, $value) = /^#define (\w+)\s+(0x[0-9a-f]+|\d+)L?\s*$/i or next;
		$value = oct $value if $value =~ /^0x/;
		if ($name =~ /^GC_BASE__INST0_SEG(\d)/) { $base[$1] = $value }
		elsif ($name =~ /^(?:mm|reg)(\w+)_BASE_IDX$/) { $all{$1} += $base[$value] }
		elsif ($name =~ /^(?:mm|reg)(\w+)$/ || $name =~ /^(\w+_MASK)$/) { $all{$1} = $value }
		END { print "$_ $all{$_}\n" for keys %all }' "$amd/include/$3_ip_offset.h" \
		"$amd/include/asic_reg/$1.h" "$amd/include/asic_reg/$2.h" | sort
}

# ours GENERATION: the same for the table of blocks; a mask is one that the field must include.
ours()
{
	cc -I"$top/common" -I"$top/uapi" -DWANTED="GFX$1" -x c -o table - <<-'EOF'
	#include <stdio.h>
	#include "amd_block_table.h"
	int main(void)
	{
		for (const struct amd_block *b = blocks; b < (&blocks)[1]; b++) {
			for (int n = 0; (b->generations & WANTED) && n < 16 && b->select[n]; n++) {
				int select = b->id == GPUTALLY_AMD_SQ && WANTED == GFX11 ? 2 * n : n;
				char name[64], selector[64];

				sprintf(name, "%s_PERFCOUNTER%d", b->name, n);
				sprintf(selector, "%s_PERFCOUNTER%d", b->name, select);
				if (b->id == GPUTALLY_AMD_GRBMSE) {
					sprintf(name, "GRBM_SE%d_PERFCOUNTER", n);
					sprintf(selector, "%s", name);
				}
				printf("%s_SELECT %u\n%s_LO %u\n", selector, b->select[n], name, b->low[n]);
				if (b->value_bits > 32)
					printf("%s_HI %u\n", name, amd_high_word(b, b->low[n]));
				fprintf(stderr, "%s_SELECT %u\n", selector, (1 << b->event_bits) - 1);
			}
		}
	}
	EOF
	./table 2>fields | sort
}

test_counters_of_each_generation()
{
	for generation in 8 9 10 11; do
		theirs $generation >known
		ours $generation >counters
		[ "$(wc -l <counters)" -gt 230 ] || fail "only $(wc -l <counters) registers were found"
		join -o 1.1,2.2 counters known | same_as counters

		# The event's field has one of several names, and must have room for our widest event.
		sed -nE 's/__(PERF_SEL0?|PERFCOUNTER_SELECT|CNTR_SEL0)_MASK//p' known | sort >widths
		equal "" "$(sort fields | join -a 1 -e 0 -o 1.1,1.2,2.2 - widths | awk '$2 > $3')"
	done
}

# The generations for which each of our control registers and fields is used, and its name there.
controls()
{
	cat <<-EOF
	GRBM_GFX_INDEX 8,9,10,11
	CP_PERFMON_CNTL 8,9,10,11
	COMPUTE_PERFCOUNT_ENABLE 8,9,10,11
	SQ_PERFCOUNTER_CTRL 8,9,10,11
	SQ_PERFCOUNTER_MASK 8,9
	RLC_PERFMON_CLK_CNTL 8,9
	CC_GC_SHADER_ARRAY_CONFIG 8,9,10,11
	GC_USER_SHADER_ARRAY_CONFIG 8,9,10
	CC_RB_BACKEND_DISABLE 8,9,10,11
	GC_USER_RB_BACKEND_DISABLE 8,9,10
	CGTS_TCC_DISABLE 8,9
	CGTS_USER_TCC_DISABLE 8,9
	CGTS_TCC_DISABLE_GFX10 11 CGTS_TCC_DISABLE
	CC_GC_SA_UNIT_DISABLE_GFX10 11 CC_GC_SA_UNIT_DISABLE
	INSTANCE_BROADCAST_WRITES 8,9,10,11 GRBM_GFX_INDEX__INSTANCE_BROADCAST_WRITES_MASK
	SE_BROADCAST_WRITES 8,9,10,11 GRBM_GFX_INDEX__SE_BROADCAST_WRITES_MASK
	SH_BROADCAST_WRITES 8,9 GRBM_GFX_INDEX__SH_BROADCAST_WRITES_MASK
	SH_BROADCAST_WRITES 10,11 GRBM_GFX_INDEX__SA_BROADCAST_WRITES_MASK
	PERFMON_STATE 8,9,10,11 CP_PERFMON_CNTL__PERFMON_STATE_MASK
	SPM_PERFMON_STATE 8,9,10,11 CP_PERFMON_CNTL__SPM_PERFMON_STATE_MASK
	PERFMON_SAMPLE_ENABLE 8,9,10,11 CP_PERFMON_CNTL__PERFMON_SAMPLE_ENABLE_MASK
	SQC_BANK_MASK 8,9 SQ_PERFCOUNTER0_SELECT__SQC_BANK_MASK_MASK
	SQC_CLIENT_MASK 8,9 SQ_PERFCOUNTER0_SELECT__SQC_CLIENT_MASK_MASK
	SIMD_MASK 8,9 SQ_PERFCOUNTER0_SELECT__SIMD_MASK_MASK
	EOF
	sed -nE 's/^#define (([A-Z0-9_]+)_GFX(1[01]))\s.*/\1 \3 \2/p' "$top/common/amd_regs.h"
}

# defined FILE NAME: the value, in decimal.
defined()
{
	echo $(($(sed -nE "s/^#define\s+$2\s+(0x[0-9a-fA-F]+|[0-9]+).*/\1/p" "$1")))
}

test_control_registers_and_fields()
{
	regs=$top/common/amd_regs.h
	for generation in 8 9 10 11; do
		theirs $generation >known
		controls | grep -E "^\S+ (\S*,)?$generation\b" | while read -r name _ other; do
			equal "$(grep "^${other:-$name} " known)" "${other:-$name} $(defined "$regs" "$name")"
		done
	done
	equal "$(defined "$amd/include/asic_reg/bif/bif_5_0_d.h" mmBIF_IOV_FUNC_IDENTIFIER)" \
	      "$(defined "$regs" BIF_IOV_FUNC_IDENTIFIER)"
	equal $(($(defined "$amd/include/vega10_ip_offset.h" NBIO_BASE__INST0_SEG2) +
		 $(defined "$amd/include/asic_reg/nbio/nbio_6_1_offset.h" \
			   mmRCC_PF_0_0_RCC_IOV_FUNC_IDENTIFIER))) \
	      "$(defined "$regs" RCC_IOV_FUNC_IDENTIFIER)"
}

test_pci_ids_are_amdgpus()
{
	grep -o 'ID(0x[^)]*' "$top/kmod/amd/chips.c" | sed 's/ID(//; s/,//' | grep -v navi3 | sort >ids
	[ "$(wc -l <ids)" -gt 130 ] || fail "only $(wc -l <ids) ids were found"
	sed -nE 's/.*0x1002, (0x....), PCI_ANY_ID.* CHIP_([A-Z0-9_]+).*/\L\1 \2/p' \
		"$amd/amdgpu/amdgpu_drv.c" |
		awk 'NR == FNR { chips[$2]; next } $2 in chips' ids - | sort -u | same_as ids
}

run_tests
